"""The parts that one case runs among: its services, its sandbox, its colleagues and its model sessions."""

import hashlib
import json
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tac_plugin.colleagues.colleague import Colleague
from tac_plugin.colleagues.pool import ColleaguePool
from tac_plugin.colleagues.responders import ModelResponder, ScriptedResponder
from tac_plugin.colleagues.traffic import ChatTraffic
from tac_plugin.errors import JudgeOutage
from tac_plugin.gateway.client import ModelSession, SessionStatus
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.schema.records import Case, Change
from tac_plugin.schema.usage import Role, Usage
from tac_plugin.services.base import ServiceClient
from tac_plugin.services.changes import changes_between
from tac_plugin.services.rocketchat.client import RocketChat
from tac_plugin.stacks.base import Stack
from tac_plugin.stacks.service import Service
from tac_plugin.trial.runtime import Runtime
from tac_plugin.trial.unsaved_state.tracking import StateTracker
from tac_plugin.util.clock import Alarm

JUDGE_TRIES = 3
LONGEST_PAUSE = 60

Answer = TypeVar("Answer")


class World:
    """Each part is made when first asked for, and all end with `close`."""

    def __init__(self, runtime: Runtime, case: Case, folder: Path, alarm: Alarm) -> None:
        self._runtime = runtime
        self._case = case
        self.alarm = alarm
        self._folder = folder
        self._closers: list[Callable[[], object]] = []
        self._sandbox: Sandbox | None = None
        self._sessions: dict[Role, ModelSession] = {}
        self._further_sessions: list[tuple[Role, ModelSession]] = []
        self._office: ColleaguePool | None = None
        self._chat_traffic = ChatTraffic()
        self._inputs: dict[str, str] = {}
        self._arranged: dict[str, dict[str, str]] = {}
        self.spec = SandboxSpec(
            system=runtime.settings.image,
            network=runtime.settings.network or runtime.suites[case.suite].network,
            limits=runtime.settings.limits,
        )
        """What the sandbox will be made from. A fixture may replace it until then."""
        self.services: dict[str, Service] = {}
        """A fixture may wrap one, until the sandbox is made."""
        self.images: dict[str, str] = {}
        self.colleagues: list[Colleague] = []
        self.may_change = list(case.may_change)
        self.tracker = StateTracker()

    def on_close(self, closer: Callable[[], object]) -> None:
        self._closers.append(closer)

    def start_service(self, name: str, stack: Stack | None = None) -> ServiceClient:
        """From the run's stack, unless another is given."""
        with self.alarm.paused():
            service = self.services[name] = self._open(name, stack)
        self.on_close(service.close)
        self.images |= service.images
        if self._sandbox:
            _forward(service, self._sandbox, self._chat_traffic)
        return service.client

    @property
    def sandbox(self) -> Sandbox:
        if not self._sandbox:
            with self.alarm.paused():
                spec = self._equipped()
            self._sandbox = self._runtime.sandboxes.start(spec)
            self.on_close(self._sandbox.close)
            self._sandbox.on_request = self.tracker.hear_sandbox
            self.images |= self._sandbox.images
            for service in self.services.values():
                _forward(service, self._sandbox, self._chat_traffic)
        return self._sandbox

    @property
    def caps(self) -> dict[str, float | None]:
        return dict(self._sandbox.caps) if self._sandbox else {}

    @property
    def out_of_memory_kills(self) -> int:
        return self._sandbox.out_of_memory_kills if self._sandbox else 0

    def put(self, path: str, content: bytes | str) -> None:
        """Give the agent a file, as one of the case's inputs."""
        data = content.encode() if isinstance(content, str) else content
        self.sandbox.put(path, data)
        self._inputs[self.sandbox.absolute(path)] = hashlib.sha256(data).hexdigest()

    def model(self, role: Role) -> ModelSession | None:
        """The case's session for `role`, if the run has a model for it."""
        settings = self._runtime.settings
        if role not in self._sessions and role in settings.gateway.models:
            limits = settings.model_dump(include={"max_turns", "token_limit", "cost_limit"}) if role == "agent" else {}
            log = self._folder / "calls" / f"{role}.jsonl"
            self._sessions[role] = self._runtime.gateway.open(role, log, **limits)
            if role == "judge":
                self._sessions[role].follow(self._folder / "judge")  # keeps the pictures that it is shown
        return self._sessions.get(role)

    def further_model(self, role: Role, log: Path, max_turns: int | None = None) -> ModelSession:
        """One more session, whose usage counts with the case's. Its faults are the caller's to check."""
        self._further_sessions.append((role, session := self._runtime.gateway.open(role, log, max_turns=max_turns)))
        return session

    def ask_judge(self, ask: Callable[[ModelSession], Answer], pause: Callable[[float], object]) -> Answer:
        """Repeats one question after a `JudgeOutage`. The grader around it runs once, so it may change the world."""
        config, tries = self._runtime.settings.gateway, 0
        while True:
            session, tries = self.model("judge"), tries + 1
            assert session, "the run has no judge"
            try:
                return ask(session)
            except JudgeOutage:
                self.retire_judge()
                if tries == JUDGE_TRIES:
                    raise
            pause(min(config.backoff * 2**config.retries, LONGEST_PAUSE))  # where the gateway's waits left off

    def retire_judge(self) -> None:
        """Its usage still counts, and its faults do not. The next question opens a new session."""
        if session := self._sessions.pop("judge", None):
            self._further_sessions.append(("judge", session))
            session.close()

    def seat_colleagues(self) -> None:
        if self.colleagues and not self._office:
            chat, session = self.services["rocketchat"].client, self.model("colleagues")
            assert isinstance(chat, RocketChat)
            voice = ModelResponder(session) if session else ScriptedResponder()
            log, calls = self._folder / "colleagues.jsonl", self._folder / "calls"
            self._office = ColleaguePool(chat, self.colleagues, voice, log=log, traffic=self._chat_traffic, calls=calls)
            self.on_close(self._office.stop)
            self._office.start()

    def held_up(self) -> float:
        """Seconds that the agent has lost to queues and retries."""
        session = self._sessions.get("agent")
        return (session.status().waited if session else 0) + (self._office.waited if self._office else 0)

    def usage(self) -> dict[Role, Usage]:
        """So far. Any thread may ask."""
        totals: dict[Role, Usage] = {}
        for role, session in [*self._sessions.items(), *self._further_sessions]:
            totals[role] = totals.get(role, Usage()) + session.status().usage
        return totals

    def finish_arranging(self) -> str:
        """Returns a digest of all that was arranged, free of clocks and random ids."""
        services = self._arranged = {name: service.contents() for name, service in self.services.items()}
        briefs = {colleague.username: colleague.brief for colleague in self.colleagues}
        return hashlib.sha256(json.dumps([self._inputs, services, briefs], sort_keys=True).encode()).hexdigest()

    def changes(self) -> list[Change] | None:
        """None unless the agent has begun, among services whose state can be known."""
        if not any(self._arranged.values()):
            return None
        return [
            change
            for name, before in self._arranged.items()
            for change in changes_between(name, before, self.services[name].contents())
        ]

    def save_services(self) -> None:
        for service in self.services.values():
            service.save(self._folder, self._runtime.place.folder / "blobs")

    def check_while_working(self) -> None:
        """Raise an outage that nothing can undo any more."""
        for service in self.services.values():
            service.check_crashes()
        if self._office:
            self._office.check()

    def check(self) -> None:
        """Let the colleagues finish, then raise any outage that the case has met."""
        if self._office:
            self._office.settle()
        for service in self.services.values():
            service.check()
        for role, session in list(self._sessions.items()):
            if role != "colleagues":  # the office knows which of its faults were made good
                session.check()
        if self._sandbox:
            self._sandbox.check()

    def close_sessions(self) -> dict[Role, SessionStatus]:
        if self._office:
            self._office.stop()
        statuses: dict[Role, SessionStatus] = {}
        for role, session in [*self._sessions.items(), *self._further_sessions]:
            status, before = session.close(), statuses.get(role, SessionStatus())
            totals = {"usage": before.usage + status.usage, "settings": status.settings or before.settings}
            statuses[role] = status.model_copy(update=totals)
        return statuses

    def close(self) -> None:
        """Warns in place of raising: the case has its result, and pytest would count a second one."""
        self.close_sessions()
        while self._closers:
            try:
                self._closers.pop()()
            except Exception as error:
                warnings.warn(f"cleaning up after a case failed: {error!r}", stacklevel=1)

    def _open(self, name: str, stack: Stack | None) -> Service:
        return (stack or self._runtime.stack).open(self._case, name, self._folder)

    def _equipped(self) -> SandboxSpec:
        return self._runtime.agent.equip(self._runtime, self.spec)


def _forward(service: Service, sandbox: Sandbox, traffic: ChatTraffic) -> None:
    for port, endpoint in service.ports.items():
        sandbox.forward(port, traffic.watching(endpoint.connect) if port == RocketChat.port else endpoint.connect)
