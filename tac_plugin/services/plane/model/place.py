"""The records that an address names."""

from collections.abc import Mapping
from dataclasses import dataclass

from tac_plugin.services.plane.model.records import Cycle, Issue, Project
from tac_plugin.services.plane.model.rules import Missing, PlaneError, found
from tac_plugin.services.plane.model.store import Store


@dataclass(frozen=True)
class PathRecords:
    store: Store
    ids: Mapping[str, str]
    writing: bool

    @property
    def any_project(self) -> Project:
        return self.store.project(self.ids.get("project", ""))

    @property
    def project(self) -> Project:
        """An archived project takes no changes, and hides its issues, states and labels."""
        project = self.any_project
        if self.writing and project.archived_at:
            raise PlaneError("An archived project cannot be changed")
        return project.model_copy(update={"issues": {}, "states": {}, "labels": {}}) if project.archived_at else project

    @property
    def scope(self) -> Project | None:
        """None for an address that is about the whole workspace."""
        return self.project if "project" in self.ids else None

    @property
    def issue(self) -> Issue:
        return found("issue", self.project.issues, self.ids.get("issue", ""))

    @property
    def any_cycle(self) -> Cycle:
        return found("cycle", self.project.cycles, self.ids.get("cycle", ""))

    @property
    def cycle(self) -> Cycle:
        if self.any_cycle.archived_at:
            raise Missing("cycle")
        return self.any_cycle
