"""A sprint in Plane, and the issues in GitLab that show how far it really got."""

from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, timedelta
from random import Random

from tac_plugin.authoring import Company, GitLab
from tac_plugin.company.repositories import open_project

from ...shared.boards import Board, Card, draw_cards
from ..sprints import plan_sprints

LEFT_OVER = {"Todo": 3, "In Progress": 4, "In Review": 1}


@dataclass(frozen=True)
class Filing:
    """An issue in GitLab."""

    card: Card
    title: str
    closed: bool
    label: str = ""
    duplicates: str = ""
    """The other issue's title."""


@dataclass(frozen=True)
class Mirror:
    board: Board
    next_sprint: str
    filings: list[Filing] = field(default_factory=list)
    outcomes: dict[int, str] = field(default_factory=dict)
    """Done, Cancelled or open, for each unfinished issue of the sprint."""

    def ending(self, outcome: str) -> list[int]:
        return sorted(number for number, each in self.outcomes.items() if each == outcome)


def draw_mirror(rng: Random, company: Company) -> Mirror:
    counts = {"Backlog": 8, "Todo": 9, "In Progress": 7, "In Review": 2, "Done": 22, "Cancelled": 2}
    board = Board("MOB", "Waypost Mobile", "The apps for phones and tablets.", draw_cards(rng, company, counts))
    sprint, next_sprint = plan_sprints(rng, board, company.today, {**LEFT_OVER, "Done": 3, "Cancelled": 1})
    mirror = Mirror(board, next_sprint)

    unfinished = rng.sample([card for card in sprint if card.state in LEFT_OVER], sum(LEFT_OVER.values()))
    outcomes = ("open", "Done", "open", "Done", "Cancelled", "open", "Done", rng.choice(("open", "Done", "Cancelled")))
    for place, (card, outcome) in enumerate(zip(unfinished, outcomes, strict=True)):
        mirror.outcomes[card.number] = outcome
        own = Filing(card, card.ticket.title, outcome != "open", "wontfix" if outcome == "Cancelled" else "")
        if place < 2:
            report = replace(own, title=f"Reported by a customer: {own.title}")
            mirror.filings.extend([report, Filing(card, own.title, True, "duplicate", report.title)])
        elif place < 4:
            mirror.filings.extend([own, Filing(card, f"Investigate: {own.title}", not own.closed)])
        else:
            mirror.filings.append(own)
    for card in board.cards:
        if card not in unfinished and card.state != "Backlog":
            # Plane lags outside this sprint too, which is not to be mended.
            closed = card.state in ("Done", "Cancelled") or rng.random() < 0.3
            mirror.filings.append(Filing(card, card.ticket.title, closed, "wontfix" * (card.state == "Cancelled")))
    mirror.filings.sort(key=lambda filing: filing.card.number)
    return mirror


def put_filings(gitlab: GitLab, company: Company, rng: Random, mirror: Mirror) -> str:
    """Returns the project's path."""
    repository = open_project(gitlab, company, rng, "waypost-mobile", mirror.board.description, commits=4)
    for label in ("duplicate", "wontfix"):
        gitlab.add_label(repository, label)
    last_friday = datetime.combine(company.today - timedelta(days=3), time(18), UTC)
    iids: dict[str, int] = {}
    for filing in mirror.filings:
        card, (assignee,) = filing.card, filing.card.assignees
        closed = last_friday if card.number in mirror.outcomes else min(last_friday, card.created + timedelta(weeks=2))
        iids[filing.title] = gitlab.add_issue(
            repository,
            filing.title,
            description=card.ticket.description,
            author=card.author.username,
            assignees=[assignee.username],
            labels=filter(None, [*card.labels, filing.label]),
            created=card.created,
            closed=closed if filing.closed else None,
        ).iid
        if filing.duplicates:
            remark = f"This duplicates #{iids[filing.duplicates]}, so I am closing it. Follow the work there."
            gitlab.add_note(repository, iids[filing.title], remark, author=assignee.username, created=closed)
    return repository
