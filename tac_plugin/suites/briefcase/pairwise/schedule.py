"""Which entries meet on which checks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from pathlib import Path

from tac_plugin.suites.briefcase.dataset import Check, Dataset, Task
from tac_plugin.suites.briefcase.pairwise.records import Match, Player
from tac_plugin.suites.briefcase.pairwise.sides import PairwiseSide, TaskEntry


@dataclass(frozen=True)
class Pairing:
    task: Task
    check: Check
    files: tuple[list[Path], list[Path]]
    """What the first and the second player have of the files that the check grades."""
    match: Match


def schedule(dataset: Dataset, sides: Sequence[PairwiseSide]) -> list[Pairing]:
    return [
        _pairing(task, check, entries)
        for task in dataset.tasks.values()
        for one, other in combinations(sides, 2)
        if not (one.is_example and other.is_example)
        for entries in _pair_epochs(one.entries.get(task.id, []), other.entries.get(task.id, []))
        for check in task.pairwise_checks
    ]


def _pair_epochs(ones: list[TaskEntry], others: list[TaskEntry]) -> list[tuple[TaskEntry, TaskEntry]]:
    """Pairs entries in order, repeating the shorter list, so that all play and the cost is linear in epochs."""
    rounds = max(len(ones), len(others)) if ones and others else 0
    return [(ones[number % len(ones)], others[number % len(others)]) for number in range(rounds)]


def _pairing(task: Task, check: Check, entries: tuple[TaskEntry, TaskEntry]) -> Pairing:
    first, second = (
        Player(side=entry.side, epoch=entry.epoch, missing=[name for name in check.files if name not in entry.files])
        for entry in entries
    )
    ones, others = ([entry.files[name] for name in check.files if name in entry.files] for entry in entries)
    match = Match(task=task.id, check=check.id, type=check.type, first=first, second=second)
    if not (ones and others):
        match.by_default = "first" if ones else "second" if others else "no_match"
    return Pairing(task, check, (ones, others), match)
