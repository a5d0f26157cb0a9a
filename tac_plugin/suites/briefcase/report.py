"""How briefcase tasks are scored and reported."""

from collections.abc import Iterator
from statistics import fmean
from typing import Any

from tac_plugin.reporting.suite_report import SuiteReport
from tac_plugin.schema.briefcase_settings import REVISION, BriefcaseSettings
from tac_plugin.schema.records import Outcome, Result, RunRecord
from tac_plugin.schema.settings import Settings


class BriefcaseReport(SuiteReport):
    def score(self, result: Result) -> float:
        """The share of the task's checks that passed."""
        return result.checkpoint_fraction or 0.0

    def notes(self, record: RunRecord, outcomes: list[Outcome]) -> Iterator[str]:
        briefcase = record.settings.briefcase
        sight = "sees no pictures and " if briefcase.judge.harness == "none" or not briefcase.judge.vision else ""
        yield "AA-Briefcase-Lite has no official score. These figures count its binary checks only."
        yield f"The briefcase judge (--tac-judge {briefcase.judge.harness}) {sight}hears no audio."
        if briefcase.data:
            yield f"Briefcase tasks came from the folder {briefcase.data}, not from the pinned download."
        elif briefcase.revision != REVISION:
            yield f"Briefcase tasks came from the revision {briefcase.revision}, not from the pinned one."
        if (network := record.settings.network) not in (None, "none"):
            yield f"Warning: briefcase tasks are meant to be offline, and ran with the network `{network}`."

    def extra_figures(self, results: list[Result]) -> dict[str, Any]:
        checks = [check for result in results for check in result.checkpoints]
        kinds = sorted({check.kind for check in checks if check.kind})
        return {
            "pooled_rate": fmean(check.full for check in checks),
            "pooled_by_kind": {kind: fmean(check.full for check in checks if check.kind == kind) for kind in kinds},
        }

    def task_digest(self, result: Result) -> str | None:
        """The brief names the agent's tools, so `inputs_hash` differs from one agent to the next."""
        return result.task_hash

    def compared_settings(self, settings: Settings) -> dict[str, Any]:
        """Where the data came from does not matter, since `task_digest` covers its content."""
        return {"network": settings.network or "none", "briefcase": BriefcaseSettings(judge=settings.briefcase.judge)}
