import pytest

from tac_plugin.reporting.summary import Figures
from tac_plugin.schema.records import Case, Result
from tac_plugin.schema.scoring import RULES, CheckpointResult, points_earned
from tac_plugin.suites.official.manifest import manifest

# The OpenHands-Versa run with Claude Sonnet 4 of 2025-06-14, as published in TheAgentCompany/experiments:
# for each task total, how many tasks earned each number of points.
VERSA = {
    1: {0: 2, 1: 2},
    2: {0: 10, 1: 4, 2: 8},
    3: {0: 9, 1: 4, 2: 6, 3: 15},
    4: {0: 3, 1: 8, 2: 10, 3: 6, 4: 13},
    5: {0: 7, 1: 3, 2: 4, 3: 6, 4: 3, 5: 11},
    6: {0: 2, 1: 6, 2: 1, 3: 1, 4: 2, 5: 1, 6: 6},
    7: {0: 1, 1: 2, 2: 1, 3: 2, 6: 1, 7: 2},
    8: {0: 3, 1: 1, 2: 2, 7: 1},
    9: {9: 1},
    10: {0: 2, 1: 1},
    12: {0: 1, 3: 1},
}


def scored(task, earned, total, epoch=1):
    case = Case(suite="official", task=task, total=total, epoch=epoch)
    return case, Result.of(case, status="scored", earned=earned, passed=earned == total)


def test_the_published_versa_figures_are_reproduced():
    points = [(earned, total) for total, counts in VERSA.items() for earned, n in counts.items() for _ in range(n)]
    figures = Figures.of([scored(f"task{number}", *pair) for number, pair in enumerate(points)])
    assert (f"{figures.resolved:.2%}", f"{figures.score:.2%}") == ("33.14%", "43.19%")
    assert sorted(total for _, total in points) == sorted(task.total for task in manifest().values())


def test_epochs_are_averaged_within_a_task_first():
    figures = Figures.of([scored("a", 2, 2, 1), scored("a", 0, 2, 2), scored("a", 1, 2, 3), scored("b", 5, 5)])
    assert figures.resolved == pytest.approx((1 / 3 + 1) / 2)
    assert figures.checkpoint_fraction == pytest.approx(0.75)
    assert figures.score == pytest.approx((1.25 / 3 + 1) / 2)


@pytest.mark.parametrize(
    ("rule", "earned", "expected"),
    [
        ("sum", [0, 1, 4], 5),
        ("bonus_for_completing_final", [0, 0, 4], 7),
        ("bonus_for_completing_final", [1, 0, 3], 4),
        ("bonus_for_completing_last_two", [0, 2, 4], 7),
        ("bonus_for_completing_last_two", [0, 1, 4], 5),
        ("bonus_for_completing_any", [0, 2, 0], 3),
        ("bonus_for_completing_any", [0, 1, 3], 4),
        ("bonus_for_completing_any_of_given_checkpoints", [0, 0, 4], 5),
        ("bonus_for_completing_any_of_given_checkpoints", [0, 2, 0], 2),
    ],
)
def test_scoring_rules(rule, earned, expected):
    checkpoints = [CheckpointResult(name="", points=p, earned=e) for p, e in zip([1, 2, 4], earned, strict=True)]
    assert points_earned(checkpoints, rule, given=[3]) == expected


def test_every_official_task_has_a_known_rule_and_a_positive_total():
    assert len(manifest()) == 175
    assert {task.rule for task in manifest().values()} == set(RULES)
    assert all(task.total > 0 for task in manifest().values())
