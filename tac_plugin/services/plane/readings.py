"""The records that the client returns. Each is read from one object of the API."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

from tac_plugin.services.plane.markup import text_of

Json = dict[str, Any]


@dataclass(frozen=True)
class Member:
    """`role` is 20 for an admin, 15 for a member and 5 for a guest."""

    id: str
    email: str
    first_name: str
    last_name: str
    display_name: str
    role: int | None

    @classmethod
    def read(cls, row: Json) -> Self:
        return cls(row["id"], row["email"], row["first_name"], row["last_name"], row["display_name"], row.get("role"))


@dataclass(frozen=True)
class Project:
    id: str
    identifier: str
    name: str
    description: str
    archived: bool

    @classmethod
    def read(cls, row: Json) -> Self:
        return cls(row["id"], row["identifier"], row["name"], row["description"], bool(row["archived_at"]))


@dataclass(frozen=True)
class State:
    """`group` is backlog, unstarted, started, completed or cancelled."""

    id: str
    name: str
    group: str

    @classmethod
    def read(cls, row: Json) -> Self:
        return cls(row["id"], row["name"], row["group"])


@dataclass(frozen=True)
class Label:
    id: str
    name: str

    @classmethod
    def read(cls, row: Json) -> Self:
        return cls(row["id"], row["name"])


@dataclass(frozen=True)
class Cycle:
    id: str
    name: str
    start: date | None
    end: date | None

    @classmethod
    def read(cls, row: Json) -> Self:
        return cls(row["id"], row["name"], _day(row["start_date"]), _day(row["end_date"]))


@dataclass(frozen=True)
class Issue:
    """`description` is plain text, `group` is that of the state, and people are named by email."""

    id: str
    number: int
    name: str
    description: str
    state: str
    group: str
    priority: str
    assignees: frozenset[str]
    labels: frozenset[str]
    start_date: date | None
    target_date: date | None
    author: str
    created: datetime
    completed: datetime | None

    @classmethod
    def read(cls, row: Json) -> Self:
        return cls(
            id=row["id"],
            number=row["sequence_id"],
            name=row["name"],
            description=text_of(row["description_html"]),
            state=row["state"]["name"],
            group=row["state"]["group"],
            priority=row["priority"],
            assignees=frozenset(person["email"] for person in row["assignees"]),
            labels=frozenset(label["name"] for label in row["labels"]),
            start_date=_day(row["start_date"]),
            target_date=_day(row["target_date"]),
            author=_author(row),
            created=datetime.fromisoformat(row["created_at"]),
            completed=datetime.fromisoformat(row["completed_at"]) if row["completed_at"] else None,
        )


@dataclass(frozen=True)
class Comment:
    id: str
    author: str
    text: str
    created: datetime

    @classmethod
    def read(cls, row: Json) -> Self:
        return cls(row["id"], _author(row), text_of(row["comment_html"]), datetime.fromisoformat(row["created_at"]))


def _author(row: Json) -> str:
    return str((row["created_by"] or {}).get("email", ""))


def _day(text: str | None) -> date | None:
    return datetime.fromisoformat(text).date() if text else None
