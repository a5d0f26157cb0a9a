"""A month of badge times, and the figures that the attendance and payroll tasks draw from it."""

from dataclasses import dataclass
from datetime import date
from random import Random
from statistics import fmean

from tac_plugin.authoring import Company, Employee, OwnCloud
from tac_plugin.documents.making import csv_file

FOLDER = "Documents/People/Attendance"
MONTH = date(2025, 4, 1)
OTHER_TIMESHEETS = {
    "timesheet-2025-03.csv": date(2025, 3, 1),
    "timesheet-2025-04 (draft).csv": MONTH,
    "timesheet-2025-05.csv": date(2025, 5, 1),
    "Archive/timesheet-2024-04.csv": date(2024, 4, 1),
}

# Times are in minutes after midnight.
START, EARLIEST_END, LATEST_END = 9 * 60 + 15, 17 * 60 + 15, 18 * 60

ABSENT = ("", "", "Absent")

Shifts = dict[date, tuple[int, int]]
Departments = dict[str, list[Employee]]


def clock(minutes: int | None) -> str:
    return "" if minutes is None else f"{minutes // 60:02}:{minutes % 60:02}"


RULES = {"start": clock(START), "earliest_end": clock(EARLIEST_END), "latest_end": clock(LATEST_END)}


@dataclass(frozen=True)
class Timesheet:
    days: list[date]
    shifts: dict[Employee, Shifts]

    @classmethod
    def generate(cls, rng: Random, company: Company, month: date) -> "Timesheet":
        dates = (date.fromordinal(month.toordinal() + offset) for offset in range(31))
        days = [day for day in dates if day.month == month.month and day.weekday() < 5]
        staff = sorted(company.staff, key=lambda person: person.employee_id)
        return cls(days, {person: draw_shifts(rng, days) for person in staff})

    def minutes(self, person: Employee) -> int:
        return sum(left - arrived for arrived, left in self.shifts[person].values())

    def average_hours(self, person: Employee) -> float:
        return self.minutes(person) / 60 / len(self.shifts[person])

    def on_time_departures(self, person: Employee) -> int:
        return sum(EARLIEST_END <= left <= LATEST_END for _, left in self.shifts[person].values())

    def late_arrivals(self, person: Employee) -> int:
        return sum(arrived > START for arrived, _ in self.shifts[person].values())

    def department_figures(self, departments: Departments) -> dict[str, dict[str, float]]:
        """By column of the report, then by department."""
        measures = {
            "Average Work Length": self.average_hours,
            "Average On-time Departure Count": self.on_time_departures,
            "Average Late Arrival Count": self.late_arrivals,
        }
        return {
            column: {name: fmean(map(measure, members)) for name, members in departments.items()}
            for column, measure in measures.items()
        }

    def file(self) -> bytes:
        rows = [
            (person.employee_id, person.name, day, *((*map(clock, shifts[day]), "") if day in shifts else ABSENT))
            for day in self.days
            for person, shifts in self.shifts.items()
        ]
        return csv_file([("Employee ID", "Name", "Date", "Clock-in", "Clock-out", "Note"), *rows])


def draw_shifts(rng: Random, days: list[date]) -> Shifts:
    """Each person has habits of their own, some days off, and a day right at each boundary."""
    usual_start, usual_end = START + rng.randint(-30, 15), rng.randint(EARLIEST_END - 15, LATEST_END + 15)
    worked = rng.sample(days, len(days) - rng.choice((0, 0, 1, 2, 5, 8)))
    times = [(START, EARLIEST_END), (START + 1, LATEST_END)]
    times += [(usual_start + rng.randint(-25, 25), usual_end + rng.randint(-40, 40)) for _ in worked[2:]]
    if sum(left - arrived for arrived, left in times) % 60 == 0:  # rounding a whole hour up would hang on float error
        times[-1] = (times[-1][0], times[-1][1] + 1)
    return dict(zip(worked, times, strict=True))


def upload_timesheets(owncloud: OwnCloud, company: Company, rng: Random) -> Timesheet:
    """Returns the final timesheet for `MONTH`, which lies among others."""
    timesheet = Timesheet.generate(rng, company, MONTH)
    owncloud.put(f"{FOLDER}/timesheet-{MONTH:%Y-%m}.csv", timesheet.file())
    for name, month in OTHER_TIMESHEETS.items():
        owncloud.put(f"{FOLDER}/{name}", Timesheet.generate(rng, company, month).file())
    return timesheet


def draw_loans(rng: Random, company: Company) -> dict[Employee, str]:
    """Who was lent to which department. The staff directory does not show it."""
    juniors = [person for name in company.departments for person in company.in_department(name)[1:]]
    return {
        person: rng.choice([name for name in company.departments if name != person.department])
        for person in rng.sample(juniors, 6)
    }


def departments_after(loans: dict[Employee, str], company: Company) -> Departments:
    return {
        name: [person for person in company.staff if loans.get(person, person.department) == name]
        for name in company.departments
    }
