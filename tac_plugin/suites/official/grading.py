"""Running a task's own grader, and noticing the outages that it would swallow."""

import json
import socket
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from pathlib import Path

from pydantic import BaseModel, Field, NonNegativeFloat, NonNegativeInt, ValidationError

from tac_plugin.errors import (
    BadDeliverable,
    EvidenceLacking,
    GraderOutage,
    JudgeOutage,
    ServiceOutage,
)
from tac_plugin.sandbox.handle import PrivateFolders
from tac_plugin.sandbox.network.modes import write_hosts
from tac_plugin.sandbox.spec import PRISTINE, WORKSPACE
from tac_plugin.schema.scoring import CheckpointResult
from tac_plugin.services.rocketchat.client import DATABASE_FAULT
from tac_plugin.stacks.outage_watch import watch
from tac_plugin.suites.official import archives, guest
from tac_plugin.suites.official.evaluator import KEY
from tac_plugin.suites.official.guest.fence import put_up
from tac_plugin.suites.official.interpreter import PristinePython
from tac_plugin.suites.official.judge_relay import JudgeRelay
from tac_plugin.suites.official.manifest import manifest
from tac_plugin.suites.official.refusals import RefusalCauses
from tac_plugin.trial.trial import Trial
from tac_plugin.util.clock import AgentClock
from tac_plugin.util.files import write_atomically

GRADING_SECONDS = 600  # upstream's allowance
JUDGE_PORT = 18083
PORTS = {8929: "GitLab", 8091: "Plane"}
EXCHANGE = "/grading"
FAULTS = f"{EXCHANGE}/faults"
VERDICT_FILE = "grader-result.json"
FENCE_PLAN = f"{EXCHANGE}/fence"
FENCE_REPORT = f"{EXCHANGE}/beyond"
GRADER_ENV = {"DECRYPTION_KEY": KEY, "LITELLM_LOCAL_MODEL_COST_MAP": "True"}

_LAUNCHER = f"""
import runpy
sys.argv = ["/utils/eval.py", "--trajectory_path", "{EXCHANGE}/trajectory", "--result_path", "{EXCHANGE}/result"]
runpy.run_path(sys.argv[0], run_name="__main__")
"""


class GraderPoints(BaseModel):
    total: NonNegativeInt
    result: NonNegativeInt | NonNegativeFloat


class GraderResult(BaseModel):
    """What eval.py writes."""

    checkpoints: list[GraderPoints] = Field(min_length=1)
    final_score: GraderPoints


class Grader:
    """Made before the agent starts, so that the agent cannot take the ports which the grader will call."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._judge: JudgeRelay | None = None
        self._unanswered: set[int] = set()
        self.python = PristinePython(trial.world.sandbox)
        # The manifest knows which services its tasks' graders call. Of any other grader, only trying shows it.
        absent = [port for port, name in PORTS.items() if name.lower() not in trial.world.services]
        for port in JUDGE_PORT, *([] if trial.case.task in manifest() else absent):
            trial.world.sandbox.forward(port, partial(self._connect, port))

    def grade(self, hidden: PrivateFolders, profile: Mapping[str, str], unsaved: Sequence[str] | None = None) -> None:
        """In a restored sandbox, `unsaved` names what the workspace lacks, and the grader is fenced in."""
        trial, world = self._trial, self._trial.world
        self._unanswered.clear()
        judge = self._judge = JudgeRelay(trial) if trial.sessions.get("judge") else None
        with suppress(OSError):  # an agent that has wrecked /etc is graded as things are
            write_hosts(world.sandbox)
            world.sandbox.put("/etc/ld.so.preload", "")
        ports = {port: name for name, service in world.services.items() for port in service.ports}
        new_unsupported_calls = self._watch_services()
        prelude = guest.program(watch, ports, FAULTS, DATABASE_FAULT.pattern)
        files = {"trajectory": (trial.evidence_dir / "transcript.txt").read_bytes()}
        if unsaved is not None:
            saved = [WORKSPACE, EXCHANGE, *hidden.paths]
            plan = {"system": PRISTINE, "ports": [JUDGE_PORT, *ports], "saved": saved, "unsaved": unsaved}
            files[Path(FENCE_PLAN).name] = json.dumps(plan).encode()
            prelude += guest.program(put_up, FENCE_PLAN, FENCE_REPORT)
        with judge or nullcontext():
            outcome = world.sandbox.run(
                self.python.command(prelude + _LAUNCHER),
                env={**profile, **GRADER_ENV, **self._judge_env()},
                cwd=WORKSPACE,
                timeout=GRADING_SECONDS,
                extension=AgentClock(GRADING_SECONDS, judge.waited).remaining if judge else None,
                private=archives.with_folder(hidden, EXCHANGE, files),
            )
        log = outcome.output.replace(self._judge.token, "[token]") if self._judge else outcome.output
        write_atomically(trial.output_dir / "grader.log", log)

        if deed := outcome.private and archives.read(outcome.private, FENCE_REPORT):
            raise EvidenceLacking(f"its grader needs what was not saved: it {deed.decode(errors='replace')[:300]}")
        self._check_judge(hidden)
        world.check()
        if absent := [name for port, name in PORTS.items() if port in self._unanswered]:
            raise ServiceOutage(f"the grader asked {absent[0]}, which this run does not have")
        if calls := new_unsupported_calls():
            raise ServiceOutage(f"the grader made a call that the embedded services do not support: {calls[0]}")
        if faults := outcome.private and archives.read(outcome.private, FAULTS):
            raise ServiceOutage(faults.decode(errors="replace").splitlines()[0])
        if outcome.timed_out:
            raise GraderOutage(f"the task's grader did not end within {GRADING_SECONDS} s")
        written = archives.read(outcome.private, f"{EXCHANGE}/result") if outcome.private else None
        if not outcome.ok or written is None:
            self._blame_agent_for_lost_login()
            raise GraderOutage(f"the task's grader gave no result (exit status {outcome.exit_code}):\n{log[-1500:]}")
        write_atomically(trial.output_dir / VERDICT_FILE, written)
        self._adopt(written)

    def _blame_agent_for_lost_login(self) -> None:
        """Graders sign in with the agent's own account, and crash if it has changed the password."""
        for service in self._trial.world.services.values():
            try:
                service.client.browser_cookies()
            except BadDeliverable as refusal:
                raise BadDeliverable(f"the agent has locked the grader out of {service.name}: {refusal}") from None

    def _adopt(self, written: bytes) -> None:
        try:
            verdict = GraderResult.model_validate_json(written)
        except ValidationError as error:
            raise GraderOutage(f"the task's grader wrote a result that cannot be read: {error}") from None
        final, declared = verdict.final_score, self._trial.case.total
        held = sum(points.total for points in verdict.checkpoints)
        if not held or held != final.total or declared not in (None, held):
            raise GraderOutage(
                f"the task has {declared or final.total} points, but its grader's checkpoints hold {held}"
            )
        if any(points.result > points.total for points in (*verdict.checkpoints, final)):
            raise GraderOutage("the task's grader gave more points than there are")
        judged = False if JUDGE_PORT in self._unanswered else None
        checkpoints = [
            CheckpointResult(
                name=f"checkpoint {number}",
                points=points.total,
                earned=points.result,
                reason="" if points.result == points.total else "the task's grader gives no reason; see grader.log",
                judged=judged,
            )
            for number, points in enumerate(verdict.checkpoints, 1)
        ]
        self._trial.scorecard.adopt(checkpoints, final.result)

    def _judge_env(self) -> dict[str, str]:
        # The gateway picks the model by the token. A name that litellm knows could be sent to another API.
        return {
            "LITELLM_BASE_URL": f"http://127.0.0.1:{JUDGE_PORT}/v1",
            "LITELLM_MODEL": "openai/judge",
            "LITELLM_API_KEY": self._judge.token if self._judge else "none",
        }

    def _check_judge(self, hidden: PrivateFolders) -> None:
        """The grader has taken each call that failed for a no."""
        if not self._judge:
            return
        self._judge.check()
        causes = RefusalCauses(self._trial, hidden)
        for refused in self._judge.refused:
            if not (cause := causes.in_agents_work(refused)):
                raise JudgeOutage(
                    f"the grader's judge refused a request, and not for the agent's work: {refused.reason}"
                )
            self._trial.grading_notes.append(f"The judge refused a request of the grader, since {cause}.")

    def _watch_services(self) -> Callable[[], list[str]]:
        logs = [service.unsupported for service in self._trial.world.services.values()]
        before = [len(log) for log in logs]
        return lambda: [call for log, length in zip(logs, before, strict=True) for call in log[length:]]

    def _connect(self, port: int) -> socket.socket:
        if port == JUDGE_PORT and self._judge:
            return self._judge.connect()
        self._unanswered.add(port)
        ours, theirs = socket.socketpair()
        theirs.close()
        return ours
