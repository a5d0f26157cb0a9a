"""What a benchmark decides about the scores and the reports of its cases."""

from tac_plugin.schema.records import ErrorRecord, Result
from tac_plugin.schema.scoring import task_score


class SuiteReport:
    """Subclass it, and set an instance as `Suite.report`. The defaults suit a user's own cases."""

    def score(self, result: Result) -> float:
        """The score of a graded case, from 0 to 1. By default, half is for the points and half for earning them all."""
        assert result.earned is not None and result.total
        return task_score(result.earned, result.total)


def with_score(result: Result, report: SuiteReport) -> Result:
    """Apply the suite's score rule, unless the result has its score already. A rule that fails makes it an error."""
    if result.suite_score is not None or result.checkpoint_fraction is None:
        return result
    try:
        if not 0 <= (score := float(report.score(result))) <= 1:
            raise ValueError(f"{score} is not between 0 and 1")
    except Exception as fault:
        error = ErrorRecord(phase="grading", kind="grader", message=f"the suite's score rule failed: {fault!r}")
        return result.model_copy(update={"status": "error", "error": error, "earned": None, "passed": None})
    return result.model_copy(update={"suite_score": score})
