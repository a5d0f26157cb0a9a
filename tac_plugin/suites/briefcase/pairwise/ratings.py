"""Bradley-Terry ratings, on the Elo scale."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import fmean, geometric_mean

MEAN = 1000
SCALE = 400
"""A lead of this many points means odds of ten to one."""
_SETTLED = 1e-11

Points = Mapping[str, Mapping[str, float]]


def fit(games: Iterable[tuple[str, str, float]]) -> dict[str, float]:
    """A game is two sides and the first one's share: 1, 0.5 or 0.

    Each pair that met is given one further tie, which keeps an unbeaten side's rating finite.
    Empty if no chain of games links all the sides, since any gap between two groups would then fit equally well.
    """
    taken: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(lambda: 0.5))
    for first, second, share in games:
        taken[first][second] += share
        taken[second][first] += 1 - share
    if not taken or not _linked(taken):
        return {}
    ratings = {side: SCALE * math.log10(strength) for side, strength in _strengths(taken).items()}
    return {side: MEAN + rating - fmean(ratings.values()) for side, rating in ratings.items()}


def _strengths(taken: Points) -> dict[str, float]:
    """Zermelo's iteration, which converges where every side has taken something from each of its rivals."""
    strength = dict.fromkeys(taken, 1.0)
    while True:
        before = dict(strength)
        for side, points in taken.items():
            exposure = sum((points[r] + taken[r][side]) / (strength[side] + strength[r]) for r in points)
            strength[side] = sum(points.values()) / exposure
        middle = geometric_mean(strength.values())
        strength = {side: value / middle for side, value in strength.items()}
        if all(math.isclose(strength[side], before[side], rel_tol=_SETTLED) for side in strength):
            return strength


def _linked(taken: Points) -> bool:
    reached = {next(iter(taken))}
    while further := {rival for side in reached for rival in taken[side]} - reached:
        reached |= further
    return len(reached) == len(taken)
