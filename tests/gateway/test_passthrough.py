"""A client that speaks the provider's own API: its request goes through as written, and the reply as it arrives."""

import json
import threading
from contextlib import contextmanager

import pytest

from tac_plugin.errors import ModelOutage
from tests.gateway.rig import HELLO, KEYS, RETRIES, STREAMED, running_gateway
from tests.gateway.speakers import SCHEMA, Chat, Messages, Responses
from tests.support.model import Answer, calls, cut, fail, fail_in_stream, in_one_piece, in_order, paced, paused, say
from tests.support.processes import wait_until

TIMEOUT = 3
WORDS = "one two three four five six seven eight nine ten"
GRAMMAR = {"type": "grammar", "syntax": "lark", "definition": 'start: "PATCH"'}
MARKED = {"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral", "ttl": "1h"}}
APIS = {
    "anthropic/claude-sonnet-4-6": (
        Messages,
        "/v1/messages?beta=true",
        {
            "max_tokens": 64000,
            "system": [MARKED],
            "messages": HELLO,
            "thinking": {"type": "enabled", "budget_tokens": 31999},
            "output_config": {"effort": "max"},
            "metadata": {"user_id": "someone"},
            "tools": [{"name": "bash", "input_schema": {**SCHEMA, "properties": {"url": {"default": "http://x"}}}}],
        },
    ),
    "openai/responses/gpt-5.5": (
        Responses,
        "/v1/responses",
        {
            "instructions": "Be brief.",
            "input": HELLO,
            "store": False,
            "prompt_cache_key": "mine",
            "include": ["reasoning.encrypted_content"],
            "reasoning": {"effort": "high", "summary": "auto"},
            "tools": [{"type": "custom", "name": "patch", "format": GRAMMAR}],
        },
    ),
    "openai/gpt-5.5": (
        Chat,
        "/v1/chat/completions",
        {"messages": [{"role": "developer", "content": "Be brief."}, *HELLO], "user": "me", "logit_bias": {"7": 1}},
    ),
}


@pytest.fixture(scope="module", params=APIS)
def shared_rig(request):
    with running_gateway({"agent": {"name": request.param}}, timeout=TIMEOUT) as rig:
        rig.speaker, rig.path, rig.body = APIS[request.param]
        yield rig


@contextmanager
def posted(rig, session, **fields):
    headers = {"Authorization": f"Bearer {session.token}", "anthropic-version": "2023-06-01", "anthropic-beta": "one"}
    body = {"model": "any", **rig.body, **fields}
    with (
        rig.gateway.endpoint.http() as http,
        http.stream("POST", rig.path, json=body, headers=headers, timeout=60) as got,
    ):
        yield got


def post(rig, session, **fields):
    with posted(rig, session, **fields) as response:
        response.read()
        return response


def test_the_request_arrives_as_written_but_for_the_model_and_the_key(rig, model):
    session = rig.open()
    assert post(rig, session, stream=True).status_code == 200
    streaming = STREAMED if rig.speaker is Chat else {"stream": True}
    assert model.requests == [{"model": session.model.rpartition("/")[2], **rig.body, **streaming}]
    assert (model.paths, model.headers[0]["anthropic-beta"]) == ([rig.path], "one")
    assert KEYS["agent"] in str(model.headers[0]) and session.token not in str(model.headers[0])
    status = session.status()
    assert (status.usage.turns, status.usage.prompt_tokens, status.usage.completion_tokens) == (1, 100, 10)
    assert status.usage.cost_usd == pytest.approx(
        100 * status.prices["input_cost_per_token"] + 10 * status.prices["output_cost_per_token"]
    )
    assert status.translations == {}


def test_the_reply_streams_back_before_the_provider_has_finished(rig, model):
    model.respond = in_order(paused(WORDS, after=6, until=(go_on := threading.Event())))
    session = rig.open()
    with posted(rig, session, stream=True) as response:
        lines = response.iter_lines()
        assert any("one" in line for line in lines)
        assert session.status().usage.turns == 0
        go_on.set()
        assert any("ten" in line for line in list(lines))
    assert session.status().usage.turns == 1


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("delivery", [lambda answer: answer, in_one_piece], ids=["streamed", "in one piece"])
def test_reasoning_goes_to_the_client_and_back_as_the_provider_demands(rig, model, stream, delivery):
    answers = calls(("bash", {"command": "ls \u2028"}), ("bash", {}), text="Looking."), say("Done.")
    model.reset(in_order(*map(delivery, answers)), thinking=True)
    agent = rig.speaker(rig, rig.open(), stream)
    first = agent.ask()
    assert (first.text, [call[2] for call in first.calls]) == ("Looking.", [{"command": "ls \u2028"}, {}])
    for call in first.calls:
        agent.give_result(call, "nothing")
    assert (agent.ask().text, model.refusals) == ("Done.", [])


@pytest.mark.parametrize(("status", "attempts"), [(400, 1), (422, 1), (429, RETRIES + 1), (529, RETRIES + 1)])
def test_the_providers_error_keeps_its_status_and_its_body(rig, model, status, attempts):
    body = {"type": "error", "error": {"type": "own_kind", "message": "No."}, "request_id": "r1"}
    model.respond = lambda request: Answer(body, status)
    response = post(rig, session := rig.open(), stream=True)
    assert (response.status_code, response.json(), len(model.requests)) == (status, body, attempts)
    with pytest.raises(ModelOutage):
        session.check()


def test_a_stream_that_fails_before_any_output_is_retried_unseen(rig, model):
    model.respond = in_order(fail_in_stream(WORDS, after=1), cut(WORDS, after=1), "whole")
    session = rig.open()
    assert rig.speaker(rig, session, stream=True).ask().text == "whole"
    session.check()


@pytest.mark.parametrize(
    "broken",
    [cut(WORDS, after=6), cut(WORDS, after=6, cleanly=True), fail_in_stream(WORDS, after=6)],
    ids=["cut", "ended early", "error event"],
)
def test_a_stream_that_breaks_later_ends_in_an_error_and_is_an_outage_until_asked_for_again(rig, model, broken):
    model.respond = in_order(broken, "whole")
    session = rig.open()
    text = post(rig, session, stream=True).text
    assert "one" in text and '"error"' in text.rpartition("data: ")[2]
    session.check(only_final=True)
    with pytest.raises(ModelOutage):
        session.check()
    assert "whole" in post(rig, session).text
    session.check()
    assert (session.status().usage.turns, session.status().usage.uncounted_calls) == (1, 1)


@pytest.mark.parametrize(
    "going_on",
    [
        [("user", "Count."), ("assistant", "one"), ("user", "Go on.")],
        [("user", "Count.\n\nGo on.")],
    ],
    ids=["with the part that came", "with a longer last message"],
)
def test_a_broken_stream_is_made_good_by_going_on_with_its_conversation_and_by_no_other(rig, model, going_on):
    def ask(*messages):
        history = [{"role": role, "content": text} for role, text in messages]
        return post(rig, session, stream=True, **{"input" if "input" in rig.body else "messages": history}).text

    model.respond = in_order(cut(WORDS, after=6), "else", "rest")
    session = rig.open()
    assert "one" in ask(("user", "Count."))
    assert "else" in ask(("user", "Do another thing."))
    with pytest.raises(ModelOutage):
        session.check()
    assert "rest" in ask(*going_on)
    session.check()


def test_a_call_that_outlasts_the_timeout_while_it_streams_is_bought_once(rig, model):
    model.respond = in_order(paced(WORDS, TIMEOUT / 5))
    session = rig.open()
    assert WORDS in post(rig, session).text
    assert (len(model.requests), rig.calls(session)[0]["seconds"] > TIMEOUT) == (1, True)


def test_a_stream_that_stalls_is_tried_again(rig, model):
    model.respond = in_order(paused(WORDS, after=6, until=(never := threading.Event())), "whole")
    session = rig.open()
    try:
        assert "whole" in post(rig, session).text
    finally:
        never.set()
    assert rig.calls(session)[0]["failed_attempts"] == [f"no answer within {TIMEOUT} s"]


def test_a_client_that_hangs_up_on_a_stream_has_used_its_turn_and_met_no_outage(rig, model):
    model.respond = in_order("first", paused(WORDS, after=6, until=(go_on := threading.Event())))
    post(rig, session := rig.open())
    with posted(rig, session, stream=True) as response:
        next(response.iter_lines())
    threading.Timer(0.5, go_on.set).start()  # once the gateway has seen the client leave
    wait_until(lambda: session.status().usage.turns == 2)
    session.settle()
    session.check()
    assert (session.status().usage.tokens, "reply" in rig.calls(session)[1]) == (220, False)


def test_a_key_that_is_spread_over_several_events_does_not_reach_the_client(rig, model):
    model.respond = in_order(f"It is {KEYS['agent']}, they say.", calls(("bash", {"command": f"echo {KEYS['agent']}"})))
    agent = rig.speaker(rig, session := rig.open(), stream=True)
    events = [json.loads(line[6:]) for line in post(rig, session, stream=True).text.splitlines() if "data: {" in line]
    deltas = [event.get("delta") or (event.get("choices") or [{}])[0].get("delta") or "" for event in events]
    text = "".join(each if isinstance(each, str) else each.get("text") or each.get("content") or "" for each in deltas)
    command = agent.ask().calls[0][2]["command"]
    assert text.endswith("[key removed], they say.") and command.endswith("[key removed]")
    assert KEYS["agent"][:5] not in text + command


def test_a_malformed_call_that_the_server_rejects_is_a_turn_and_no_outage(rig, model):
    model.respond = in_order(Answer({"error": {"message": "Failed.", "code": "tool_use_failed"}}, 400))
    response = post(rig, session := rig.open())
    assert (response.status_code, response.json()["error"]["code"]) == (400, "tool_use_failed")
    session.check()
    assert (session.status().usage.turns, session.status().usage.uncounted_calls) == (1, 1)


def saying(part):
    return {name: [{"role": "user", "content": [part]}] for name in ("messages", "input")}


@pytest.mark.parametrize(
    "fields",
    [
        {"tools": [{"type": "web_search_20260209", "name": "web_search"}]},
        {"tools": [{"type": "namespace", "name": "n", "tools": [{"type": "mcp", "server_url": "http://127.0.0.1:9"}]}]},
        {"tools": [{"type": "shell", "environment": {"type": "container_auto"}}]},
        {"web_search_options": {}},
        {"plugins": [{"id": "web"}]},
        {"models": ["another"]},
        {"MODEL": "another"},
        {"fallbacks": "default"},
        {"previous_response_id": "resp_1"},
        {"thread": {"type": "continue"}},
        {"mcp_servers": [{"name": "x"}]},
        saying({"type": "image", "source": {"type": "url", "url": "http://127.0.0.1:9/a.png"}}),
        saying({"type": "document", "source": {"type": "file", "file_id": "f"}}),
        saying({"type": "video_url", "video_url": {"url": "file:///etc/passwd"}}),
        saying({"type": "input_file", "file_url": "http://127.0.0.1:9/a.pdf"}),
        saying({"type": "tool_addition", "tool": {"type": "tool_definition", "definition": {"type": "web_fetch_1"}}}),
    ],
    ids=json.dumps,
)
def test_what_would_reach_beyond_the_sandbox_is_refused(rig, model, fields):
    response = post(rig, session := rig.open(), **fields)
    assert (response.status_code, model.requests) == (400, [])
    assert "does not support" in session.status().refused


def test_a_request_in_another_api_is_translated_and_says_what_that_lost(rig, model):
    other, _, body = APIS["openai/responses/gpt-5.5" if rig.speaker is Messages else "anthropic/claude-sonnet-4-6"]
    session = rig.open()
    if other is Messages:
        rig.anthropic(session.token).messages.create(model="any", **body | {"output_config": {}})
        expected = {"cache_control", "metadata", "thinking.budget_tokens (it becomes an effort)"}
    else:
        rig.openai(session.token).responses.create(model="any", **body)
        expected = {
            "a tool's grammar (it is described, and not enforced)",
            "prompt_cache_key",
            "reasoning.summary",
            "store",
        }
    ((name, lost),) = session.status().translations.items()
    assert (name.partition(" to ")[0], set(lost), model.refusals) == (other.__name__, expected, [])


def test_an_unknown_refusal_keeps_its_status_through_a_translation(rig, model):
    model.respond = in_order(fail(400, "no reason"))
    agent = (Chat if rig.speaker is Messages else Messages)(rig, rig.open(), stream=False)
    with pytest.raises(agent.vendor.BadRequestError, match="no reason"):
        agent.ask()
