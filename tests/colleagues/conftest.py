from contextlib import closing

import pytest

from tac_plugin.colleagues import ColleaguePool, ModelResponder
from tac_plugin.services.rocketchat.client import RocketChat
from tac_plugin.services.rocketchat.service import RocketChatService
from tac_plugin.util.background_server import BackgroundServer
from tests.colleagues.company import MIRA, OTTO, Unsteady
from tests.gateway.rig import running_gateway


@pytest.fixture(scope="package")
def rig():
    with running_gateway({role: {"name": "openai/scripted"} for role in ("colleagues", "judge")}) as rig:
        yield rig


@pytest.fixture
def model(rig):
    yield rig.endpoints["colleagues"]
    rig.reset()


@pytest.fixture
def responder(rig, model):
    return ModelResponder(rig.open("colleagues"))


@pytest.fixture
def service():
    return RocketChatService()


@pytest.fixture
def chat(service):
    """The agent's client, which the faults of `line` do not reach."""
    with BackgroundServer(service.app) as server, closing(RocketChat(server.endpoint)) as client:
        for colleague in (MIRA, OTTO):
            client.add_user(colleague.username, colleague.name)
        yield client
    assert server.crashes == server.unsupported == []


@pytest.fixture
def line(service):
    return Unsteady(service.app)


@pytest.fixture
def start_pool(chat, line):
    pools = []

    def start(responder, colleagues=(MIRA, OTTO), **options):
        pools.append(pool := ColleaguePool(client, colleagues, responder, **options))
        pool.start()
        return pool

    with BackgroundServer(line) as server, closing(RocketChat(server.endpoint)) as client:
        yield start
        for pool in pools:
            pool.stop()
    assert server.crashes == server.unsupported == []


@pytest.fixture
def pool(responder, start_pool):
    return start_pool(responder)
