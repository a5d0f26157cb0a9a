from contextlib import ExitStack, closing

import httpx
import pytest

from tac_plugin.services.base import ADMIN, PASSWORD
from tac_plugin.services.owncloud.client import OwnCloud
from tac_plugin.services.owncloud.rules import Limits
from tac_plugin.services.owncloud.service import OwnCloudService


@pytest.fixture
def limits():
    return Limits()


@pytest.fixture
def service(limits):
    return OwnCloudService(limits)


@pytest.fixture
def drive(server):
    with closing(OwnCloud(server.endpoint)) as client:
        yield client


@pytest.fixture
def connect(server):
    """Makes HTTP clients, each with a login or with none."""
    with ExitStack() as stack:
        yield lambda *login: stack.enter_context(
            httpx.Client(base_url=server.url, auth=login or None, trust_env=False, verify=False, timeout=90)
        )


@pytest.fixture
def admin(connect):
    return connect(ADMIN, PASSWORD)


@pytest.fixture
def stranger(connect):
    return connect()
