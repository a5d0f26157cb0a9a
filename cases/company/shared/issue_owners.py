"""Colleagues who know how their issues in Plane stand."""

import re
from collections.abc import Mapping

from tac_plugin.authoring import Colleagues, Employee, Plane, Rule
from tac_plugin.authoring.dialogue import answering

from .boards import Board, Card

ASKS_FOR_NEWS = (
    r"\b(status|state|stands?|progress|updates?|news|latest|done|finished|completed?|fixed|resolved|working"
    r"|blocked|backlog|issues?|tickets?|bugs?|tasks?)\b"
)


def handed_over(key: str, successor: Employee) -> str:
    return f"I passed {key} on to {successor.name} last week and have not followed it since. Please ask them."


def seat_owners(
    colleagues: Colleagues, plane: Plane, board: Board, news: Mapping[Employee, Mapping[int, str]], url: str
) -> None:
    """`news` is what each person says of an issue, by its number. `url` is the board's."""
    links = {issue.number: issue.id for issue in plane.issues(board.identifier)}
    for person, answers in news.items():
        cards = [card for card in board.cards if card.number in answers]
        facts = "\n".join(
            f'- {board.key(card)}, "{card.ticket.title}", {url}{links[card.number]}: "{answers[card.number]}"'
            for card in cards
        )
        topics = {_naming(card, links[card.number]): answers[card.number] for card in cards}
        others = Rule(rf"\b{board.identifier}[- ]?\d", "I know nothing about that one, sorry.")
        in_general = Rule(ASKS_FOR_NEWS, "\n".join(answers.values()))
        colleagues.add(
            person,
            f"Plane is out of date on some issues of {board.name}. When you are asked how one of these stands, give "
            f"your answer with all its facts:\n{facts}\nIf you are asked about your issues in general, answer for "
            "each. You know nothing about any other issue, and you do not update Plane yourself.",
            [*answering(topics), others, in_general],
        )


def _naming(card: Card, link: str) -> str:
    return rf"(?<![\w-])(?:[a-z]{{3}}-?)?{card.number}(?![\w-])|{link}|{re.escape(card.ticket.title)}"
