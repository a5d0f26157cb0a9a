"""A client that stops waiting has met an outage if the endpoint hangs, and none if it is only slow."""

import threading
from concurrent.futures import ThreadPoolExecutor

import openai
import pytest

from tac_plugin.errors import ModelOutage
from tests.gateway.rig import HELLO, running_gateway
from tests.support.model import Held, in_order

LATER = [{"role": "user", "content": "And now?"}]


@pytest.fixture(scope="module")
def shared_rig():
    with running_gateway({"agent": {"name": "openai/own"}}) as rig:
        yield rig


@pytest.fixture
def session(rig):
    (session := rig.open()).complete(HELLO)
    return session


def give_up(rig, session):
    with pytest.raises(openai.APITimeoutError):
        rig.openai(session.token, timeout=0.5, max_retries=0).chat.completions.create(model="any", messages=LATER)


def test_a_hang_is_an_outage_whether_the_client_has_left_or_its_time_is_up_unless_it_asked_again(rig, model):
    left, waiting, retried = sessions = [rig.open() for _ in range(3)]
    for session in sessions:
        session.complete(HELLO)
    with ThreadPoolExecutor() as pool, Held() as held:
        model.respond = in_order(held, held, "ok", held)
        give_up(rig, left)
        give_up(rig, retried)
        retried.complete(LATER)
        held.arrived.clear()
        pool.submit(waiting.complete, LATER)
        assert held.arrived.wait(60)
        list(pool.map(lambda session: session.settle(), sessions))
    for session in left, waiting:
        with pytest.raises(ModelOutage, match="silent"):
            session.check()
    retried.check()
    assert retried.status().waited >= 0.4
    assert [session.close().usage.uncounted_calls for session in sessions] == [1, 1, 1]


def test_a_slow_answer_is_no_outage_and_is_counted(rig, model, session):
    with Held() as model.respond:
        give_up(rig, session)
        threading.Timer(1, model.respond.release).start()
        session.settle()
    session.check()
    assert session.close().usage.turns + session.status().usage.uncounted_calls == 2
