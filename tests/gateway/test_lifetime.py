import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tac_plugin.errors import ModelOutage, ModelRejected, Refusal
from tac_plugin.gateway.client import Gateway
from tac_plugin.schema.models import GatewayConfig, ModelConfig
from tests.gateway.rig import HELLO, RETRIES, running_gateway, watched_environment
from tests.support.model import Held, ScriptedModel
from tests.support.processes import running, wait_until

WORKER = """
import sys
from pathlib import Path
from tac_plugin.gateway.client import Gateway
from tac_plugin.schema.models import GatewayConfig

folder, owner, config = sys.argv[1:]
gateway = Gateway(Path(folder), int(owner), GatewayConfig.model_validate_json(config))
print(gateway.open("agent", Path(folder, "calls.jsonl")).complete([{"role": "user", "content": "Hi"}]).text)
assert "litellm" not in sys.modules
"""


@pytest.fixture
def folder():
    with tempfile.TemporaryDirectory(prefix="tac-") as name:
        yield Path(name)


@pytest.fixture
def owner():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as process:
        yield process
        process.kill()


def gateways(folder):
    return running(f"tac_plugin.gateway\0{folder}\0")


def config_for(model):
    return GatewayConfig(models={"agent": ModelConfig(name="openai/scripted", base_url=model.url)})


def test_workers_share_one_offline_process_that_outlives_them_but_not_a_killed_owner(folder, owner):
    with ScriptedModel(lambda request: "ok") as model, ScriptedModel(None) as price_table:
        env = os.environ | model.env | watched_environment(folder) | {"LITELLM_MODEL_COST_MAP_URL": price_table.url}
        command = [sys.executable, "-c", WORKER, folder, str(owner.pid), config_for(model).model_dump_json()]
        workers = [subprocess.Popen(command, env=env, stdout=subprocess.PIPE, text=True) for _ in range(4)]
        assert [(worker.communicate(timeout=180)[0], worker.returncode) for worker in workers] == [("ok\n", 0)] * 4
    assert len(gateways(folder)) == 1
    assert set((folder / "addresses").read_text().split()) == {model.address}

    owner.kill()
    wait_until(lambda: not gateways(folder))


def test_a_gateway_whose_owner_is_gone_ends_and_its_callers_get_an_outage(folder, owner):
    owner.kill()
    owner.wait()
    with ScriptedModel(None) as model, pytest.raises(ModelOutage, match="does not answer"):
        Gateway(folder, owner.pid, config_for(model)).open("agent", folder / "calls.jsonl")
    wait_until(lambda: not gateways(folder))


def test_nothing_starts_until_a_model_is_needed(folder):
    gateway = Gateway(folder, os.getpid(), GatewayConfig(models={}))
    with pytest.raises(Refusal, match="--tac-grader-model"):
        gateway.open("judge", folder / "calls.jsonl")
    gateway.stop()
    assert list(folder.iterdir()) == []


def test_stop_ends_the_process_for_good():
    with running_gateway({"agent": {"name": "openai/scripted"}}) as rig:
        wait_until(lambda: gateways(rig.folder))
        rig.gateway.stop()
        with pytest.raises(ModelOutage):
            rig.open()
        assert gateways(rig.folder) == []


@pytest.mark.slow
def test_a_killed_gateway_is_an_outage_and_what_was_spent_still_counts():
    with running_gateway({"agent": {"name": "openai/scripted"}}) as rig:
        session = rig.open()
        session.complete(HELLO)
        os.kill(int(rig.files.pid.read_text()), signal.SIGKILL)
        with pytest.raises(ModelOutage, match="does not answer"):
            session.complete(HELLO)
        usage = session.close().usage
        assert (usage.turns, usage.prompt_tokens) == (1, 100)
        with pytest.raises(ModelOutage):
            session.check()


@pytest.fixture(scope="module")
def misconfigured():
    models = {
        "agent": {"name": "openai/scripted"},
        "colleagues": {"name": "no-such-provider/scripted"},
        "judge": {"name": "openai/scripted", "api_key_env": "A_VARIABLE_THAT_IS_NOT_SET"},
    }
    with running_gateway(models, timeout=0.3) as rig:
        yield rig


@pytest.mark.parametrize(("role", "remedy"), [("colleagues", "provider/model"), ("judge", "api_key_env")])
@pytest.mark.slow
def test_a_role_that_cannot_work_is_rejected_before_any_call(misconfigured, role, remedy):
    with pytest.raises(ModelRejected, match=remedy):
        misconfigured.open(role)
    assert misconfigured.endpoints[role].requests == []


@pytest.mark.slow
def test_a_model_that_never_answers_is_an_outage(misconfigured):
    session = misconfigured.open()
    with Held() as misconfigured.endpoints["agent"].respond, pytest.raises(ModelOutage, match="no answer within"):
        session.complete(HELLO)
    assert len(misconfigured.calls(session)[0]["failed_attempts"]) == RETRIES + 1
