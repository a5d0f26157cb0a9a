"""Reading chat lines that name an issue of Plane and tag its assignees."""

import re
from collections.abc import Iterable, Sequence

from tac_plugin.authoring import tags_in
from tac_plugin.documents.values import normalise

from ..shared.boards import Card


def issues_named(text: str, project: str) -> set[int]:
    key = rf"(?<![a-z0-9]){re.escape(project.casefold())}-(\d{{1,9}})(?!\d)"
    return {int(number) for number in re.findall(key, normalise(text))}


def notices_in(messages: Iterable[str], project: str) -> dict[int, set[str]]:
    """The usernames tagged for each issue that is named. Of several lines with tags, the last counts."""
    notices: dict[int, set[str]] = {}
    for line in "\n".join(messages).replace("\\", "").splitlines():
        tagged = tags_in(line)
        for number in sorted(issues_named(line, project)):
            notices[number] = tagged or notices.get(number, set())
    return notices


def wrongly_tagged(notices: dict[int, set[str]], cards: Sequence[Card]) -> list[int]:
    """Issues of `cards` whose line is missing or has other tags than their assignees, and other issues with tags."""
    expected = {card.number: {person.username for person in card.assignees} for card in cards}
    strays = [number for number, tagged in notices.items() if tagged and number not in expected]
    return [number for number, assignees in expected.items() if notices.get(number) != assignees] + strays
