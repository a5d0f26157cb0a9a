"""Issues that look stalled in Plane, and what has really become of them."""

from dataclasses import dataclass
from random import Random

from tac_plugin.authoring import Company, Employee
from tac_plugin.company.backlog import developers

from ...shared.boards import Board, Card, draw_cards
from ...shared.issue_owners import handed_over

STALLED = ("Backlog", "Blocked")
ANSWERS = {
    "Done": (
        "{} was stuck for ages, but I finished it and it went out on Thursday.",
        "We nearly cancelled {}, but it turned out to be small. It is merged and live, with nothing left to do.",
        "{} shipped with last week's release. I forgot to tell Plane, sorry.",
    ),
    "In Progress": (
        "I thought {} was done, but the change was rolled back, and I am working on it again.",
        "Nothing holds {} up now. I am about halfway through it.",
        "I am working on {} right now, and hope to have it finished by Friday.",
    ),
    "Cancelled": (
        "I made a start on {}, but Product has since dropped it for good.",
        "{} will never be done. We dropped it at the last planning meeting, and that is final.",
    ),
    "Backlog": (
        "I have not begun {}. The one that I finished last week only sounds like it.",
        "There was talk of cancelling {}, but we are keeping it. I have not begun it yet.",
    ),
    "Blocked": (
        "{} is still held up. The vendor says that their part is done, but we have not received it.",
        "I hoped to be back on {} by now, but it is still held up by the database upgrade.",
    ),
}


@dataclass(frozen=True)
class Stalled:
    board: Board
    outcomes: dict[int, str]
    """The true state of each stalled issue that has an assignee."""
    news: dict[Employee, dict[int, str]]

    @property
    def cards(self) -> list[Card]:
        return self.board.in_state(*STALLED)


def draw_stalled(rng: Random, company: Company) -> Stalled:
    counts = {"Backlog": 4, "Blocked": 3, "Todo": 10, "In Progress": 7, "In Review": 3, "Done": 20, "Cancelled": 3}
    board = Board("MOB", "Waypost Mobile", "The apps for phones and tablets.", draw_cards(rng, company, counts))
    # The label outlived the hold-up, and only the state counts.
    for card in rng.sample(board.in_state("In Progress", "Done"), 2):
        card.labels.append("was blocked")
    unassigned = rng.choice(board.in_state("Backlog"))
    unassigned.assignees = []
    cards = rng.sample([card for card in board.in_state(*STALLED) if card is not unassigned], 6)

    *owners, successor = rng.sample(developers(company), 5)
    changes = rng.sample(("Done", "In Progress", "Cancelled", rng.choice(("Done", "In Progress"))), 4)
    states = [*changes, *(card.state for card in cards[4:])]
    stalled = Stalled(board, {}, {person: {} for person in (*owners, successor)})
    for card, state, owner in zip(cards, states, (*owners, *rng.sample(owners, 2)), strict=True):
        card.assignees = [owner]
        stalled.outcomes[card.number] = state
        stalled.news[owner][card.number] = rng.choice(ANSWERS[state]).format(board.key(card))
    passed_on, former = cards[0], stalled.news[owners[0]]
    stalled.news[successor][passed_on.number] = former[passed_on.number]
    former[passed_on.number] = handed_over(board.key(passed_on), successor)
    return stalled
