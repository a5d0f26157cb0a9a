"""A board's sprints, whose order only their dates tell."""

from collections.abc import Mapping
from datetime import date, timedelta
from random import Random

from ..shared.boards import Board, Card

NAMES = ("Alder", "Birch", "Cedar", "Hazel", "Juniper", "Larch", "Maple", "Rowan", "Spruce", "Willow")
# By how many sprints from the current one. Unfinished work lies in the others too.
OTHER_SPRINTS = {
    -2: {"Done": 6, "Todo": 1},
    -1: {"Done": 6, "In Progress": 1},
    1: {"Todo": 2, "Backlog": 1},
    2: {"Backlog": 2},
}


def plan_sprints(rng: Random, board: Board, today: date, current: Mapping[str, int]) -> tuple[list[Card], str]:
    """The current sprint ends tomorrow, and has so many issues in each state. Returns them, and the next one's name."""
    contents = {0: current, **OTHER_SPRINTS}
    names = {offset: f"Sprint {name}" for offset, name in zip(contents, rng.sample(NAMES, len(contents)), strict=True)}
    for offset in sorted(contents):
        end = today + timedelta(days=1, weeks=2 * offset)
        board.cycles[names[offset]] = (end - timedelta(days=13), end)
        for state, count in contents[offset].items():
            free = [card for card in board.in_state(state) if not card.cycle]
            filed_in_time = sum(card.created.date() < end for card in free)
            for card in rng.sample(free[: max(count, filed_in_time)], count):
                card.cycle = names[offset]
    board.cycles = dict(sorted(board.cycles.items()))
    return [card for card in board.cards if card.cycle == names[0]], names[1]
