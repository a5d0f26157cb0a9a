"""A new project's first issues, and the older project that tells who gets two of them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from random import Random

from tac_plugin.authoring import Company, Employee
from tac_plugin.company.backlog import developers

from ...shared.boards import Board, Card, draw_cards

SUBJECTS = {
    "OFF": ("Offline Mode", "offline editing"),
    "REC": ("Recurring Tasks", "recurring tasks"),
    "TIME": ("Time Tracking", "time tracking"),
    "APPR": ("Approval Flows", "approvals"),
    "PORT": ("Client Portal", "the client portal"),
}
TITLES = (
    "Design the data model for {}",
    "Draft the API for {}",
    "Build a clickable prototype of {}",
    "Write the test plan for {}",
    "Review the security of {}",
    "Put {} behind a feature flag",
    "Estimate the extra load from {}",
)


@dataclass(frozen=True)
class Job:
    title: str
    priority: str
    due: date
    assignee: Employee
    who: str
    """How the brief points to the assignee."""


@dataclass(frozen=True)
class Kickoff:
    identifier: str
    name: str
    jobs: list[Job]
    older: Board
    has_namesake: Employee


def draw_kickoff(rng: Random, company: Company) -> Kickoff:
    older, fixer = _draw_older(rng, company)
    known = rng.choice([card for card in older.cards[:30] if fixer not in card.assignees])
    named = rng.sample([person for person in developers(company) if person not in (fixer, *known.assignees)], 2)
    people = [
        *((person, person.name) for person in named),
        (known.assignees[0], f'The assignee of "{known.ticket.title}" in {older.name}'),
        (fixer, f"Whoever is the assignee of the most issues in {older.name} that are Done and have the label `bug`"),
    ]
    identifier = rng.choice(list(SUBJECTS))
    name, subject = SUBJECTS[identifier]
    priorities = rng.sample(("Urgent", "High", "Medium", "Low"), 4)
    jobs = [
        Job(title.format(subject), priority, _draw_due_date(rng, company.today), *person)
        for title, priority, person in zip(rng.sample(TITLES, 4), priorities, people, strict=True)
    ]
    return Kickoff(identifier, name, rng.sample(jobs, 4), older, named[0])


def _draw_older(rng: Random, company: Company) -> tuple[Board, Employee]:
    """One person has fixed the most bugs, and leads neither in bugs nor in finished issues."""
    while True:
        cards = draw_cards(rng, company, {"Done": 34, "Cancelled": 5, "Backlog": 8, "Todo": 7, "In Progress": 6})
        board = Board("ENT", "Waypost Enterprise", "The edition that customers host themselves.", cards, {})
        done, bugs = board.in_state("Done"), [card for card in cards if "bug" in card.labels]
        fixers = _busiest(card for card in done if card in bugs)
        if len(fixers) == 1 and fixers[0] not in _busiest(done) + _busiest(bugs):
            return board, fixers[0]


def _busiest(cards: Iterable[Card]) -> list[Employee]:
    counts = Counter(person for card in cards for person in card.assignees)
    return [person for person, count in counts.items() if count == max(counts.values())]


def _draw_due_date(rng: Random, monday: date) -> date:
    return monday + timedelta(weeks=rng.randint(1, 6), days=rng.randrange(5))
