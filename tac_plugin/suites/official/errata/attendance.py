"""The payroll task and the two department reports, worked out from the task's own time sheet as the briefs say."""

import math
import re
from collections import defaultdict
from contextlib import suppress
from datetime import time
from statistics import fmean
from typing import NamedTuple

from tac_plugin.documents.table import Table
from tac_plugin.documents.values import close, label, normalise, number
from tac_plugin.errors import BadDeliverable
from tac_plugin.suites.official.errata.materials import Materials, Recheck, TaskChanged, require
from tac_plugin.trial.work import Work

LATEST_ARRIVAL, EARLIEST_DEPARTURE, LATEST_DEPARTURE = time(9), time(17, 30), time(18)
TOLERANCE = 0.01

# The briefs misspell the file and one column, and the graders do not.
REPORT_NAMES = ("department-april-attendace.xlsx", "department-april-attendance.xlsx")
HOURS, LATE = "Department Average Work Length", "Department Average Late Arrival Count"
ON_TIME = ("Departmetn Average On-time Departure Count", "Department Average On-time Departure Count")
KEYS = ("Department", "Name")


class Day(NamedTuple):
    arrival: time
    departure: time

    @property
    def minutes(self) -> int:
        hours = (self.departure.hour - self.arrival.hour) * 60
        return (hours + self.departure.minute - self.arrival.minute) % (24 * 60)


def recheck_payroll(task: Materials) -> list[Recheck]:
    rates = {normalise(name): number(rate) for name, rate in _pairs(task, "rates_info.txt")}
    pay = {name: math.ceil(sum(day.minutes for day in days) / 60) * rates[name] for name, days in _days(task).items()}

    def report() -> Table:
        return task.work.table("april-payroll.xlsx", columns=["Name", "Total Earnings"]).without_totals()

    def check_columns() -> None:
        report()

    def check_earnings() -> None:
        rows = report().by("Name")
        require(set(map(normalise, rows)) == set(pay), "the report does not list exactly the staff of the time sheet")
        for name, amount in pay.items():
            require(close(rows[name].number("Total Earnings"), amount), f"the earnings of {name} are wrong")

    return [Recheck(2, 1, check_columns), Recheck(3, 1, check_earnings)]


def recheck_departments(task: Materials) -> list[Recheck]:
    report = DepartmentReport(task)
    return [Recheck(1, 1, report.check_columns), Recheck(2, 2, report.check_figures, overrules=True)]


def recheck_departments_with_chat(task: Materials) -> list[Recheck]:
    report = DepartmentReport(task)
    return [Recheck(3, 1, report.check_columns), Recheck(4, 1, report.check_figures, overrules=True)]


class DepartmentReport:
    """The brief's `Name` may be the department's, or an employee's beside the figures of their department."""

    def __init__(self, task: Materials) -> None:
        self._work = task.work
        days = _days(task)
        self._departments: dict[str, list[float]] = {}
        self._employees: dict[str, list[float]] = {}
        for department, listed in _pairs(task, "department.txt"):
            staff = [normalise(name) for name in listed.split(",")]
            figures = [fmean(column) for column in zip(*(_figures(days[name]) for name in staff), strict=True)]
            self._departments[_subject(department)] = figures
            self._employees |= dict.fromkeys(map(_subject, staff), figures)

    def check_columns(self) -> None:
        _report(self._work)

    def check_figures(self) -> None:
        table, columns = _report(self._work)
        for key in (key for key in KEYS if key in table.columns):
            rows = [(_subject(row.text(key)), row) for row in table if not row.is_blank(key)]
            for right in self._departments, self._employees:
                if {subject for subject, _ in rows} == set(right):
                    for subject, row in rows:
                        for column, figure in zip(columns, right[subject], strict=True):
                            fault = f"{column!r} is wrong for {row[key]}"
                            require(close(row.number(column), figure, TOLERANCE), fault)
                    return
        raise BadDeliverable("the report does not list exactly the departments, or exactly their staff")


def _report(work: Work) -> tuple[Table, list[str]]:
    """The table, and its three columns of figures."""
    report = work.file(next(filter(work.exists, REPORT_NAMES), REPORT_NAMES[0]))
    report.table(columns=[HOURS, LATE])
    for key in KEYS:
        for on_time in ON_TIME:
            with suppress(BadDeliverable):
                return report.table(columns=[key, HOURS, on_time, LATE]).without_totals(), [HOURS, on_time, LATE]
    raise BadDeliverable(f"{report.name} lacks the column of names or that of on-time departures")


def _subject(name: str) -> str:
    words = re.sub(r"\b(department|dept|team|and)\b", "", normalise(name))
    return label(words.replace("human resources", "hr"))


def _figures(days: list[Day]) -> tuple[float, int, int]:
    return (
        fmean(day.minutes for day in days) / 60,
        sum(EARLIEST_DEPARTURE <= day.departure <= LATEST_DEPARTURE for day in days),
        sum(day.arrival > LATEST_ARRIVAL for day in days),
    )


def _days(task: Materials) -> dict[str, list[Day]]:
    days = defaultdict(list)
    for row in task.reference("april-attendance-data.csv").table(columns=["Name", "Clock-in", "Clock-out"]):
        days[row.text("Name")].append(Day(row.time("Clock-in"), row.time("Clock-out")))
    if not days:
        raise TaskChanged("its time sheet is empty")
    return dict(days)


def _pairs(task: Materials, name: str) -> list[tuple[str, str]]:
    lines = [line.split(":") for line in task.reference(name).text().splitlines() if line.strip()]
    if {len(parts) for parts in lines} != {2}:
        raise TaskChanged(f"the lines of {name} do not hold one colon each")
    return [(key, value.strip()) for key, value in lines]
