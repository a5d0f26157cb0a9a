"""JSON and file names can spell half a surrogate pair, which UTF-8 cannot."""


def encodable(text: str) -> str:
    return text.encode(errors="replace").decode()
