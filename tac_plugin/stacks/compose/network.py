"""One worker's internal network, with the tunnel into it and the services on it."""

import uuid
from collections.abc import Mapping
from pathlib import Path

from tac_plugin.sandbox.engine import OWNER_LABEL, Image, docker, owner
from tac_plugin.services.base import ServiceClient
from tac_plugin.stacks.compose.compose_file import ComposeFile, DataFile
from tac_plugin.stacks.compose.deployment import Deployment
from tac_plugin.stacks.compose.project import ComposeProject
from tac_plugin.stacks.compose.removal import remove_labelled
from tac_plugin.stacks.compose.tunnel import Tunnel


class WorkerNetwork:
    """Nothing is made before `open`, so that `close` can follow an `open` that was cut short."""

    def __init__(self, private_folder: Path, timeout: float) -> None:
        self.deployments: dict[str, Deployment] = {}
        self._name = f"pytest-tac-{uuid.uuid4().hex[:12]}"
        self._label = f"pytest-tac.network={self._name}"
        self._private_folder = private_folder
        self._timeout = timeout
        self._tunnel: Tunnel | None = None

    @property
    def is_open(self) -> bool:
        return bool(self._tunnel and not self._tunnel.has_ended)

    def open(self, tunnel_image: Image) -> None:
        labels = (self._label, f"{OWNER_LABEL}={owner()}")
        docker("network", "create", "--internal", *(f"--label={label}" for label in labels), self._name)
        self._tunnel = Tunnel(tunnel_image.id, self._name, labels)

    def deployment(
        self,
        file: ComposeFile,
        client: type[ServiceClient],
        images: Mapping[str, Image],
        inputs: Mapping[DataFile, Path],
    ) -> Deployment:
        assert self._tunnel
        if file.name not in self.deployments:
            # By id, so that a tag which moves during the run changes nothing.
            project = ComposeProject(file, self._name, {role: image.id for role, image in images.items()})
            deployment = Deployment(project, client, self._tunnel, inputs, self._private_folder, self._timeout)
            self.deployments[file.name] = deployment
        return self.deployments[file.name]

    def close(self) -> None:
        if self._tunnel:
            self._tunnel.close()
        for deployment in self.deployments.values():
            deployment.close()
        remove_labelled(self._label)
