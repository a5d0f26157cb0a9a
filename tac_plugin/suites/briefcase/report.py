"""How briefcase tasks are scored and reported."""

from tac_plugin.reporting.suite_report import SuiteReport
from tac_plugin.schema.records import Result


class BriefcaseReport(SuiteReport):
    def score(self, result: Result) -> float:
        """The share of the task's checks that passed."""
        return result.checkpoint_fraction or 0.0
