import json

import openai
import pytest

from tac_plugin.errors import ModelOutage
from tests.gateway.rig import HELLO, RETRIES, STREAMED, TOOLS
from tests.support.model import calls, fail, in_order
from tests.support.processes import wait_until


def ask(client, **options):
    return client.chat.completions.create(**{"model": "any", "messages": HELLO, **options})


def test_the_openai_client_gets_text_usage_and_the_models_name(rig, model):
    model.respond = in_order("Grüße 👋")
    client = rig.openai(rig.open().token)
    completion = ask(client)
    assert (completion.choices[0].message.content, completion.choices[0].finish_reason) == ("Grüße 👋", "stop")
    assert completion.usage.total_tokens == 110
    assert [each.id for each in client.models.list()] == ["openai/gpt-4o-mini"]


def test_the_openai_client_can_send_a_tool_call_back(rig, model):
    model.respond = in_order(calls(("bash", {"command": "ls"})), "done")
    client = rig.openai(rig.open().token)
    message = ask(client, tools=TOOLS).choices[0].message
    result = {"role": "tool", "tool_call_id": message.tool_calls[0].id, "content": "a.txt"}
    assert ask(client, tools=TOOLS, messages=[*HELLO, message, result]).choices[0].message.content == "done"
    _, asked, answered = model.requests[1]["messages"]
    assert asked["tool_calls"][0]["function"] == {"name": "bash", "arguments": '{"command": "ls"}'}
    assert answered == result


def test_the_openai_client_streams_text_and_usage(rig, model):
    model.respond = in_order(fail(500), "one\n\ndata: two")
    session = rig.open()
    chunks = list(ask(rig.openai(session.token), stream=True, stream_options={"include_usage": True}))
    assert "".join(choice.delta.content or "" for chunk in chunks for choice in chunk.choices) == "one\n\ndata: two"
    assert chunks[-1].usage.prompt_tokens == session.status().usage.prompt_tokens == 100


def test_the_openai_client_streams_several_tool_calls(rig, model):
    model.respond = in_order(calls(("bash", {"command": "ls"}), ("bash", {"command": "pwd"})))
    with rig.openai(rig.open().token).chat.completions.stream(model="any", messages=HELLO, tools=TOOLS) as stream:
        choice = stream.get_final_completion().choices[0]
    assert choice.finish_reason == "tool_calls"
    assert [json.loads(each.function.arguments)["command"] for each in choice.message.tool_calls] == ["ls", "pwd"]


def test_a_token_is_good_for_its_own_case_and_role_only(rig, model):
    mine, other_case, judge = rig.open(), rig.open(), rig.open("judge")
    ask(rig.openai(mine.token), model=judge.model)
    assert [request["model"] for request in model.requests] == ["gpt-4o-mini"]
    assert rig.endpoints["judge"].requests == []
    assert [each.status().usage.turns for each in (mine, other_case, judge)] == [1, 0, 0]

    mine.close()
    for token in (mine.token, "tac-made-up"):
        with pytest.raises(openai.AuthenticationError):
            ask(rig.openai(token))
    assert ask(rig.openai(other_case.token)).choices[0].message.content == "ok"


def test_the_sandboxes_socket_opens_no_sessions(rig):
    wanted = {"role": "judge", "log": str(rig.folder / "unwanted.jsonl"), "max_turns": None}
    with rig.gateway.endpoint.http() as http:
        response = http.post("/sessions", json=wanted, headers={"Authorization": f"Bearer {rig.open().token}"})
    assert response.status_code == 404


def test_the_runs_settings_outrank_the_callers_and_what_a_proxy_would_obey_is_dropped(rig, model):
    elsewhere = rig.endpoints["judge"]
    extra = {"api_base": elsewhere.url, "mock_response": "made up", "input_cost_per_token": 0}
    ask(rig.openai(rig.open().token), temperature=1.5, max_completion_tokens=9000, top_p=0.5, extra_body=extra)
    settings = {"temperature": 0.3, "max_tokens": 512, "seed": 7, "top_p": 0.5}
    assert model.requests == [{"model": "gpt-4o-mini", "messages": HELLO} | settings | STREAMED]
    assert elsewhere.requests == []


def test_bad_input_is_the_senders_affair(rig, model):
    session = rig.open()
    linked = [{"role": "user", "content": [{"type": "image_url", "image_url": {"url": f"{model.url}/cat.png"}}]}]
    for fields in (
        {"messages": []},
        {"messages": linked},
        {"messages": [{"role": "ghost"}]},
        {"tools": [{"type": "web_search"}]},
    ):
        with pytest.raises(openai.BadRequestError):
            ask(rig.openai(session.token), **fields)
    with rig.gateway.endpoint.http() as http:
        for body in (b"", b"[]", b"\xff{", b"[" * 100_000):
            headers = {"Authorization": f"Bearer {session.token}"}
            assert http.post("/v1/chat/completions", content=body, headers=headers).status_code == 400
    assert model.requests == []
    session.check()


def test_limits_reach_the_client_under_codes_that_it_knows(rig, model):
    model.respond = in_order(fail(400, "prompt is too long"), "ok")
    session = rig.open(max_turns=1)
    client = rig.openai(session.token)
    with pytest.raises(openai.BadRequestError, match="maximum context length") as full:
        ask(client)
    ask(client)
    with pytest.raises(openai.BadRequestError, match="all 1 model calls") as spent:
        ask(client)
    assert (full.value.code, spent.value.code) == ("context_length_exceeded", "out_of_turns")
    assert session.status().out_of_turns
    session.check()


def test_an_outage_met_in_a_sandbox_reaches_the_case_and_retries_do_not_stack(rig, model):
    model.respond = lambda request: fail(503)
    session = rig.open()
    with pytest.raises(openai.InternalServerError):
        ask(rig.openai(session.token))
    assert len(model.requests) == RETRIES + 1
    with pytest.raises(ModelOutage, match="scripted 503"):
        session.check()


@pytest.mark.parametrize("ending", ["client leaves", "session closes"])
def test_a_call_given_up_during_back_off_is_an_outage_only_if_the_client_left(rig, model, ending):
    model.respond = lambda request: fail(429, headers={"Retry-After": "600"})
    session = rig.open()
    body = json.dumps({"messages": HELLO})
    head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {session.token}\r\n"
    with rig.gateway.endpoint.connect() as connection:
        connection.sendall(f"{head}Content-Length: {len(body)}\r\n\r\n{body}".encode())
        wait_until(lambda: model.requests and session.status().waited > 0.2)
        if ending == "session closes":
            session.close()
    wait_until(lambda: rig.calls(session))
    if ending == "session closes":
        session.check()
    else:
        with pytest.raises(ModelOutage, match="gave up"):
            session.check()
