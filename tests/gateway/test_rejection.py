import pytest
from pydantic import ValidationError

from tac_plugin.errors import ModelRejected
from tac_plugin.schema.models import ModelConfig
from tests.gateway.rig import HELLO, KEYS, running_gateway
from tests.support.model import Answer, fail

REFUSALS = {
    "agent": fail(401, f"Incorrect API key provided: {KEYS['agent']}"),
    "colleagues": fail(404, "The model `scripted` does not exist"),
    "judge": Answer({"error": {"message": "Check your plan.", "code": "insufficient_quota"}}, 429),
}


@pytest.fixture(scope="module")
def refusing():
    with running_gateway({role: {"name": "openai/scripted"} for role in REFUSALS}) as rig:
        yield rig


@pytest.mark.parametrize("role", REFUSALS, ids=["bad key", "bad model name", "spent quota"])
def test_a_rejection_is_raised_at_once_and_nothing_more_is_sent(refusing, role):
    refusing.endpoints[role].respond = lambda request: REFUSALS[role]
    first, second = refusing.open(role), refusing.open(role)
    for action in (lambda: first.complete(HELLO), first.check, lambda: second.complete(HELLO)):
        with pytest.raises(ModelRejected, match=f"the {role} model openai/scripted cannot be used") as raised:
            action()
        assert KEYS[role] not in str(raised.value)
    with pytest.raises(ModelRejected):
        refusing.open(role)
    assert len(refusing.endpoints[role].requests) == 1


@pytest.mark.parametrize(
    "settings",
    [
        {"api_key": KEYS["agent"]},
        {"extra_headers": {"Authorization": f"Bearer {KEYS['agent']}"}},
        {"headers": {"x-api-key": KEYS["agent"]}},
        {"stream": True},
    ],
)
def test_settings_hold_no_key_and_nothing_that_the_gateway_sets(settings):
    with pytest.raises(ValidationError) as raised:
        ModelConfig(name="openai/scripted", settings=settings)
    assert KEYS["agent"] not in str(raised.value)


def test_an_endpoint_holds_no_password_but_may_have_plain_headers():
    with pytest.raises(ValidationError, match="api_key_env"):
        ModelConfig(name="openai/scripted", base_url="http://me:hunter2@localhost/v1")
    settings = {"extra_headers": {"anthropic-beta": "context-1m"}}
    assert ModelConfig(name="openai/scripted", settings=settings).settings == settings
