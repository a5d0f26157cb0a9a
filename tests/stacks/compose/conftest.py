import os
import uuid

import pytest

from tac_plugin.sandbox.engine import OWNER_LABEL, docker
from tac_plugin.stacks.compose.packaging import embedded_image
from tac_plugin.stacks.compose.removal import owners, remove_labelled


class Host:
    """Runs that get `env` believe that they are on a host of this name, so all that they own can be told apart."""

    def __init__(self, folder):
        self.name = f"test-{uuid.uuid4().hex[:12]}"
        folder.mkdir()
        (folder / "sitecustomize.py").write_text(f"import socket\nsocket.gethostname = lambda: {self.name!r}\n")
        self.env = {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}

    def owners(self):
        """Those that have a container, a network or a volume."""
        return {owner for owner in owners() if owner.startswith(self.name)}

    def listed(self, *command):
        filters = [f"--filter=label={OWNER_LABEL}={owner}" for owner in self.owners()]
        return [line for each in filters for line in docker(*command, each).splitlines()]

    def containers(self, service):
        return self.listed("ps", "--quiet", f"--filter=label=com.docker.compose.service={service}")


@pytest.fixture
def host(engine, tmp_path):
    yield (host := Host(tmp_path / "host"))
    for owner in host.owners():
        remove_labelled(f"{OWNER_LABEL}={owner}")


@pytest.fixture(scope="session")
def image(engine, sandboxes):
    return embedded_image(print)
