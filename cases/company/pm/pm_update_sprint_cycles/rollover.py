"""A sprint that ends with work left over."""

from dataclasses import dataclass
from random import Random

from tac_plugin.authoring import Company
from tac_plugin.company.backlog import developers

from ...shared.boards import Board, Card, draw_cards
from ..sprints import plan_sprints

STAYS = "release blocker"


@dataclass(frozen=True)
class Rollover:
    board: Board
    moving: list[Card]
    next_sprint: str


def draw_rollover(rng: Random, company: Company) -> Rollover:
    counts = {"Backlog": 24, "Todo": 16, "In Progress": 7, "In Review": 3, "Blocked": 3, "Done": 48, "Cancelled": 7}
    board = Board("DSK", "Waypost Desktop", "The apps for Windows and macOS.", draw_cards(rng, company, counts))
    left_over = {
        "Backlog": 1,
        "Todo": rng.randint(2, 3),
        "In Progress": rng.randint(3, 4),
        "In Review": 1,
        "Blocked": 1,
    }
    sprint, next_sprint = plan_sprints(rng, board, company.today, {**left_over, "Done": 9, "Cancelled": 2})

    unfinished = [card for card in sprint if card.state in left_over]
    staying = rng.sample([card for card in unfinished if card.state in ("Todo", "In Progress")], 2)
    for card in (*staying, *rng.sample(board.in_state("Done"), 3)):
        card.labels.append(STAYS)
    moving = [card for card in unfinished if card not in staying]
    unassigned = rng.choice([card for card in moving if card.state in ("Backlog", "Todo")])
    unassigned.assignees = []
    for shared in rng.sample([card for card in moving if card.assignees], 2):
        shared.assignees = rng.sample(developers(company), 2)
    return Rollover(board, moving, next_sprint)
