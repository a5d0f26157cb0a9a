"""What a handler is given, and the table that handlers are entered in."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from tac_plugin.services.plane.api import shapes
from tac_plugin.services.plane.api.shapes import Json
from tac_plugin.services.plane.model import search
from tac_plugin.services.plane.model.fields import Values
from tac_plugin.services.plane.model.place import PathRecords
from tac_plugin.services.plane.model.records import Issue, Project
from tac_plugin.services.plane.model.rules import Invalid, Unsupported, found
from tac_plugin.services.plane.model.store import Store
from tac_plugin.services.plane.params import whole_number

MAX_PAGE = 1000

Item = TypeVar("Item", bound=shapes.Shown)
Owner = TypeVar("Owner", bound=Project | Issue)


@dataclass(frozen=True)
class Call(PathRecords):
    query: Mapping[str, str]
    body: Values

    def show(self, record: shapes.Shown, project: Project | None = None) -> Json:
        """With the query's `fields` and `expand` applied."""
        project = record if isinstance(record, Project) else project or self.project
        shown = shapes.shape(project, record, self.ids.get("issue", "").lower())
        if wanted := self._names("fields"):
            shown = {name: value for name, value in shown.items() if name in wanted}
        expanded = (name for name in self._names("expand") if shown.get(name))
        return shown | {name: shapes.expanded(self.store, project, name, shown[name]) for name in expanded}

    def page(
        self, records: Iterable[Item], order: str = "-created_at", keys: dict[str, search.Key] | None = None
    ) -> Json:
        """A cursor is the page's size, its number from 0, and whether it was reached backwards."""
        if "pql" in self.query or "filters" in self.query:
            raise Unsupported("filters on lists")
        size, number = self._position()
        listed = search.ordered(records, self.query.get("order_by") or order, keys)
        results = [self.show(record) for record in listed[number * size : (number + 1) * size]]
        return {
            "grouped_by": None,
            "sub_grouped_by": None,
            "total_count": len(listed),
            "next_cursor": f"{size}:{number + 1}:0",
            "prev_cursor": f"{size}:{number - 1}:1",
            "next_page_results": (number + 1) * size < len(listed),
            "prev_page_results": number > 0,
            "count": len(results),
            "total_pages": -(-len(listed) // size),
            "total_results": len(listed),
            "extra_stats": None,
            "results": results,
        }

    def count(self, name: str, default: int) -> int:
        number = whole_number(self.query.get(name, str(default)))
        if not number or number > MAX_PAGE:
            raise Invalid(name, f"it must be a number from 1 to {MAX_PAGE}")
        return number

    def _position(self) -> tuple[int, int]:
        per_page = self.count("per_page", MAX_PAGE)
        match [whole_number(part) for part in (self.query.get("cursor") or f"{per_page}:0:0").split(":")]:
            case [int(size), int(number), int()] if 0 < size <= MAX_PAGE:
                return size, number
        raise Invalid("cursor", "it must be the next_cursor or prev_cursor of an answer, such as 100:1:0")

    def _names(self, parameter: str) -> set[str]:
        return {name.strip() for name in self.query.get(parameter, "").split(",")} - {""}


# Returns the answer's JSON, or None for no content.
Handler = Callable[[Call], Any]


@dataclass(frozen=True)
class Endpoint:
    handler: Handler
    status: int


class Endpoints:
    def __init__(self) -> None:
        self.table: dict[str, dict[str, Endpoint]] = {}

    def on(self, method: str, *paths: str, status: int = 200) -> Callable[[Handler], Handler]:
        """`paths` are under the workspace's prefix."""

        def enter(handler: Handler) -> Handler:
            for path in paths:
                self.table.setdefault(path, {})[method] = Endpoint(handler, status)
            return handler

        return enter

    def collection(
        self,
        parent: str,
        noun: str,
        owner_of: Callable[[Call], Owner],
        add: Callable[[Store, Owner, Values], Item],
        update: Callable[[Store, Owner, Item, Values], None],
        delete: Callable[[Owner, Item], None],
        order: str = "-created_at",
        created: int = 201,
    ) -> None:
        """List, create, read, update and delete the records that a project or issue keeps in its field `<noun>s`."""
        every, one = f"{parent}/{noun}s", f"{parent}/{noun}s/{{{noun}}}"

        def held(call: Call) -> Mapping[str, Item]:
            records: Mapping[str, Item] = getattr(owner_of(call), f"{noun}s")
            return records

        def record(call: Call) -> Item:
            return found(noun, held(call), call.ids[noun])

        def patch(call: Call) -> Json:
            update(call.store, owner_of(call), record(call), call.body)
            return call.show(record(call))

        self.on("GET", every)(lambda call: call.page(held(call).values(), order))
        self.on("POST", every, status=created)(lambda call: call.show(add(call.store, owner_of(call), call.body)))
        self.on("GET", one)(lambda call: call.show(record(call)))
        self.on("PATCH", one)(patch)
        self.on("DELETE", one)(lambda call: delete(owner_of(call), record(call)))
