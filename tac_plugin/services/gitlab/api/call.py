"""What a handler is given, and the table that handlers are entered in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property, partialmethod
from typing import Any, TypeVar
from urllib.parse import urlencode

from tac_plugin.services.gitlab.model.access import Access, open_project, signed_in
from tac_plugin.services.gitlab.model.records import OWNER, Item, Project, User
from tac_plugin.services.gitlab.model.store import Store
from tac_plugin.services.gitlab.params import Params

Json = dict[str, Any]
T = TypeVar("T")

PAGE_SIZE, MAX_PAGE_SIZE = 20, 100


@dataclass
class Call:
    store: Store
    visitor: User | None
    by_admin: bool
    """Whether the credentials are an admin's, even if `Sudo` names somebody else."""
    secret: str
    method: str
    path: Params
    params: Params
    base_url: str
    raw_path: str
    query: list[tuple[str, str]]
    status: int
    headers: dict[str, str] = field(default_factory=dict)

    @property
    def actor(self) -> User:
        return signed_in(self.visitor)

    @cached_property
    def access(self) -> Access:
        access = open_project(self.store, self.path.text("project"), self.visitor)
        return replace(access, backdated=self.backdated()) if self.by_admin or access.level == OWNER else access

    @property
    def project(self) -> Project:
        return self.access.project

    def access_to(self, project_id: int) -> Access:
        return Access(self.store, self.store.state.projects[project_id], self.visitor)

    def backdated(self) -> datetime | None:
        name = {"POST": "created_at", "PUT": "updated_at"}.get(self.method)
        return self.params.time(name) if name else None

    def item(self) -> Item:
        """The issue or merge request that the path names."""
        if "issue_iid" in self.path:
            return self.access.issue(self.path.required_number("issue_iid"))
        return self.access.merge_request(self.path.required_number("merge_request_iid"))

    def user(self) -> User:
        return self.store.user(self.path.text("user"))

    def url(self, project: Project) -> str:
        return f"{self.base_url}/{self.store.full_path(project)}"

    def descending(self, default: str = "desc") -> bool:
        return self.params.choice("sort", ("asc", "desc"), default) == "desc"

    def ordered(self, rows: Sequence[T], keys: Mapping[str, Callable[[T], Any]], sort: str = "desc") -> list[T]:
        """By `order_by`, whose default is the first of `keys`, and `sort`. `rows` are oldest first."""
        key = keys[self.params.choice("order_by", keys, next(iter(keys)))]
        return sorted(rows, key=key)[:: -1 if self.descending(sort) else 1]

    def page(self, rows: Sequence[T]) -> Sequence[T]:
        """The part that was asked for. Also sets the headers that describe the rest."""
        self.params.refuse("page_token", "cursor")
        size = self.params.number("per_page") or PAGE_SIZE
        size = min(size, MAX_PAGE_SIZE) if size > 0 else PAGE_SIZE
        number, last = max(self.params.number("page") or 1, 1), max(-(-len(rows) // size), 1)
        near = {"prev": number - 1 if 1 < number <= last else "", "next": number + 1 if number < last else ""}
        kept = [(name, value) for name, value in self.query if name not in ("page", "per_page")]
        links = (
            f'<{self.base_url}{self.raw_path}?{urlencode([*kept, ("page", page), ("per_page", size)])}>; rel="{rel}"'
            for rel, page in (near | {"first": 1, "last": last}).items()
            if page
        )
        counts = {"Page": number, "Per-Page": size, "Total": len(rows), "Total-Pages": last}
        counts_and_pages = counts | {"Prev-Page": near["prev"], "Next-Page": near["next"]}
        self.headers |= {f"X-{name}": str(value) for name, value in counts_and_pages.items()}
        self.headers["Link"] = ", ".join(links)
        return rows[(number - 1) * size : number * size]

    def changes(self, **readers: Callable[[str], Any]) -> Any:
        """Each of the named parameters that was sent and is not null, as its reader reads it."""
        return {name: read(name) for name, read in readers.items() if self.params.values.get(name) is not None}

    def clearable(self, **readers: Callable[[str], Any]) -> Any:
        """Like `changes`, for parameters whose null takes a value away."""
        return {name: read(name) for name, read in readers.items() if name in self.params}

    def switch(self, name: str) -> bool:
        return bool(self.params.flag(name))


Handler = Callable[[Call], Any]
"""Returns JSON values, a `Response`, or None for no content."""


@dataclass(frozen=True)
class Endpoint:
    method: str
    pattern: tuple[str, ...]
    status: int
    handler: Handler

    def match(self, segments: Sequence[str]) -> dict[str, str] | None:
        if len(segments) != len(self.pattern):
            return None
        pairs = list(zip(self.pattern, segments, strict=True))
        if not all(part == segment or part.startswith(":") for part, segment in pairs):
            return None
        return {part[1:]: segment for part, segment in pairs if part.startswith(":")}


class Endpoints:
    """A pattern's `:name` stands for one segment, and a leading `P` for `projects/:project`."""

    def __init__(self) -> None:
        self.table: list[Endpoint] = []

    def _entry(self, method: str, *patterns: str, status: int) -> Callable[[Handler], Handler]:
        def enter(handler: Handler) -> Handler:
            for pattern in patterns:
                whole = f"projects/:project{pattern[1:]}" if pattern.startswith("P") else pattern
                self.table.append(Endpoint(method, tuple(whole.split("/")), status, handler))
            return handler

        return enter

    get = partialmethod(_entry, "GET", status=200)
    post = partialmethod(_entry, "POST", status=201)
    put = partialmethod(_entry, "PUT", status=200)
    patch = partialmethod(_entry, "PATCH", status=200)
    delete = partialmethod(_entry, "DELETE", status=204)
