import json

import openai
import pydantic
import pytest

from tests.gateway.rig import HELLO
from tests.gateway.speakers import SCHEMA
from tests.support.model import calls, fail, in_order


@pytest.fixture
def session(rig):
    return rig.open()


@pytest.fixture
def responses(rig, session):
    return rig.openai(session.token, _strict_response_validation=True).responses


@pytest.mark.parametrize("stream", [False, True])
def test_custom_and_namespaced_tools_are_called_in_their_own_form(responses, model, stream):
    grammar = {"type": "grammar", "syntax": "lark", "definition": 'start: "PATCH"'}
    member = {"type": "function", "name": "spawn", "parameters": SCHEMA}
    tools = [
        {"type": "custom", "name": "patch", "format": grammar},
        {"type": "namespace", "name": "team", "description": "", "tools": [member]},
    ]
    answer = calls(("patch", {"input": 'PATCH "a"\n'}), ("team__spawn", {"command": "x"}))
    model.respond = in_order(answer, "done")
    reply = responses.create(model="any", input="Go.", tools=tools, stream=stream)
    patch, spawn = (list(reply)[-1].response if stream else reply).output
    assert (patch.type, patch.name, patch.input) == ("custom_tool_call", "patch", 'PATCH "a"\n')
    assert (spawn.type, spawn.namespace, spawn.name) == ("function_call", "team", "spawn")
    assert 'start: "PATCH"' in model.requests[0]["tools"][0]["function"]["description"]

    results = [{"type": f"{call.type}_output", "call_id": call.call_id, "output": "ok"} for call in (patch, spawn)]
    responses.create(model="any", input=[*HELLO, patch, spawn, *results], tools=tools)
    assert model.requests[1]["messages"][1]["tool_calls"] == answer.body["choices"][0]["message"]["tool_calls"]


def test_tools_that_the_client_finds_by_search_are_offered(responses, model):
    tools = [{"type": "tool_search", "execution": "client", "parameters": SCHEMA}]
    long_name = "n" * 70
    model.respond = in_order(
        calls(("tool_search", {"command": "mail"})),
        lambda request: calls((request["tools"][1]["function"]["name"], {})),
    )
    (search,) = responses.create(model="any", input="Go.", tools=tools).output
    assert (search.type, search.arguments) == ("tool_search_call", {"command": "mail"})
    found = {
        "type": "tool_search_output",
        "call_id": search.call_id,
        "tools": [{"type": "function", "name": long_name}],
    }
    assert responses.create(model="any", input=[*HELLO, search, found], tools=tools).output[0].name == long_name
    assert len(model.requests[1]["tools"][1]["function"]["name"]) == 64


def test_structured_output_and_developer_messages(responses, model):
    class Count(pydantic.BaseModel):
        files: int

    model.respond = in_order('{"files": 3}')
    history = [{"role": "developer", "content": "B"}, *HELLO, {"role": "developer", "content": "C"}]
    assert responses.parse(model="any", instructions="A", input=history, text_format=Count).output_parsed.files == 3
    (sent,) = model.requests
    assert sent["response_format"]["json_schema"]["schema"]["required"] == ["files"]
    assert sent["messages"] == [{"role": "system", "content": "A\n\nB"}, *HELLO, {"role": "user", "content": "C"}]


@pytest.mark.parametrize(
    ("fields", "named"),
    [
        ({"previous_response_id": "resp_1"}, "previous_response_id"),
        ({"tools": [{"type": "web_search"}]}, "web_search"),
        ({"input": [{"type": "item_reference", "id": "msg_1"}]}, "item_reference"),
        ({"input": [{"role": "user", "content": [{"type": "input_image", "file_id": "f"}]}]}, "data URL"),
        ({"input": [{"type": "function_call_output", "output": "x"}]}, "call_id"),
        ({"input": [7]}, "malformed"),
        ({"tools": [{"type": "local_shell"}]}, "local_shell"),
    ],
)
def test_what_cannot_be_carried_is_refused_by_name(responses, session, model, fields, named):
    with pytest.raises(openai.BadRequestError, match=named):
        responses.create(**{"model": "any", "input": "Go.", **fields})
    assert named in session.status().refused
    assert model.requests == []


def test_an_image_address_is_never_fetched(responses, model):
    content = [{"type": "input_image", "image_url": f"{model.url}/cat.png"}]
    with pytest.raises(openai.BadRequestError, match="image_url"):
        responses.create(model="any", input=[{"role": "user", "content": content}])
    assert model.requests == []


def test_a_full_context_ends_a_stream_as_a_failed_response(rig, session, model):
    model.respond = in_order(fail(400, "prompt is too long"))
    with rig.gateway.endpoint.http() as http:
        body, headers = {"input": "Go.", "stream": True}, {"Authorization": f"Bearer {session.token}"}
        last = json.loads(http.post("/v1/responses", json=body, headers=headers).text.rpartition("data: ")[2])
    assert (last["type"], last["response"]["error"]["code"]) == ("response.failed", "context_length_exceeded")
