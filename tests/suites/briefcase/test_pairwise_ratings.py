import math
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tac_plugin.suites.briefcase.pairwise.ratings import fit


def games(records):
    """From the wins, ties and losses of each pair's first side."""
    return [
        (*pair, share)
        for pair, counts in records.items()
        for share, count in zip((1, 0.5, 0), counts, strict=True)
        for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("record", "odds"), [((3, 0, 1), 3.5 / 1.5), ((8, 0, 0), 17), ((0, 5, 0), 1), ((0, 1, 3), 1 / 4)]
)
def test_two_sides_stand_apart_by_the_odds_of_their_record_with_one_more_tie(record, odds):
    half = 200 * math.log10(odds)
    assert fit(games({"ab": record})) == pytest.approx({"a": 1000 + half, "b": 1000 - half})


def test_four_sides_get_the_ratings_of_an_independent_fit():
    """The figures are those of `ilsr_pairwise` in choix 0.4.1, given the further ties too."""
    played = games({"ab": (5, 2, 1), "ac": (8, 0, 0), "bc": (3, 1, 4), "cd": (6, 1, 1), "bd": (2, 2, 0)})
    assert fit(played) == pytest.approx({"a": 1257.918868, "b": 984.507694, "c": 972.004048, "d": 785.569390})


@settings(deadline=None, max_examples=50, database=None)
@given(st.fixed_dictionaries(dict.fromkeys(["ab", "cb", "cd", "ac"], st.tuples(*[st.integers(0, 30)] * 3).filter(any))))
def test_the_ratings_predict_the_points_that_each_side_took(records):
    ratings, surplus = fit(games(records)), Counter()
    for one, other, share in games(records) + games(dict.fromkeys(records, (0, 1, 0))):
        unexpected = share - 1 / (1 + 10 ** ((ratings[other] - ratings[one]) / 400))
        surplus.update({one: unexpected, other: -unexpected})
    assert dict(surplus) == pytest.approx(dict.fromkeys("abcd", 0), abs=1e-6)


def test_groups_that_never_met_get_no_ratings():
    assert fit(games({"ab": (2, 0, 0), "cd": (1, 0, 1)})) == {}
