import json

import openai
import pytest

from tac_plugin.errors import ModelOutage
from tac_plugin.gateway.client import ContextFull
from tests.gateway.rig import HELLO, KEYS
from tests.support.model import Answer, call, fail, say

ECHOES = {
    "text": lambda key: say(f"Your key is {key}"),
    "tool call": lambda key: call("bash", command=f"echo {key}"),
    "finish reason": lambda key: say("ok", finish_reason=key),
    "bad request": lambda key: fail(400, f"Cannot serve {key}"),
    "full context": lambda key: fail(400, f"prompt is too long for {key}"),
    "retried fault": lambda key: fail(500, f"Crashed on {key}", {"X-Echo": key}),
    "long error": lambda key: fail(400, f"{key} " * 500),
    "malformed reply": lambda key: Answer({"choices": key, "usage": {"prompt_tokens": key}}),
}


@pytest.mark.parametrize("role", ["agent", "judge"], ids=["usual variable", "named variable"])
@pytest.mark.parametrize("echo", ECHOES)
def test_a_key_that_the_endpoint_echoes_appears_nowhere(rig, role, echo):
    endpoint, session = rig.endpoints[role], rig.open(role)
    endpoint.respond = lambda request: ECHOES[echo](KEYS[role])
    seen = []
    for action in (
        lambda: session.complete(HELLO),
        lambda: rig.openai(session.token).chat.completions.create(model="any", messages=HELLO),
        lambda: list(rig.openai(session.token).chat.completions.create(model="any", messages=HELLO, stream=True)),
        session.check,
        session.close,
    ):
        try:
            seen.append(repr(action()))
        except (ModelOutage, ContextFull, openai.APIStatusError) as error:
            seen.append(repr(error))
    assert KEYS[role] in endpoint.headers[0]["Authorization"]
    assert len(rig.calls(session)) == 3
    seen += [path.read_text() for path in rig.folder.rglob("*") if path.is_file()]
    assert [text for text in seen if KEYS[role][:14] in text] == []


def test_only_the_key_is_taken_out_of_a_reply(rig, model):
    model.respond = lambda request: call("bash", command=f"echo {KEYS['judge']} > out")
    arguments = rig.open().complete(HELLO).message["tool_calls"][0]["function"]["arguments"]
    assert json.loads(arguments) == {"command": "echo [key removed] > out"}
