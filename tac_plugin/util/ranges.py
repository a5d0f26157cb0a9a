"""The values that a numeric option or setting may have."""

import math
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Generic, TypeVar

from tac_plugin.errors import Refusal

Number = TypeVar("Number", int, float)


@dataclass(frozen=True)
class Range(Generic[Number]):
    """None holds an infinite value or NaN."""

    description: str
    parse: Callable[[str], Number]
    holds: Callable[[Number], bool]

    def read(self, name: str, given: object) -> Number:
        """Raises `Refusal`, which names the option or setting."""
        with suppress(ValueError, OverflowError):
            if math.isfinite(value := self.parse(str(given))) and self.holds(value):
                return value
        raise Refusal(f"{name} must be {self.description}, not {given}.")


def _whole(text: str) -> int:
    if not (value := float(text)).is_integer():
        raise ValueError(text)
    return int(value)


def _fraction(text: str) -> float:
    return float(text[:-1]) / 100 if text.endswith("%") else float(text)


def whole_from(least: int) -> Range[int]:
    return Range(f"a whole number, {least} or more", _whole, lambda value: value >= least)


COUNT = whole_from(1)
COUNT_OR_ZERO = whole_from(0)
AMOUNT = Range("a finite number above 0", float, lambda value: value > 0)
AMOUNT_OR_ZERO = Range("a finite number, 0 or more", float, lambda value: value >= 0)
FINITE = Range("a finite number", float, lambda value: True)
SCORE = Range("a fraction such as 0.3, or a percentage such as 30%", _fraction, lambda value: 0 <= value <= 1)
