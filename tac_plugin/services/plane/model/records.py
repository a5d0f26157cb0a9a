"""The records that a server holds. They refer to each other by id."""

from datetime import date, datetime
from typing import Any, Literal

from pydantic import BaseModel

from tac_plugin.services.plane.model import fields

CycleStatus = Literal["current", "upcoming", "completed", "draft"]


class Record(BaseModel):
    id: str
    created_at: datetime
    updated_at: datetime
    created_by: str
    updated_by: str | None = None


class Person(Record, fields.PersonFields):
    """Someone who has left stays on as the author or assignee of what they worked on."""

    is_active: bool = True

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip() or self.display_name


class Token(Record, fields.TokenFields):
    secret: str


class State(Record, fields.StateFields):
    pass


class Label(Record, fields.LabelFields):
    pass


class Link(Record, fields.LinkFields):
    pass


class Comment(Record, fields.CommentFields):
    number: int
    text: str


class Cycle(Record, fields.CycleFields):
    archived_at: datetime | None = None

    def status(self, today: date) -> CycleStatus:
        if not (self.start_date and self.end_date):
            return "draft"
        return "completed" if self.end_date < today else "upcoming" if self.start_date > today else "current"


class Activity(BaseModel):
    """One change to an issue or, without a field, its creation."""

    id: str
    created_at: datetime
    actor: str
    field: str | None = None
    old_value: str | None = None
    new_value: str | None = None


class Issue(Record, fields.IssueFields):
    state: str
    sequence_id: int
    text: str
    completed_at: datetime | None = None
    cycle: str | None = None
    comments_made: int = 0
    comments: dict[str, Comment] = {}
    links: dict[str, Link] = {}
    activities: list[Activity] = []


class Project(Record, fields.ProjectFields):
    archived_at: datetime | None = None
    issues_made: int = 0
    roles: dict[str, int] = {}
    states: dict[str, State] = {}
    labels: dict[str, Label] = {}
    cycles: dict[str, Cycle] = {}
    issues: dict[str, Issue] = {}

    def key(self, issue: Issue) -> str:
        return f"{self.identifier}-{issue.sequence_id}"

    def group(self, issue: Issue) -> fields.Group:
        return self.states[issue.state].group

    def workflow(self) -> list[State]:
        return sorted(self.states.values(), key=lambda state: (fields.GROUPS.index(state.group), state.sequence))

    def default_state(self) -> State:
        return next(state for state in self.states.values() if state.default)

    def open_cycles(self, today: date, also: str | None = None) -> list[Cycle]:
        """The cycles that take new issues, and the one whose id is `also`."""
        return [cycle for cycle in self.cycles.values() if cycle.status(today) != "completed" or cycle.id == also]

    def issues_in(self, cycle: Cycle) -> list[Issue]:
        return [issue for issue in self.issues.values() if issue.cycle == cycle.id]


class Workspace(BaseModel):
    calendar: str | None = None
    ids_drawn: int = 0
    text_written: int = 0
    profile: dict[str, Any] = {"billing_address": None, "company_name": "", "theme": {}, "is_onboarded": True}
    people: dict[str, Person] = {}
    tokens: dict[str, Token] = {}
    projects: dict[str, Project] = {}
