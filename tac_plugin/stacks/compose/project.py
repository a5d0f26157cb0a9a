"""One service's containers and volumes, as a Compose project of their own."""

import io
import json
import tarfile
import tempfile
import time
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from tac_plugin.sandbox.engine import PROXY_VARIABLES, docker, owner
from tac_plugin.stacks.compose.command import compose
from tac_plugin.stacks.compose.compose_file import ComposeFile, DataFile
from tac_plugin.stacks.compose.removal import remove_labelled

LOG_LINES = 2000
SHORT_COMMAND_SECONDS = 60


@dataclass(frozen=True)
class ContainerState:
    id: str
    service: str
    status: str
    started: str
    exit_code: int
    health: str
    out_of_memory: bool

    @property
    def is_ready(self) -> bool:
        """It serves, or it was meant to run once and has."""
        return self.health == "healthy" if self.status == "running" else (self.status, self.exit_code) == ("exited", 0)

    def __str__(self) -> str:
        if self.status == "exited":
            return f"{self.service} exited with status {self.exit_code}{', out of memory' * self.out_of_memory}"
        return f"{self.service} is {self.health if self.status == 'running' else self.status}"


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._end = time.monotonic() + seconds

    @property
    def left(self) -> float:
        return max(self._end - time.monotonic(), 0)


class ComposeProject:
    def __init__(self, file: ComposeFile, network: str, images: Mapping[str, str]) -> None:
        self.file = file
        self.name = f"{network}-{file.name}"
        self._label = f"com.docker.compose.project={self.name}"
        self._variables = {"TAC_NETWORK": network, "TAC_OWNER": owner()}
        self._variables |= {f"TAC_IMAGE_{role.upper()}": image for role, image in images.items()}

    def up(self, inputs: Mapping[DataFile, Path], deadline: Deadline) -> None:
        self._compose("create", "--pull=never", timeout=deadline.left)
        for wanted, source in inputs.items():
            self._copy_in(wanted, source, deadline)
        self._compose("up", "--detach", "--no-recreate", "--pull=never", timeout=deadline.left)

    def down(self, timeout: float) -> None:
        """The data is thrown away, so no server is given time to save it."""
        self._compose("down", "--volumes", "--timeout=0", timeout=timeout)

    def remove(self) -> None:
        """Unlike `down`, this waits for no container before the next, which suits a run that is being ended."""
        remove_labelled(self._label)

    def run(self, command: list[str], deadline: Deadline) -> None:
        """In the front server's container."""
        self._compose("exec", "-T", self.file.name, *command, timeout=deadline.left)

    def log(self) -> str:
        return self._compose("logs", "--no-color", "--timestamps", f"--tail={LOG_LINES}", timeout=SHORT_COMMAND_SECONDS)

    def containers(self) -> dict[str, ContainerState]:
        """By id."""
        ids = docker("ps", "--all", "--quiet", f"--filter=label={self._label}").split()
        return {
            each["Id"]: ContainerState(
                each["Id"],
                each["Config"]["Labels"]["com.docker.compose.service"],
                each["State"]["Status"],
                each["State"]["StartedAt"],
                each["State"]["ExitCode"],
                (each["State"].get("Health") or {}).get("Status", "healthy"),
                each["State"]["OOMKilled"],
            )
            for each in (json.loads(docker("container", "inspect", *ids)) if ids else ())
        }

    def _copy_in(self, wanted: DataFile, source: Path, deadline: Deadline) -> None:
        (target,) = (each.id for each in self.containers().values() if each.service == wanted.service)
        # A plain copy would keep a mode that the server's user cannot read, and would make no folders.
        entry = tarfile.TarInfo(wanted.path.lstrip("/"))
        entry.size = source.stat().st_size
        packed = io.BytesIO()
        with source.open("rb") as content, tarfile.open(fileobj=packed, mode="w") as archive:
            archive.addfile(entry, content)
        docker("cp", "-", f"{target}:/", stdin=packed.getvalue(), timeout=deadline.left)

    def _compose(self, *words: str, timeout: float) -> str:
        # No proxy can be reached from the internal network, so a health check that asked one would never pass.
        direct = {"environment": dict.fromkeys(PROXY_VARIABLES, "")}
        with tempfile.NamedTemporaryFile("w", suffix=".json") as override:
            json.dump({"services": dict.fromkeys(self.file.services, direct)}, override)
            override.flush()
            files = (self.file.path, Path(override.name))
            return compose(files, self.name, self._variables, *words, timeout=timeout)
