"""Cutting text to a length, so that one long sheet or page does not push out the others."""

from collections.abc import Sequence

NAMED = 10


def fit(sections: Sequence[str], characters: int) -> tuple[list[str], list[str]]:
    """The sections with the longest cut to an equal share, and a note if any was. A first line is a heading."""
    if (total := sum(map(len, sections))) <= characters:
        return list(sections), []
    room, share = characters, 0
    for done, length in enumerate(sorted(map(len, sections))):
        share = room // (len(sections) - done)
        if length > share:
            break
        room -= length
    cut = [section.partition("\n")[0].strip("# ")[:60] for section in sections if len(section) > share]
    named = "; ".join(cut[:NAMED]) + (f" and {len(cut) - NAMED} more" if len(cut) > NAMED else "")
    note = f"The text was cut from {total:,} to {characters:,} characters, at the end of: {named}."
    return [section if len(section) <= share else f"{section[:share]}\n[cut here]" for section in sections], [note]
