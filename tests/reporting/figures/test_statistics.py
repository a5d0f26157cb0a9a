"""The worked values are SciPy's: `binomtest(...).proportion_ci()`, and the quantiles of a `BSpline` on the values."""

from itertools import combinations
from math import comb
from statistics import fmean

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tac_plugin.reporting.intervals import interval
from tac_plugin.reporting.table import headline
from tests.support.stored import run_of


def figures(earned):
    return run_of(earned).summary.suites["custom"]


@pytest.mark.parametrize(
    ("values", "least", "expected"),
    [
        ([1] * 4 + [0] * 0, 0, (0.3976354, 1)),
        ([1] * 0 + [0] * 4, 0, (0, 0.6023646)),
        ([1] * 12 + [0] * 27, 0, (0.1701959, 0.4756914)),
        ([1] * 58 + [0] * 117, 0, (0.2622346, 0.4064453)),
        ([1, 0.25, 0, 0.4, 1, 0.125], 0, (0.155528, 0.8231526)),
        ([0.4, 0.5, 0.55, 0.6], 0, (0.2015445, 0.8083171)),
        ([-0.75, 0, 0, -1, 0.25, 0, -0.5, 0], -1, (-0.6283364, 0.2515805)),
        ([0] * 175, -1, (-0.0208587, 0.0208587)),
    ],
)
def test_intervals_match_worked_values(values, least, expected):
    assert interval(values, least) == pytest.approx(expected, abs=1e-6)


@settings(derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([0, 1, 1 / 3]) | st.floats(0, 1), min_size=2, max_size=30))
def test_an_interval_holds_its_mean_stays_in_range_and_has_width(values):
    low, high = interval(values)
    assert 0 <= low <= fmean(values) <= high <= 1
    assert high - low > 0.1
    assert interval(reversed(values)) == (low, high)


@pytest.mark.parametrize("tasks", [2, 4, 39])
def test_every_true_rate_is_covered_19_times_in_20(tasks):
    ends = [interval([1] * passes + [0] * (tasks - passes)) for passes in range(tasks + 1)]
    for rate in (step / 100 for step in range(101)):
        covered = [passes for passes, (low, high) in enumerate(ends) if low <= rate <= high]
        assert sum(comb(tasks, n) * rate**n * (1 - rate) ** (tasks - n) for n in covered) >= 0.95


def test_repeating_the_same_outcomes_does_not_narrow_an_interval():
    once, often = figures([4, 0, 2, 4]), figures([[points] * 10 for points in (4, 0, 2, 4)])
    assert often.score_interval == once.score_interval == interval([1, 0, 0.25, 1])
    assert often.resolved_interval == once.resolved_interval == interval([1, 0, 0, 1])


def test_pass_at_k_and_pass_hat_k_are_the_shares_of_all_draws():
    epochs = [[4, 0, 4, 3, 0], [4] * 5, [1] * 5, [0, 0, 0, 0, 4]]
    suite = figures(epochs)
    assert list(suite.pass_at_k) == list(suite.pass_hat_k) == [1, 2, 3, 4, 5]
    for k in suite.pass_at_k:
        for estimates, rule in (suite.pass_at_k, any), (suite.pass_hat_k, all):
            shares = [fmean(rule(points == 4 for points in draw) for draw in combinations(task, k)) for task in epochs]
            assert estimates[k].value == pytest.approx(fmean(shares))
            assert estimates[k].interval == pytest.approx(interval(shares))
    assert (suite.pass_at_k[2].value, suite.pass_hat_k[2].value) == pytest.approx((0.525, 0.275))


def test_k_stops_at_the_fewest_epochs_and_one_task_has_no_interval():
    assert list(figures([[4, 0, 4], [0, 4]]).pass_at_k) == [1, 2]
    alone = figures([[4, 0, 4]])
    assert alone.score_interval is alone.resolved_interval is alone.pass_at_k[3].interval is None


def test_errors_give_coverage_and_both_bounds_and_no_figure():
    suite = figures([4, 4, 0, 0, 0, 0, "error", "error"])
    assert headline(suite) == "incomplete, 6 of 8 scored (2 in error); the score lies between 25.00% and 50.00%"
    assert suite.score is suite.score_interval is suite.resolved_interval is None
    assert suite.pass_at_k == suite.pass_hat_k == {}
