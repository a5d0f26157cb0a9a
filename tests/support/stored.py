"""Runs that are made up in memory, for the tests of what is done with results."""

from datetime import UTC, datetime
from pathlib import Path

from tac_plugin.reporting.run import Run
from tac_plugin.runs.store import StoredRun, save, save_result
from tac_plugin.schema.records import Case, ErrorRecord, Grading, Result, RunRecord
from tac_plugin.schema.scoring import CheckpointResult
from tac_plugin.schema.settings import Settings
from tac_plugin.suites.registry import REPORTS

OUTAGE = ErrorRecord(phase="agent", kind="model", message="the endpoint is down")


def run_of(earned, suite="custom", total=4, settings=None, case=None, result=None, **record):
    """`earned` has each task's points, or a list of them by epoch. "error", "skipped" and None stand for no score."""
    outcomes = []
    for number, epochs in enumerate(earned):
        for epoch, points in enumerate(epochs if isinstance(epochs, list) else [epochs], 1):
            planned = Case(**{"suite": suite, "task": f"t{number}", "epoch": epoch, "total": total} | (case or {}))
            if isinstance(points, str):
                verdict = {"status": points, "error": OUTAGE if points == "error" else None}
            else:
                checks = [CheckpointResult(name="the work is right", points=total, earned=points or 0)]
                verdict = {"status": "scored", "earned": points, "passed": points == total, "checkpoints": checks}
            marks = {"grading": Grading(grader="g", scoring="original"), "inputs_hash": f"{number}/{epoch}"}
            ended = Result.of(planned, **verdict | marks | (result or {}))
            outcomes.append((planned, None if points is None else ended))
    plan = [planned for planned, _ in outcomes]
    facts = {"started": datetime.now(UTC), "settings": Settings(**settings or {}), "versions": {}, "plan": plan}
    return Run.of(StoredRun(Path("run"), RunRecord(**facts | record), outcomes), REPORTS)


def joined(first, second):
    record = first.record.model_copy(update={"plan": first.record.plan + second.record.plan})
    return Run(first.folder, record, first.outcomes + second.outcomes, REPORTS)


def stored(run, folder):
    save(folder / "run.json", run.record)
    for case, result in run.outcomes:
        if result:
            save_result(folder, case, result)
    return folder
