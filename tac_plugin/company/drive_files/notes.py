"""The short Markdown note that most background files are."""

from tac_plugin.company.staff import Employee


def note(title: str, owner: Employee, opening: str, *points: str) -> bytes:
    lines = [f"# {title}", "", f"Kept by {owner.name}.", "", opening, "", *(f"- {point}" for point in points)]
    return "\n".join([*lines, ""]).encode()
