"""Runs written straight to disk, and ways to read their pages."""

from datetime import UTC, datetime

from tac_plugin.agents.trajectory import Action, Observation, Trajectory
from tac_plugin.reporting.page import write_report
from tac_plugin.reporting.run import Run
from tac_plugin.runs.store import save, save_result
from tac_plugin.schema.records import Case, ErrorRecord, Result, RunRecord
from tac_plugin.schema.scoring import CheckpointResult
from tac_plugin.schema.settings import Settings
from tac_plugin.schema.usage import Usage
from tac_plugin.suites.registry import REPORTS
from tac_plugin.util.files import write_atomically


def scored(task, earned, *, cost=0.5, reason="", services=(), epoch=1, suite="custom", **fields):
    case = Case(suite=suite, task=task, epoch=epoch, department=task.partition("_")[0], total=4, services=services)
    check = CheckpointResult(name="the work is right", points=4, earned=earned, reason=reason)
    usage = {"agent": Usage(turns=3, prompt_tokens=900, completion_tokens=100, cost_usd=cost)}
    verdict = {"status": "scored", "earned": earned, "passed": earned == 4, "stop_reason": "submitted"}
    return case, Result.of(case, **verdict | {"checkpoints": [check], "usage": usage, "attempts": 1} | fields)


def failed(task, kind="model"):
    case, _ = scored(task, 0)
    return case, Result.of(case, status="error", error=ErrorRecord(phase="agent", kind=kind, message="no answer"))


def save_run(folder, outcomes, **settings):
    plan = [case for case, _ in outcomes]
    save(
        folder / "run.json", RunRecord(started=datetime.now(UTC), settings=Settings(**settings), versions={}, plan=plan)
    )
    for case, result in outcomes:
        if result:
            save_result(folder, case, result)
        if result and result.attempts:
            leave_evidence(folder / case.folder, f"work on {case.task}")
    return Run.load(folder, REPORTS)


def leave_evidence(folder, command, output="done", pictures=()):
    write_atomically(folder / "brief.md", "Do the work.")
    trajectory = Trajectory(folder, "react", None)
    trajectory.tell("user", "Do the work.")
    trajectory.act("", [action := Action("bash", {"command": command})])
    trajectory.observe(action, Observation(output, pictures=pictures))


def open_report(page, run):
    write_report(run)
    page.goto((run.folder / "report.html").as_uri())


def open_case(page, folder, key):
    """With its evidence loaded and unfolded."""
    page.goto(f"{(folder / 'report.html').as_uri()}#{key}")
    case = page.locator(".case:target")
    case.locator(".evidence > :is(section, .fault)").first.wait_for()
    while (folded := case.locator("details:not([open]) > summary")).count():
        folded.first.evaluate(
            "summary => new Promise(done => { summary.parentNode.ontoggle = done; summary.click() }).then(() => 0)"
        )
    return case


def words(locator):
    return " ".join(locator.inner_text().split())


def section(case, title):
    return case.locator(f".evidence > section:has(> h2 bdi:text-is('{title}'))")


def listed(page):
    return page.locator(".listing tbody tr:visible th").all_inner_texts()
