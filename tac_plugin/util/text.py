"""Keeping other people's text short, and on one line."""

from collections.abc import Iterable


def printable(text: str, limit: int | None = None) -> str:
    """Control characters and line ends are spelt out, as Python does."""
    line = "".join(each if each.isprintable() else repr(each)[1:-1] for each in text[: limit and limit + 1])
    return line if limit is None or len(line) <= limit else f"{line[: limit - 3]}..."


def some(names: Iterable[str], limit: int = 5) -> str:
    listed = sorted(set(names))
    return ", ".join(listed[:limit]) + (f" and {len(listed) - limit} more" if len(listed) > limit else "")
