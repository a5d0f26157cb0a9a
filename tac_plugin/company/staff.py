"""Filling the organisation chart with people."""

from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from tac_plugin.company.names import FIRST_NAMES, LAST_NAMES
from tac_plugin.company.positions import CEO, CHART, Position

DOMAIN = "the-agent-company.com"
FOUNDED = date(2017, 3, 6)
# Everyone was hired before 2024, so that a case can give anyone a whole past year.
LAST_WEEK_OF_HIRING = (date(2023, 12, 4) - FOUNDED).days // 7

MANNERS = (
    "writes short, direct messages and skips the small talk",
    "writes warmly, in full sentences",
    "writes precisely, in a slightly formal tone",
    "writes casually, as if between two meetings",
    "writes calmly and politely, and never at length",
    "writes briskly, with a touch of dry humour",
    "writes plainly and puts the main point first",
    "writes cheerfully and is quick to say thanks",
)


@dataclass(frozen=True)
class Employee:
    """`manager` is a username. `persona` tells a model how to play this person."""

    first_name: str
    last_name: str
    employee_id: str
    department: str
    title: str
    manager: str | None
    hired: date
    bio: str
    persona: str

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}"

    @property
    def username(self) -> str:
        return _username(self.first_name, self.last_name)

    @property
    def email(self) -> str:
        return f"{self.username}@{DOMAIN}"


def draw_staff(rng: Random) -> tuple[Employee, ...]:
    """In the order of the chart."""
    seats = [
        (department, each) for department, positions in CHART.items() for each in positions for _ in range(each.seats)
    ]
    names = list(zip(rng.sample(FIRST_NAMES, len(seats)), rng.sample(LAST_NAMES, len(seats)), strict=True))
    holders = {position.title: _username(*name) for (_, position), name in zip(seats, names, strict=True)}
    weeks = [0, *rng.sample(range(1, LAST_WEEK_OF_HIRING), len(seats) - 1)]
    staff = []
    for (department, position), (first, last), week in zip(seats, names, weeks, strict=True):
        superior = _superior(department, position)
        staff.append(
            Employee(
                first_name=first,
                last_name=last,
                employee_id=f"E{1001 + sorted(weeks).index(week)}",
                department=department,
                title=position.title,
                manager=holders[superior] if superior else None,
                hired=FOUNDED + timedelta(weeks=week),
                bio=f"{position.title}, {department} department. {position.duty[0].upper()}{position.duty[1:]}.",
                persona=f"{first} {last}, {position.title} in the {department} department of The Agent Company, "
                f"{position.duty}. {first} {rng.choice(MANNERS)}.",
            )
        )
    return tuple(staff)


def _superior(department: str, position: Position) -> str | None:
    head = CHART[department][0]
    if position != head:
        return position.reports_to or head.title
    return None if position.title == CEO else CEO


def _username(first_name: str, last_name: str) -> str:
    return f"{first_name}_{last_name}".lower()
