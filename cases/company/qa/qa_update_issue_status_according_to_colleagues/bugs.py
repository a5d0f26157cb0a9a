"""Four bugs on which Plane is out of date, and what their owners know."""

from dataclasses import dataclass
from random import Random

from tac_plugin.authoring import Company, Employee
from tac_plugin.company.backlog import developers

from ...shared.boards import Board, Card, draw_cards
from ...shared.issue_owners import handed_over

REASONS = {
    "Backlog": "it has been put off, with no date",
    "Todo": "it is planned for this week, but nobody has started",
    "In Progress": "the fix is only half written",
    "In Review": "the fix is written and waits for a second pair of eyes",
    "Blocked": "nothing can happen until the vendor answers",
    "Done": "the fix is live and the customer has confirmed it",
    "Cancelled": "we have decided not to fix it",
}
ANSWERS = (
    "On {key}, {reason}. Please set it to {state}.",
    "On Friday I would have said {stale} for {key}. As of this morning {reason}, so make it {state}.",
    "{key} should be {stale}. No, sorry, I was looking at another issue. On this one {reason}, so it is {state}.",
    "Somebody may tell you that {key} is {stale}, but {reason}. The right state is {state}.",
)


@dataclass(frozen=True)
class Bug:
    card: Card
    state: str
    stale: str
    """What an old comment claims."""


@dataclass(frozen=True)
class Bugs:
    board: Board
    by_role: dict[str, Bug]
    news: dict[Employee, dict[int, str]]
    successor: Employee


def draw_bugs(rng: Random, company: Company) -> Bugs:
    counts = {"Backlog": 7, "Todo": 9, "In Progress": 8, "In Review": 3, "Blocked": 2, "Done": 12, "Cancelled": 2}
    while True:
        board = Board("MOB", "Waypost Mobile", "The apps for phones and tablets.", draw_cards(rng, company, counts))
        open_bugs = [card for card in board.in_state("Todo", "In Progress", "Blocked") if "bug" in card.labels]
        if len(cards := [card for card in open_bugs if (company.today - card.created.date()).days > 10]) >= 4:
            break
    busy, other, former, successor = rng.sample(developers(company), 4)
    owners = {
        "one of two bugs with the same owner": busy,
        "the other of those two": busy,
        "the bug whose owner has just one": other,
        "the bug that was handed over": former,
    }
    bugs = Bugs(board, {}, {person: {} for person in (busy, other, former, successor)}, successor)
    for (role, owner), card, answer in zip(owners.items(), rng.sample(cards, 4), rng.sample(ANSWERS, 4), strict=True):
        taken = {card.state, *(bug.state for bug in bugs.by_role.values())}
        state, stale = rng.sample([each for each in REASONS if each not in taken], 2)
        card.assignees, bugs.by_role[role] = [owner], Bug(card, state, stale)
        said = answer.format(key=board.key(card), state=state, stale=stale, reason=REASONS[state])
        bugs.news[successor if owner == former else owner][card.number] = said
        if owner == former:
            bugs.news[former][card.number] = handed_over(board.key(card), successor)
    return bugs
