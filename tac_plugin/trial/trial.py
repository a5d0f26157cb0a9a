"""One case from set-up to result: the agent's attempts, the phases with their deadlines, and the verdict."""

import shutil
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import takewhile
from pathlib import Path
from types import FrameType
from typing import Any

from tac_plugin.agents.base import Agent, Assignment, Solution, Stop
from tac_plugin.agents.trajectory import Trajectory
from tac_plugin.documents.recalculation import recalculate
from tac_plugin.errors import ColleagueOutage, DiskFull, MalformedCase, Outage
from tac_plugin.gateway.client import ModelSession
from tac_plugin.reporting.suite_report import with_score
from tac_plugin.runs.store import save
from tac_plugin.runs.submission import Conditions, Submission, digests_in
from tac_plugin.runs.tries import SUBMISSION, archive_last_try, save_try
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import BRIEF_PATH
from tac_plugin.schema.records import Case, ErrorRecord, Grading, Result
from tac_plugin.services.changes import collateral
from tac_plugin.trial.policy import Phase, rule_on
from tac_plugin.trial.runtime import Runtime
from tac_plugin.trial.scorecard import Scorecard
from tac_plugin.trial.unsaved_state.case_code import is_harness, module_of, outwards
from tac_plugin.trial.work import Work, freeze
from tac_plugin.trial.world import Answer, World
from tac_plugin.util.clock import AgentClock, Alarm
from tac_plugin.util.files import write_atomically
from tac_plugin.util.surrogates import encodable

NOT_ACCEPTED = "Your submission did not pass. Go back to the task, and submit again when it is done."
NO_JUDGE = "it needs a judge, and the run has no model for one (--tac-grader-model)"
NO_COLLEAGUE_MODEL = "the case has colleagues, and nobody to play them. Give --tac-npc-model a model, or `scripted`"

# The agent's clock does not count queueing, so the deadline behind it has to be far later.
AGENT_DEADLINE_FACTOR = 4
NEARLY_NO_SPACE = 1 << 20


class Trial:
    subfolder = ""
    world_kind = World

    def __init__(
        self, runtime: Runtime, case: Case, solution: Path, other_misses: tuple[type[BaseException], ...] = ()
    ) -> None:
        self.runtime = runtime = runtime.for_suite(case.suite)
        self.case = case
        self.evidence = runtime.place.folder / case.folder
        self.folder = self.evidence / self.subfolder
        """What the agent left is in the first. This trial writes to the second."""
        self._alarm = Alarm()
        self.world = self.world_kind(runtime, case, self.folder, self._alarm)
        self.scorecard = Scorecard(case, lambda: self.phase, other_misses)
        self.hints: dict[str, object] = {}
        self.notes: list[str] = []
        self.grading_notes: list[str] = []
        """On the latest submission only."""
        self.task_hash: str | None = None
        self.grader = ""
        """A digest of the code or the checks that grade it."""
        self.phase: Phase = "setup"
        self.result: Result | None = None
        self._solution = solution
        self.system_prompt: str | None = None
        self.collect: Callable[[Sandbox, Path], dict[str, str]] = freeze
        """Saves what was handed in. A fixture may replace these two."""
        self._agent: Agent | None = None
        self._stop: Stop | None = None
        self._attempts = 0
        self._may_run_agent = True
        self._inputs_hash: str | None = None
        self._seconds: dict[str, float] = defaultdict(float)
        self._phase_began = time.monotonic()

    def begin(self) -> None:
        archive_last_try(self.runtime.place.folder, self.case)

    def unfit_reason(self) -> str | None:
        """Why this run skips the case, if it does."""
        agent = self.runtime.agent
        if reason := self.runtime.stack.skip_reason(self.case):
            return reason
        if self.case.needs_judge and "judge" not in self.runtime.settings.gateway.models and not agent.rehearses:
            return NO_JUDGE
        if agent.uses_solution and not self._solution.is_file():
            return f"it has no reference solution at {self._solution}"
        return None

    def enter(self, phase: Phase) -> None:
        settings = self.runtime.settings
        self._book_time()
        self.phase = phase
        allowance = AGENT_DEADLINE_FACTOR * settings.time_limit if phase == "agent" else 0
        self._alarm.set(allowance + settings.phase_timeout, phase)

    @property
    def trajectory(self) -> Trajectory:
        assert self._agent, "the agent has not run"
        return self._agent.assignment.trajectory

    def time_left(self) -> float | None:
        """The agent's seconds, while it works. Any thread may ask."""
        return self._agent.assignment.clock.remaining() if self._agent and self.phase == "agent" else None

    @property
    def transcript(self) -> bytes:
        return (self.evidence / "transcript.txt").read_bytes()

    def run_agent(self, brief: str) -> Work:
        if not self._may_run_agent:
            raise MalformedCase("the case calls agent.run more than once")
        self._may_run_agent = False
        self.scorecard.body = next(reversed(self._body_frames()), None)
        left_out = self._obtain_work(brief)
        assert self._stop
        self.enter("grading")
        recalculating = partial(recalculate, self.runtime.convert)
        return Work(self.evidence / "workspace", recalculating, left_out, self._stop.answer, self._stop.reason)

    def play(self, body: Callable[[], object]) -> None:
        """Run the case's body, and again for each further submission. Whatever it raises is an error."""
        while True:
            self.scorecard.reset()
            self._may_run_agent, miss = True, None
            try:
                body()
            except BaseException as error:
                if self._may_run_agent or not self.scorecard.is_miss(error):
                    raise
                miss = error
            if self._may_run_agent or self.phase != "grading":
                raise MalformedCase("the case never calls agent.run, or swallows what it raises")
            if self._alarm.rang:
                raise self._alarm.rang
            self.world.check()
            self.scorecard.close(miss)
            if not self._deserves_another_attempt():
                return

    def with_judge(self, ask: Callable[[ModelSession], Answer]) -> Answer:
        """Ask again if the judge fails, since the agent's work may not outlive the case. The run must have a judge."""

        def pause(seconds: float) -> None:
            self.enter("grading")
            time.sleep(seconds)

        return self.world.ask_judge(ask, pause)

    def conclude(self, error: BaseException | None = None, skip_reason: str | None = None) -> Result:
        """Save the evidence and the result. Where the disk takes neither, the result says so."""
        self._alarm.cancel()
        self._book_time()
        sessions = self.world.close_sessions()
        costs = {
            "usage": {role: status.usage for role, status in sessions.items()},
            "models": {role: each.for_result() for role, each in sessions.items()},
        }
        try:
            if error and shutil.disk_usage(self.runtime.place.folder).free < NEARLY_NO_SPACE:
                raise OSError("no space is left")  # under whatever name the fault came
            if not (self.evidence / SUBMISSION).exists():
                self.world.save_services()
            result = Result.of(self.case, **self._findings(error, skip_reason), **costs)
            self.result = self._file(with_score(result, self.runtime.suites[self.case.suite].report))
        except OSError as fault:
            full = DiskFull(f"{self.runtime.place.folder} cannot be written to: {fault}. Mend that, then --tac-resume")
            self.result = Result.of(self.case, **self._verdict(full, None), **costs)
        return self.result

    def limit_clean_up(self) -> None:
        self._alarm.set(self.runtime.settings.phase_timeout, "clean-up")

    def close(self) -> None:
        self.limit_clean_up()
        try:
            self.world.close()
        finally:
            self._alarm.cancel()

    def _obtain_work(self, brief: str) -> dict[str, str]:
        """Let the agent work, and save all that grading needs. Returns the files left out, each with its reason."""
        with self.world.tracker.while_agent_works(self._body_frames()):
            self._stop = self._let_agent_work(brief)
            self.world.check()
        if self._stop.reason == "command_failed":
            self.notes.append(f"The agent's command failed in the sandbox. It ended with:\n{self._stop.answer[-500:]}")
        left_out = self.collect(self.world.sandbox, self.folder / "workspace")
        self.world.save_services()
        self._book_time()
        submission = Submission(
            answer=encodable(self._stop.answer),
            files=digests_in(self.folder / "workspace"),
            left_out={encodable(name): encodable(reason) for name, reason in left_out.items()},
            conditions=self._conditions(),
            case_state=self.world.tracker.state.model_copy(update={"grader": self.grader}),
        )
        save(self.folder / SUBMISSION, submission)
        return left_out

    def _let_agent_work(self, brief: str) -> Stop:
        agent = self._agent = self._agent or self._hire(brief)
        self._attempts += 1
        (self.folder / SUBMISSION).unlink(missing_ok=True)
        shutil.rmtree(self.folder / "services", ignore_errors=True)
        self.enter("agent")
        try:
            with agent.assignment.clock.running():
                return agent.work(brief if self._attempts == 1 else NOT_ACCEPTED)
        except Exception as error:
            if (ruling := rule_on(error, "agent")).status == "error":
                raise
            return Stop(ruling.label)

    def _body_frames(self) -> list[FrameType]:
        """The case's functions that have led to this call."""
        frames = takewhile(lambda frame: frame.f_code is not Trial.play.__code__, outwards(sys._getframe(1)))
        return [frame for frame in frames if not is_harness(module_of(frame))]

    def _conditions(self) -> Conditions:
        notes = list(self.notes)
        for service in self.world.services.values():
            notes += service.notes
            notes += [f"{service.name} does not support {call}" for call in sorted(set(service.unsupported))[:20]]
        return Conditions(
            stop_reason=self._stop.reason if self._stop else None,
            attempts=self._attempts,
            seconds={phase: round(seconds, 3) for phase, seconds in self._seconds.items()},
            network=self.world.spec.network,
            caps=self.world.caps,
            out_of_memory_kills=self.world.out_of_memory_kills,
            images=self.world.images,
            inputs_hash=self._inputs_hash,
            task_hash=self.task_hash,
            notes=[encodable(note) for note in notes],
        )

    def _findings(self, error: BaseException | None, skip_reason: str | None) -> dict[str, Any]:
        settings, conditions = self.runtime.settings, self._conditions()
        changes, declares = self.world.changes(), self.case.suite != "official"
        judge = settings.gateway.models.get("judge") if self.case.needs_judge else None
        return {
            **dict(conditions),
            **self._verdict(error, skip_reason),
            "grading": Grading(grader=self.grader, scoring=settings.scoring, judge=judge.name if judge else None),
            "changes": sorted({change.name for change in changes or []}),
            "collateral": collateral(changes, self.world.may_change) if changes is not None and declares else None,
            "notes": [*conditions.notes, *map(encodable, self.grading_notes)],
        }

    def _file(self, result: Result) -> Result:
        return save_try(self.runtime.place.folder, self.case, result)

    def _hire(self, brief: str) -> Agent:
        runtime, world = self.runtime, self.world
        if world.colleagues and runtime.settings.colleagues == "unset":
            raise ColleagueOutage(NO_COLLEAGUE_MODEL)
        world.put(BRIEF_PATH, brief)
        write_atomically(self.folder / "brief.md", brief)
        self._inputs_hash = world.finish_arranging()
        # The other roles' sessions open first, so that the agent is not paid for a case that cannot be graded.
        world.seat_colleagues()
        if self.case.needs_judge:
            world.model("judge")
        model = world.model("agent")
        assignment = Assignment(
            case=self.case,
            settings=runtime.settings,
            sandbox=world.sandbox,
            services=[service.client for service in world.services.values()],
            trajectory=Trajectory(self.folder, runtime.settings.agent, model.model if model else None),
            clock=AgentClock(runtime.settings.time_limit, world.held_up),
            folder=self.folder,
            private_folder=runtime.private_folder,
            model=model,
            gateway=runtime.gateway.endpoint,
            solution=Solution(self._solution, self.hints) if runtime.agent.uses_solution else None,
            check=world.check_while_working,
            progress=runtime.progress,
            system_prompt=self.system_prompt,
        )
        agent = runtime.agent(assignment)
        world.on_close(agent.close)
        return agent

    def _deserves_another_attempt(self) -> bool:
        assert self._stop
        return (
            self._attempts < self.runtime.settings.attempts
            and self._stop.reason == "submitted"
            and any(not check.full and check.judged is not False for check in self.scorecard.checkpoints)
            and self.scorecard.earned != self.scorecard.total
        )

    def _verdict(self, error: BaseException | None, skip_reason: str | None) -> dict[str, Any]:
        card = self.scorecard
        if skip_reason is not None:
            return {"status": "skipped", "skip_reason": skip_reason}
        if error:
            known = isinstance(error, Outage)
            record = ErrorRecord(
                phase=self.phase,
                kind=error.kind if isinstance(error, Outage) else "harness",
                message=encodable(str(error) if known else f"{type(error).__name__}: {error}"),
                stops_run=isinstance(error, Outage) and error.stops_run,
            )
            return {"status": "error", "error": record}
        if card.unjudged:
            return {"status": "skipped", "skip_reason": NO_JUDGE, "checkpoints": card.checkpoints}
        points = {"earned": card.earned, "total": card.total, "passed": card.earned == card.total}
        return {"status": "scored", "checkpoints": card.checkpoints, "original": card.original, **points}

    def _book_time(self) -> None:
        now = time.monotonic()
        self._seconds[self.phase] += now - self._phase_began
        self._phase_began = now
