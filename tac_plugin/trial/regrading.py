"""Grading saved work again. The fixtures arrange the case anew, and the saved state takes the agent's place."""

from collections.abc import Callable
from contextlib import ExitStack
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from tac_plugin.agents.base import Stop
from tac_plugin.agents.trajectory import Trajectory
from tac_plugin.errors import EvidenceLacking, InputsChanged, Refusal
from tac_plugin.runs.store import load, load_record, load_result
from tac_plugin.runs.submission import Conditions, Submission, digests_in
from tac_plugin.runs.tries import REGRADING, SUBMISSION, save_regrade
from tac_plugin.sandbox.spec import BRIEF_PATH, SandboxSpec
from tac_plugin.schema.records import Result
from tac_plugin.services.base import Snapshot
from tac_plugin.stacks.base import Stack
from tac_plugin.stacks.embedded import EmbeddedStack
from tac_plugin.stacks.hosting import HostedService, load_snapshot
from tac_plugin.stacks.replaying import ReplayedService
from tac_plugin.stacks.service import Service
from tac_plugin.trial.trial import NO_JUDGE, Trial
from tac_plugin.trial.unsaved_state.host_reads import HostReads
from tac_plugin.trial.unsaved_state.memory import Memory
from tac_plugin.trial.world import World
from tac_plugin.util.files import write_atomically
from tac_plugin.util.private_folder import socket_path

MACHINE_IS_GONE = "its grader examines the agent's machine, such as a server left running, and that is gone"
NOT_SAVED = "its grader may depend on state that was not saved"
SANDBOXED_AGENTS = ("react", "reference", "noop", "command", "stirrup", "openclaw")
"""Any other may run on the host, and change what it likes there."""


class RestoredWorld(World):
    def restore(self) -> None:
        for name, service in self.services.items():
            assert isinstance(service, HostedService)
            service.service.restore(self._snapshot(name))
        self.sandbox.sealed = EvidenceLacking(MACHINE_IS_GONE)

    def start_as_left(self, name: str, day: date) -> None:
        """Without arranging it first: from its snapshot, or else from what the first grader read of it."""
        path = socket_path(self._runtime.private_folder)
        service: Service
        if (self._evidence / "services" / f"{name}.json").exists():
            service = HostedService(self._runtime.services[name], path, self._snapshot(name))
            if day != datetime.now(UTC).date():
                service.service.pin_date(day)
        else:
            service = ReplayedService(self._runtime.services[name], path, self._evidence)
        self.services[name] = service
        self.on_close(service.close)

    def seat_colleagues(self) -> None:
        """What they said is in the chat's snapshot."""

    @property
    def _evidence(self) -> Path:
        return self._runtime.place.folder / self._case.folder

    def _snapshot(self, name: str) -> Snapshot:
        return load_snapshot(name, self._evidence, self._runtime.place.folder / "blobs")

    def _open(self, name: str, stack: Stack | None) -> Service:
        if not (self._evidence / "services" / f"{name}.json").exists():
            raise EvidenceLacking(f"the state of {name} was not saved")
        runtime = self._runtime
        return EmbeddedStack(runtime.stack_context).open(self._case, name, self._folder)

    def _equipped(self) -> SandboxSpec:
        return self.spec


class Regrading(Trial):
    subfolder = REGRADING
    world_kind = RestoredWorld
    world: RestoredWorld
    submission: Submission | None = None
    restores_itself = False
    """Set by a fixture that checks the inputs and brings back the saved state in its own way."""

    def begin(self) -> None:
        self.folder.mkdir(exist_ok=True)
        if not (self.evidence / SUBMISSION).exists():
            raise EvidenceLacking("no submission was saved")
        try:
            self.submission = load(self.evidence / SUBMISSION, Submission)
        except Refusal as damage:
            raise EvidenceLacking(str(damage)) from None
        present, saved = digests_in(self.evidence / "workspace"), self.submission.files
        if missing := sorted(saved.keys() - present.keys()):
            raise EvidenceLacking(f"{len(missing)} of the saved files are missing, such as workspace/{missing[0]}")
        if edited := sorted(name for name in present if present[name] != saved.get(name)):
            self.submission.conditions.notes.append(f"Warning: workspace/{edited[0]} was edited after submission.")
        if self._replaces_error and self._had_submissions_left:
            # Whatever the points: to keep a pass and repeat a miss would give the miss more tries than it is due.
            raise EvidenceLacking("it had submissions left, and its conversation cannot be continued")
        if (state := self.submission.case_state) and state.unsaved:
            raise EvidenceLacking(f"{NOT_SAVED}: {state.unsaved}")

    def play(self, body: Callable[[], object]) -> None:
        with ExitStack() as self._while_grading:
            super().play(body)

    @property
    def trajectory(self) -> Trajectory:
        raise EvidenceLacking("its grader examines the running agent, which is gone")

    @property
    def earlier_result(self) -> Result | None:
        return load_result(self.runtime.place.folder, self.case)

    def unfit_reason(self) -> str | None:
        return NO_JUDGE if self.case.needs_judge and "judge" not in self.runtime.settings.gateway.models else None

    def _obtain_work(self, brief: str) -> dict[str, str]:
        assert self.submission
        saved = self.submission.conditions
        self.world.put(BRIEF_PATH, brief)
        write_atomically(self.folder / "brief.md", brief)
        if not self.restores_itself:
            if (self.world.finish_arranging(), self.task_hash) != (saved.inputs_hash, saved.task_hash):
                raise InputsChanged("the brief or the generated inputs are no longer those that the agent was given")
            self._require_complete_evidence()
            self.world.restore()
        self._stop, self._attempts = Stop(saved.stop_reason or "", self.submission.answer), saved.attempts
        return self.submission.left_out

    def _require_complete_evidence(self) -> None:
        assert self.submission
        self.world.tracker.finish_arranging(memory := Memory(self._body_frames()))
        then, now = self.submission.case_state, self.world.tracker.state
        if now.unsaved:
            raise EvidenceLacking(f"{NOT_SAVED}: {now.unsaved}")
        if memory.holds_sandbox and self._replaces_error:  # also if this work would fail before the grader looks
            raise EvidenceLacking(MACHINE_IS_GONE)
        # A command's output may differ by its timings alone, which matters only if the case has kept it.
        if then and (
            then.sandbox_requests != now.sandbox_requests
            or (then.sandbox_replies != now.sandbox_replies and then.variables != now.variables)
        ):
            raise InputsChanged("the case no longer arranges the sandbox as it did for the agent")
        if self.case.suite != "custom":  # our own cases keep nothing outside the workspace and the services
            return
        on_host = self.runtime.settings.agent not in SANDBOXED_AGENTS
        if not then and now.sandbox_requests:
            raise EvidenceLacking("it arranges the sandbox directly, and the run did not record how")
        if not then and on_host and memory.can_change:
            raise EvidenceLacking(f"{NOT_SAVED}: the run did not record whether its agent changed the case's variables")
        if on_host or self.submission.conditions.network == "open":
            if memory.connection:
                raise EvidenceLacking(f"{NOT_SAVED}: its `{memory.connection}` holds an open file or connection")
            if then and then.grader == self.grader and then.variables != now.variables:
                raise EvidenceLacking(f"{NOT_SAVED}: its fixtures no longer give the values that they gave at first")
            self._watch_host_reads()

    def _watch_host_reads(self) -> None:
        """Until the body ends. Its verdict or its exception may both come from what is missing."""
        reads = HostReads(self.evidence, load_record(self.runtime.place.folder).started.timestamp())

        def refuse(_: object, error: BaseException | None, __: object) -> None:
            if reads.first and not isinstance(error, KeyboardInterrupt):
                raise EvidenceLacking(f"{NOT_SAVED}: it {reads.first}, and the agent could act outside its sandbox")

        self._while_grading.push(refuse)
        self._while_grading.enter_context(reads.watching())

    @property
    def _replaces_error(self) -> bool:
        return bool((earlier := self.earlier_result) and earlier.status == "error")

    @property
    def _had_submissions_left(self) -> bool:
        assert self.submission
        saved = self.submission.conditions
        return saved.attempts < self.runtime.settings.attempts and saved.stop_reason == "submitted"

    def _deserves_another_attempt(self) -> bool:
        return False

    def _conditions(self) -> Conditions:
        if not self.submission:
            return super()._conditions()
        saved = self.submission.conditions
        seconds: dict[str, Any] = saved.seconds | {"grading": round(self._seconds["grading"], 3)}
        return saved.model_copy(update={"seconds": seconds})

    def _findings(self, error: BaseException | None, skip_reason: str | None) -> dict[str, Any]:
        findings = super()._findings(error, skip_reason)
        if self.restores_itself and (earlier := self.earlier_result):
            findings["changes"] = earlier.changes
        return findings

    def _file(self, result: Result) -> Result:
        return save_regrade(self.runtime.place.folder, self.case, result)
