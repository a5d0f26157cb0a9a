"""A stack that upstream's script started, which cases take turns to use."""

import shlex
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

import httpx
from filelock import Timeout

from tac_plugin.errors import Refusal
from tac_plugin.schema.records import Case
from tac_plugin.schema.settings import Settings
from tac_plugin.stacks.base import Service, Stack
from tac_plugin.stacks.readiness import LoginRefused, client_for, repair_command
from tac_plugin.stacks.upstream_address import USUAL_PORTS, UpstreamAddress
from tac_plugin.stacks.upstream_reset import UpstreamReset
from tac_plugin.util.cache import cache_lock
from tac_plugin.util.endpoint import Endpoint
from tac_plugin.util.files import write_atomically

SIDE_DOORS = {"owncloud": "collabora", "gitlab": "gitlab_ssh"}
ANSWER_SECONDS = 30


class SharedService(Service):
    def __init__(self, name: str, address: UpstreamAddress, give_back: Callable[[], None]) -> None:
        self.name = name
        self.client = client_for(name, address.endpoint(name))
        self._address = address
        self._give_back = give_back

    @property
    def ports(self) -> Mapping[int, Endpoint]:
        names = filter(None, (self.name, SIDE_DOORS.get(self.name)))
        return {USUAL_PORTS[name]: self._address.endpoint(name) for name in names}

    def close(self) -> None:
        self.client.close()
        self._give_back()


class ExistingStack(Stack):
    def __init__(self, settings: Settings, private_folder: Path, progress: Callable[[str], None]) -> None:
        super().__init__(settings, private_folder, progress)
        self._locks = ExitStack()
        self._in_use = 0

    @cached_property
    def _address(self) -> UpstreamAddress:
        return UpstreamAddress.find(self.settings.services)

    def prepare(self, plan: Sequence[Case]) -> None:
        self._require_answer(next((name for case in plan for name in case.services), "owncloud"))
        if suites := sorted({case.suite for case in plan} & {"company", "custom"}):
            raise Refusal(
                f"The stack at {self.settings.services} holds TheAgentCompany's data, and {' and '.join(suites)} cases "
                "need another company's. Run them with --tac-services embedded, or choose --tac-suite official."
            )

    def open(self, case: Case, name: str, case_folder: Path) -> Service:
        with ExitStack() as undo:
            service = SharedService(name, self._address, self._give_back)
            self._in_use += 1
            undo.enter_context(closing(service))
            if self._in_use == 1:
                self._take_turn(case.services)
            self._reset(name)
            undo.pop_all()
        return service

    def close(self) -> None:
        self._locks.close()

    def _require_answer(self, name: str) -> None:
        """Any verdict on the service will do, since a reset may mend it."""
        given = self.settings.services
        try:
            with self._address.controller.http(timeout=ANSWER_SECONDS) as http:
                response = http.get(f"/api/healthcheck/{name}")
            if response.status_code != httpx.codes.NOT_FOUND:
                return
            fault = "the server there has no health check"
        except (OSError, httpx.TransportError) as error:
            fault = str(error)
        meant = get_close_matches(given.lower(), ("embedded", "compose"), n=1)
        remedy = "Start it with upstream's setup script, or give HOST:PORT if its controller is not on port 2999."
        raise Refusal(
            f"--tac-services {given} was taken as a stack's host, and no stack answers there ({fault}). "
            + (f"Did you mean --tac-services {meant[0]}?" if meant else remedy)
        )

    def _take_turn(self, names: Sequence[str]) -> None:
        """All of them before the first is used, and in one order, so that no two cases wait for each other."""
        for name in sorted(names):
            lock = cache_lock(f"stack-{self._address.identity(name)}")
            try:
                self._locks.enter_context(lock.acquire(blocking=False))
            except Timeout:
                self.progress(f"Waiting for {name}, which another case is using")
                self._locks.enter_context(lock)

    def _give_back(self) -> None:
        self._in_use -= 1
        if not self._in_use:
            self._locks.close()

    def _reset(self, name: str) -> None:
        """A login that a reset does not mend is refused to every later case too, so they are spared the wait."""
        refused = self.private_folder / f"{name}-login-refused"
        if refused.exists():
            raise LoginRefused(refused.read_text())
        try:
            with closing(client_for(name, self._address.endpoint(name))) as client:
                UpstreamReset(self._address.controller, client, self.settings.service_timeout).run()
        except LoginRefused as refusal:
            write_atomically(refused, message := f"{refusal}{_repair_advice(name)}")
            raise LoginRefused(message) from None


def _repair_advice(name: str) -> str:
    if not (command := repair_command(name)):
        return ""
    return (
        "\nThe token in the image has probably expired. This renews it, in the container:\n"
        f"  {shlex.join(command)}\n"
        "A reset undoes that, so set the command as GITLAB_POST_RECONFIGURE_SCRIPT in the stack's Compose file "
        "(see docs/reference/vendor-stacks.md), or use --tac-services compose, which renews the token itself."
    )
