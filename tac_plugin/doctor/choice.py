"""The run that the doctor is asked about."""

from dataclasses import dataclass

from tac_plugin.schema.records import Case
from tac_plugin.schema.settings import Settings
from tac_plugin.trial.runtime import Runtime
from tac_plugin.trial.suite import Suite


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
    def suites(self) -> list[Suite]:
        return [suite for suite, _ in self.runtime.suites_in(self.plan)]

    @property
    def task_images(self) -> set[str]:
        parts = self.runtime.suites_in(self.plan)
        return {image for suite, cases in parts for image in suite.task_images(self.settings, cases)}

    @property
    def services(self) -> set[str]:
        return {name for case in self.plan for name in case.services}
