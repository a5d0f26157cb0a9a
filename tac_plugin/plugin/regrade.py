"""`tac-eval regrade` in the controlling process: what run.json then says, what changed, and the exit status."""

from collections.abc import Generator
from datetime import UTC, datetime

import pytest

from tac_plugin.plugin.configuration import RUNTIME
from tac_plugin.plugin.planning import grading_fields
from tac_plugin.runs.store import load_stored_run, save
from tac_plugin.schema.records import Case, Result


class Regrader:
    def __init__(self, config: pytest.Config) -> None:
        self._runtime = config.stash[RUNTIME]
        run = load_stored_run(self._runtime.place.folder)
        self._record = run.record
        self._before = {case.key: result for case, result in run.outcomes}
        self._regraded: dict[str, Result] = {}
        self._kept: list[Result] = []

    def pytest_tac_result(self, result: Result) -> None:
        if result.not_regraded:
            self._kept.append(result)
        elif result.status == "scored" and result != self._before[result.key]:
            self._regraded[result.key] = result
            # Only now, so that a judge who never answers does not become the run's judge.
            if len(self._regraded) == 1:
                self._record.regraded.append(datetime.now(UTC))
                self._save_record()

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if self._regraded:
            self._save_record()
        failed = any(each.not_regraded and each.not_regraded.kind != "evidence" for each in self._kept)
        if failed and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    @pytest.hookimpl(wrapper=True)
    def pytest_terminal_summary(self, terminalreporter: pytest.TerminalReporter) -> Generator[None]:
        yield
        if not (self._regraded or self._kept):
            return
        terminalreporter.section("regrade", bold=True)
        pairs = [(_grade(self._before[key]), result) for key, result in self._regraded.items()]
        changed = [(before, result) for before, result in pairs if before != _grade(result)]
        for before, result in changed:
            terminalreporter.write_line(f"{self._name(result)}: {before}, now {_grade(result)}")
        for result in self._kept:
            assert result.not_regraded
            line = f"{self._name(result)} keeps {_grade(result)}: {result.not_regraded.message}"
            terminalreporter.write_line(line, yellow=True)
        terminalreporter.write_line(
            f"Graded again: {len(self._regraded)}, of which {len(changed)} changed. Kept: {len(self._kept)}."
        )

    def _save_record(self) -> None:
        settings, plan = self._runtime.settings, list(map(self._as_graded, self._record.plan))
        fields = {"settings": settings, "plan": plan, **grading_fields(self._runtime, plan)}
        fields["prompts"] |= {role: digest for role, digest in self._record.prompts.items() if role != "judge"}
        save(self._runtime.place.folder / "run.json", self._record.model_copy(update=fields))

    def _as_graded(self, case: Case) -> Case:
        """A mended grader may have other points, and another scoring mode may need a judge."""
        if not (result := self._regraded.get(case.key)) or not result.grading:
            return case
        total = case.total and result.total
        return case.model_copy(update={"total": total, "needs_judge": bool(result.grading.judge)})

    def _name(self, result: Result) -> str:
        return result.task + (f", epoch {result.epoch}" if self._record.settings.epochs > 1 else "")


def _grade(result: Result | None) -> str:
    if result and result.status == "scored":
        return f"{result.earned:g}/{result.total}"
    return "no score"
