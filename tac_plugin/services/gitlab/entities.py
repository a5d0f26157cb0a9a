"""What the client makes of GitLab's answers. People are usernames, and a milestone is its title."""

from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self

Json = dict[str, Any]


@dataclass(frozen=True)
class Note:
    author: str
    text: str
    created: datetime

    @classmethod
    def of(cls, row: Json) -> Self:
        return cls(row["author"]["username"], row["body"], datetime.fromisoformat(row["created_at"]))


@dataclass(frozen=True)
class _Issuable:
    iid: int
    title: str
    description: str
    state: str
    author: str
    assignees: frozenset[str]
    labels: frozenset[str]
    milestone: str | None
    created: datetime

    @staticmethod
    def _fields_of(row: Json) -> Json:
        return {
            "iid": row["iid"],
            "title": row["title"],
            "description": row["description"] or "",
            "state": row["state"],
            "author": row["author"]["username"],
            "assignees": frozenset(person["username"] for person in row["assignees"]),
            "labels": frozenset(row["labels"]),
            "milestone": row["milestone"] and row["milestone"]["title"],
            "created": datetime.fromisoformat(row["created_at"]),
        }


@dataclass(frozen=True)
class Issue(_Issuable):
    """`state` is "opened" or "closed"."""

    due: date | None

    @classmethod
    def of(cls, row: Json) -> Self:
        return cls(**cls._fields_of(row), due=_day(row["due_date"]))


@dataclass(frozen=True)
class MergeRequest(_Issuable):
    """`state` may also be "merged"."""

    source: str
    target: str

    @classmethod
    def of(cls, row: Json) -> Self:
        return cls(**cls._fields_of(row), source=row["source_branch"], target=row["target_branch"])


@dataclass(frozen=True)
class Milestone:
    """`state` is "active" or "closed". The API names it by `id`, and its page by `iid`."""

    id: int
    iid: int
    title: str
    description: str
    state: str
    start: date | None
    due: date | None

    @classmethod
    def of(cls, row: Json) -> Self:
        days = _day(row["start_date"]), _day(row["due_date"])
        return cls(row["id"], row["iid"], row["title"], row["description"] or "", row["state"], *days)


def _day(text: str | None) -> date | None:
    return date.fromisoformat(text) if text else None
