"""hr-salary-analysis: four statistics, in sentences, lists or tables."""

import csv
import re
from collections.abc import Iterator
from statistics import fmean, median

from tac_plugin.documents.numerals import is_number
from tac_plugin.documents.values import number, numbers_in
from tac_plugin.suites.official.errata.materials import Materials, Recheck, TaskChanged, require

REPORT = "Documents/Human Resources Team/Salary_Analysis_Report.odt"
POINTS = 2

_STATISTIC = re.compile(
    r"\b(?:(?P<average>averages?|avg|mean)|(?P<median>medians?)"
    r"|(?P<highest>highest|max|maximum)|(?P<lowest>lowest|min|minimum))\b",
    re.IGNORECASE,
)
_THOUSANDS = re.compile(r"(\d+(?:\.\d+)?) ?k\b", re.IGNORECASE)


def recheck(task: Materials) -> list[Recheck]:
    salaries = _salaries(task.reference("salary.txt").text())
    right = {"average": fmean(salaries), "median": median(salaries), "highest": max(salaries), "lowest": min(salaries)}

    def mark() -> int:
        claims = list(_claims(task.on_drive(REPORT).text(), smallest=min(salaries) / 2))
        found = {statistic for statistic, amount in claims if abs(amount - right[statistic]) < 1}
        earned = POINTS * len(found) // len(right)
        require(earned, f"the report has no right figure for: {', '.join(sorted(right.keys() - found))}")
        return earned

    return [Recheck(1, POINTS, mark)]


def _salaries(text: str) -> list[float]:
    """The list's header names fewer columns than its rows have, so the salary is known by being the number."""
    rows = [[number(cell) for cell in row if is_number(cell)] for row in csv.reader(text.splitlines()[1:]) if row]
    if {len(row) for row in rows} != {1}:
        raise TaskChanged("the rows of salary.txt do not hold one number each")
    return [row[0] for row in rows]


def _claims(text: str, smallest: float) -> Iterator[tuple[str, float]]:
    """Each amount with the statistic that its sentence, its row, its column or else its heading names."""

    def amounts_in(words: str) -> list[float]:
        spelled_out = _THOUSANDS.sub(lambda match: f"{float(match[1]) * 1000:.2f}", words)
        return [amount for amount in map(abs, numbers_in(spelled_out)) if amount >= smallest]

    heading: list[str] = []
    header: dict[int, list[str]] = {}
    for line in text.splitlines():
        cells = line.split("\t")
        if not amounts_in(line):
            heading = _named(line) or heading
            header = dict(enumerate(map(_named, cells))) if len(cells) > 1 else {}
        elif len(cells) > 1 and any(header.values()):
            for place, cell in enumerate(cells):
                yield from _paired(header.get(place) or _named(line), amounts_in(cell))
        else:
            for sentence in re.split(r"[.;] ", line):
                yield from _paired(_named(sentence) or _named(line) or heading, amounts_in(sentence))


def _named(words: str) -> list[str]:
    return list(dict.fromkeys(str(word.lastgroup) for word in _STATISTIC.finditer(words)))


def _paired(statistics: list[str], amounts: list[float]) -> list[tuple[str, float]]:
    if len(statistics) == len(amounts):
        return list(zip(statistics, amounts, strict=True))
    return [(statistic, amount) for statistic in statistics for amount in amounts]
