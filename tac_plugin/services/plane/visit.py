"""One signed-in request for a page."""

from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import quote, urlencode

from tac_plugin.services.plane.account import WORKSPACE
from tac_plugin.services.plane.model.fields import Values
from tac_plugin.services.plane.model.place import PathRecords
from tac_plugin.services.plane.model.records import Cycle, Issue, Project

HOME = f"/{WORKSPACE}/"


@dataclass(frozen=True)
class Visit(PathRecords):
    path: str
    query: Mapping[str, str]
    form: Values

    def text(self, name: str) -> str:
        return str(self.form.get(name, ""))

    def here(self, **changes: object) -> str:
        """This page's address with its dialog closed and `changes` made to its query."""
        query = {name: value for name, value in {**self.query, "dialog": "", "item": "", **changes}.items() if value}
        return quote(self.path.rstrip("/") + "/") + (f"?{urlencode(query)}" if query else "")


def url(project: Project, part: str | Issue | Cycle = "issues") -> str:
    match part:
        case Issue():
            return f"{url(project)}{part.id}"
        case Cycle():
            return f"{url(project, 'cycles')}{part.id}"
    return f"{HOME}projects/{project.id}/{part}/"
