"""Correcting the verdict of a task's own grader, under `--tac-scoring improved`."""

from collections.abc import Callable

from tac_plugin.errors import BadDeliverable, GraderOutage
from tac_plugin.sandbox.handle import PrivateFolders
from tac_plugin.schema.records import OriginalGrade
from tac_plugin.schema.scoring import CheckpointResult, points_earned
from tac_plugin.suites.official.errata import attendance, exam_scores, formatting, pages, questions, salaries, sql
from tac_plugin.suites.official.errata.listing import REASONS, VERSION
from tac_plugin.suites.official.errata.materials import Materials, Recheck, TaskChanged
from tac_plugin.trial.scorecard import NotJudged, explain
from tac_plugin.trial.trial import Trial
from tac_plugin.trial.work import Work

# Each reads its references when called, and leaves the agent's work to the marks that it returns.
CORRECTIONS: dict[str, Callable[[Materials], list[Recheck]]] = {
    "admin-remove-pages-pdf": pages.recheck,
    "ds-answer-numerical-data-question": questions.recheck_figures,
    "ds-format-excel-sheets": formatting.recheck,
    "ds-sql-exercise": sql.recheck,
    "finance-check-attendance-payroll": attendance.recheck_payroll,
    "hr-check-attendance-multiple-days-department": attendance.recheck_departments,
    "hr-check-attendance-multiple-days-department-with-chat": attendance.recheck_departments_with_chat,
    "hr-salary-analysis": salaries.recheck,
    "ml-grade-exam": exam_scores.recheck,
    "research-answer-questions-on-paper": questions.recheck_sheet,
}


def apply_errata(trial: Trial, work: Work, hidden: PrivateFolders) -> None:
    """Call it once the scorecard holds the grader's verdict."""
    card, case = trial.scorecard, trial.case
    if trial.runtime.settings.scoring != "improved" or card.unjudged:
        return
    original = OriginalGrade(earned=card.earned, checkpoints=card.checkpoints, erratum=REASONS.get(case.task))
    checkpoints = list(original.checkpoints)
    if case.task in CORRECTIONS:
        for recheck in _rechecks(case.task, Materials(trial, work, hidden), checkpoints):
            checkpoints[recheck.number - 1] = _corrected(checkpoints[recheck.number - 1], recheck)
    moved = [check.earned for check in checkpoints] != [check.earned for check in original.checkpoints]
    card.adopt(checkpoints, points_earned(checkpoints, case.rule, case.rule_checkpoints) if moved else original.earned)
    card.original = original


def _rechecks(task: str, materials: Materials, checkpoints: list[CheckpointResult]) -> list[Recheck]:
    points = {number: checkpoint.points for number, checkpoint in enumerate(checkpoints, 1)}
    try:
        rechecks = CORRECTIONS[task](materials)
        for recheck in rechecks:
            if points.get(recheck.number) != recheck.points:
                raise TaskChanged(f"its checkpoint {recheck.number} does not hold {recheck.points} points")
    except (TaskChanged, BadDeliverable, LookupError, ValueError) as fault:
        raise GraderOutage(
            f"errata version {VERSION} cannot read the reference of {task}, which may have changed: {fault}\n"
            "Use --tac-scoring original."
        ) from None
    return rechecks


def _corrected(checkpoint: CheckpointResult, recheck: Recheck) -> CheckpointResult:
    if checkpoint.full and not recheck.overrules:
        return checkpoint
    try:
        mark = recheck.mark()
        earned = checkpoint.points if mark is None else mark
        reason = "" if earned == checkpoint.points else f"{'only part' if earned else 'none'} of it is right"
    except BadDeliverable as fault:
        earned, reason = 0, explain(fault)
    except NotJudged as lack:
        return checkpoint.model_copy(update={"judged": False, "reason": str(lack)})
    if earned < checkpoint.earned and not recheck.overrules:
        return checkpoint
    if earned != checkpoint.earned:
        reason = f"corrected from {checkpoint.earned:g}" + (f": {reason}" if reason else "")
    return checkpoint.model_copy(update={"earned": earned, "reason": reason})
