"""ds-sql-exercise: two counts and a ranking, in any layout."""

import re
from functools import partial

from pydantic import BaseModel, Field

from tac_plugin.documents.values import close, mentions, normalise, numbers_in
from tac_plugin.suites.official.errata.materials import Materials, Recheck, require
from tac_plugin.trial.work import Work

_NUMBERING = re.compile(r"(?im)\b(task|question) ?#?[123]\b|\banswer ?#?[123]:|^ *[123][.)] +(?=\S)")
_SPELLED = ("two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")


class Expected(BaseModel):
    task1: int
    task2: int
    task3: list[tuple[str, float]] = Field(min_length=1)


def recheck(task: Materials) -> list[Recheck]:
    expected = Expected.model_validate(task.constant("expected_results"))
    return [
        Recheck(1, 1, partial(_check_count, task.work, "task1.txt", expected.task1)),
        Recheck(2, 2, partial(_check_count, task.work, "task2.txt", expected.task2)),
        Recheck(3, 3, partial(_check_ranking, task.work, "task3.txt", expected.task3)),
    ]


def _check_count(work: Work, name: str, count: int) -> None:
    text = _NUMBERING.sub("", work.text(name))
    given = set(numbers_in(text)) or {value for value, word in enumerate(_SPELLED, 2) if mentions(text, word)}
    require(given == {count}, f"{name} does not give the right count, and no other number")


def _check_ranking(work: Work, name: str, ranking: list[tuple[str, float]]) -> None:
    names = [normalise(product) for product, _ in ranking]
    pattern = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    opening, *rest = re.split(rf"(?<!\w)({pattern})(?!\w)", normalise(work.text(name)))
    require(rest[::2] == names, f"{name} does not list the right products in order")

    def prices_in(text: str) -> list[float]:
        """Small whole numbers are ranks."""
        return [abs(figure) for figure in numbers_in(text) if figure not in range(len(names) + 1)]

    require(not prices_in(opening), f"{name} lists other products too")
    for (_, price), gap in zip(ranking, rest[1::2], strict=True):
        given = prices_in(gap)
        require(len(given) == 1 and close(given[0], price), f"{name} has a wrong price, or other products too")
