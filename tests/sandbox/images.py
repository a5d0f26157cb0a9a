"""Small images that the tests make from the base image, so that nothing is pulled."""

import uuid
from contextlib import contextmanager

from tac_plugin.sandbox.engine import docker


@contextmanager
def image_from(base, *instructions):
    name = f"pytest-tac-test:{uuid.uuid4().hex[:12]}"
    dockerfile = "\n".join([f"FROM {base}", *instructions])
    docker("build", "--network=none", "--force-rm", "--no-cache", f"--tag={name}", "-", stdin=dockerfile.encode())
    try:
        yield name
    finally:
        docker("rmi", "--force", name)
