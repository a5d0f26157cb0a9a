"""One service on a worker's network, made anew for each case and proven to be new."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path

from pytest_docker.plugin import Services

from tac_plugin.errors import BadDeliverable, EngineOutage, Outage, ServiceOutage
from tac_plugin.services.base import ServiceClient
from tac_plugin.services.container import CONTROL_PORT
from tac_plugin.stacks import readiness
from tac_plugin.stacks.compose.compose_file import DataFile
from tac_plugin.stacks.compose.project import ComposeProject, ContainerState, Deadline
from tac_plugin.stacks.compose.tunnel import Tunnel
from tac_plugin.util.endpoint import Endpoint
from tac_plugin.util.files import write_atomically
from tac_plugin.util.private_folder import socket_path

POLL_SECONDS = 0.25
MAX_FAILED_STARTS = 3  # or each case of a long run would wait out the deadline


class Deployment:
    def __init__(
        self,
        project: ComposeProject,
        client: type[ServiceClient],
        tunnel: Tunnel,
        inputs: Mapping[DataFile, Path],
        private_folder: Path,
        timeout: float,
    ) -> None:
        self.name = project.file.name
        self.tunnel = tunnel
        self._project = project
        self._client = client
        self._inputs = inputs
        self._private_folder = private_folder
        self._timeout = timeout
        self._sockets = ExitStack()
        self.ports = {port: self._endpoint_for(target) for port, target in project.file.ports.items()}
        self._exists = False
        self._as_started: dict[str, ContainerState] = {}
        self._earlier_ids: set[str] = set()
        self._waiting_for = ""
        self._failures: list[str] = []

    @cached_property
    def control(self) -> Endpoint:
        """Only the embedded services' image listens here."""
        return self._endpoint_for(f"{self.name}:{CONTROL_PORT}")

    def new_client(self) -> ServiceClient:
        """The first port in the Compose file is the front server's."""
        return self._client(next(iter(self.ports.values())))

    def start(self, case_folder: Path) -> list[str]:
        """Returns notes for the case's result."""
        if len(self._failures) >= MAX_FAILED_STARTS:
            raise ServiceOutage(
                f"{self._failures[-1]}. After {MAX_FAILED_STARTS} such starts in a row, no more are tried"
            )
        self.stop()
        deadline = Deadline(self._timeout)
        self._exists, self._waiting_for = True, "`docker compose up` had not ended"
        try:
            self._project.up(self._inputs, deadline)
            with closing(self.new_client()) as client:
                notes = self._await_login(client, deadline)
                self._prove_new(client)
        except (TimeoutError, Outage) as fault:
            why = f"was not healthy within {self._timeout:g} s: {self._waiting_for}"
            why = why if isinstance(fault, TimeoutError) else f"did not start: {fault}"
            message = f"{self.name} {why}{self._describe_unready()}{self.save_log(case_folder)}"
            self._as_started = {}
            with suppress(Outage):  # tried again before the next case, and when the run ends
                self.stop()
            self._failures.append(message)
            raise ServiceOutage(message) from None
        self._failures.clear()
        return notes

    def stop(self) -> None:
        if not self._exists:
            return
        if self._as_started:
            self._earlier_ids |= self._as_started.keys()
            self._as_started = {}
            # A case may have broken the service so that it takes no marker. The new ids are then the only proof.
            with suppress(Outage, BadDeliverable), closing(self.new_client()) as client:
                readiness.plant_marker(client)
        try:
            self._project.down(self._timeout)
        except TimeoutError:
            raise EngineOutage(f"{self.name}'s containers were not removed within {self._timeout:g} s") from None
        self._exists = False

    def check_containers(self) -> None:
        now = self._project.containers()
        for before in self._as_started.values():
            if not (after := now.get(before.id)):
                raise ServiceOutage(f"{self.name} failed: the container of {before.service} was removed")
            if after.started != before.started:
                raise ServiceOutage(f"{self.name} failed: {before.service} restarted during the case")
            if after.status != before.status or not after.is_ready:
                raise ServiceOutage(f"{self.name} failed: {after}")

    def save_log(self, case_folder: Path) -> str:
        """Returns the words that end a message about the fault."""
        path = case_folder / "services" / f"{self.name}.log"
        try:
            write_atomically(path, self._project.log())
        except (TimeoutError, EngineOutage):
            return ". The engine did not give its log"
        return f". Its log is in {path}"

    def close(self) -> None:
        self._sockets.close()
        if self._exists:
            self._project.remove()

    def _endpoint_for(self, target: str) -> Endpoint:
        return self._sockets.enter_context(self.tunnel.socket_to(target, socket_path(self._private_folder)))

    def _await_login(self, client: ServiceClient, deadline: Deadline) -> list[str]:
        def verify() -> None:
            self.tunnel.check()
            client.http.timeout = min(max(deadline.left, 1), 60)
            self._as_started = self._project.containers()
            if not all(each.is_ready for each in self._as_started.values()):
                raise ServiceOutage("not all of its containers were ready")
            readiness.verify_login(client, has_data=not self._project.file.starts_empty)

        try:
            self._await(verify, deadline)
        except readiness.LoginRefused as refusal:
            if not (command := readiness.repair_command(self.name)):
                raise ServiceOutage(f"{refusal}, and no repair is known for that") from None
            self._waiting_for = "the repair of its login had not ended"
            self._project.run(command, deadline)
            try:
                self._await(verify, deadline)
            except readiness.LoginRefused as again:
                raise ServiceOutage(f"{again}, also after a repair") from None
            return [f"{self.name}'s login was refused, and was repaired before the case began ({refusal})"]
        return []

    def _await(self, verify: Callable[[], None], deadline: Deadline) -> None:
        def answers() -> bool:
            if not deadline.left:
                raise TimeoutError
            try:
                verify()
            except readiness.LoginRefused:
                raise
            except ServiceOutage as not_yet:
                if any(each.status == "exited" and each.exit_code for each in self._as_started.values()):
                    raise ServiceOutage("one of its containers failed") from None
                self._waiting_for = str(not_yet)
                return False
            return True

        # Its own timeout is a bare `Exception`, which could not be told from a fault.
        Services(self._project).wait_until_responsive(answers, timeout=float("inf"), pause=POLL_SECONDS)

    def _prove_new(self, client: ServiceClient) -> None:
        if self._earlier_ids & self._as_started.keys():
            raise ServiceOutage("the reset left a container of an earlier case")
        if readiness.has_marker(client):
            raise ServiceOutage("the marker planted before the reset is still there, so an earlier case's data is too")

    def _describe_unready(self) -> str:
        with suppress(EngineOutage):
            if found := sorted(str(each) for each in self._project.containers().values() if not each.is_ready):
                return f" ({'; '.join(found)})"
        return ""
