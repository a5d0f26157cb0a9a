"""95% intervals for a mean over tasks, and the chances of passing in k tries.

The interval is Gaffke's. It weighs the tasks at random, along with one unseen task that is as good (or as bad) as a
task can be, so it stays wide where tasks are few or all alike. On passes and misses alone it is Clopper and Pearson's.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from math import comb, sqrt
from statistics import NormalDist, fmean, pstdev

Interval = tuple[float, float]

_PROBIT = NormalDist().inv_cdf
_Z = _PROBIT(0.975)


def interval(values: Iterable[float], least: float = 0, most: float = 1) -> Interval | None:
    """For the mean of one value a task, each between `least` and `most`. None for a single task."""
    ordered = sorted(values)
    if len(ordered) < 2:
        return None
    return 0.0 - _upper_end((*(-value for value in ordered), -least)), _upper_end((*ordered, most))


def pass_at(k: int, passes: int, tries: int) -> float:
    """The chance that any of k tries passes, when they are drawn from those that were made."""
    return (comb(tries, k) - comb(tries - passes, k)) / comb(tries, k)


def pass_hat(k: int, passes: int, tries: int) -> float:
    """The chance that all of them pass."""
    return comb(passes, k) / comb(tries, k)


@lru_cache(maxsize=256)
def _upper_end(points: tuple[float, ...]) -> float:
    """Where `_chance_below` reaches 97.5%. On the probit scale it is almost straight, so secants need few steps."""
    low, high = min(points), max(points)
    run = pstdev(points) / sqrt(len(points) + 1)
    guess, before = fmean(points) + _Z * run, None
    while high - low > 1e-12:
        if not low < guess < high:
            guess = (low + high) / 2
        miss = _PROBIT(min(max(_chance_below(points, guess), 1e-15), 1 - 1e-15)) - _Z
        if abs(miss) < 1e-9:
            return guess
        low, high = (guess, high) if miss < 0 else (low, guess)
        if before and miss != before[1]:
            run = (guess - before[0]) / (miss - before[1])
        before, guess = (guess, miss), guess - miss * run
    return float(high)


def _chance_below(points: Sequence[float], level: float) -> float:
    """That a mean of the points under uniformly random weights is below the level, exactly (Varsi's recursion)."""
    excesses = [point - level for point in points if point >= level]
    chances = [0.0] * len(excesses)
    for shortfall in (level - point for point in points if point < level):
        chance = 1.0
        chances = [
            chance := (excess * earlier + shortfall * chance) / (excess + shortfall)
            for excess, earlier in zip(excesses, chances, strict=True)
        ]
    return chances[-1]
