"""The run that the doctor is asked about."""

from dataclasses import dataclass

from tac_plugin.schema.records import Case
from tac_plugin.schema.settings import Settings
from tac_plugin.trial.runtime import Runtime


@dataclass(frozen=True)
class Choice:
    runtime: Runtime
    plan: list[Case]
    workers: int

    @property
    def settings(self) -> Settings:
        return self.runtime.settings

    @property
    def uses_engine(self) -> bool:
        return self.settings.sandbox == "docker" or self.settings.services == "compose"

    @property
    def tasks_with_images(self) -> set[str]:
        return set() if self.settings.source else {case.task for case in self.plan if case.suite == "official"}

    @property
    def has_briefcase(self) -> bool:
        return any(case.suite == "briefcase" for case in self.plan)

    @property
    def services(self) -> set[str]:
        return {name for case in self.plan for name in case.services}
