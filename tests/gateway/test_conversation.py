"""Our own loops' conversation, through the gateway to each vendor's API."""

import io
import json

import pytest
from PIL import Image

from tac_plugin.agents.conversation import Conversation, ShownPicture
from tac_plugin.errors import ModelOutage
from tac_plugin.gateway.client import ContextFull
from tests.gateway.rig import HELLO, TOOLS, running_gateway
from tests.support.model import Answer, as_chat, call, calls, fail, in_order, say

BRIEF = "Count the files in the vault."
MODELS = {
    "Messages": {"name": "anthropic/claude-opus-5-5"},
    "Messages with a budget": {"name": "anthropic/claude-haiku-4-5", "settings": {"reasoning_effort": "low"}},
    "Responses": {"name": "openai/responses/gpt-5.5"},
    "Chat Completions": {"name": "openai/scripted"},
}
every_vendor = pytest.mark.parametrize("shared_rig", MODELS, indirect=True)
one_vendor = pytest.mark.parametrize("shared_rig", ["Chat Completions"], indirect=True)


@pytest.fixture(scope="module")
def shared_rig(request):
    with running_gateway({"agent": MODELS[request.param]}) as rig:
        yield rig


def picture(number):
    Image.new("RGB", (16, 16), (number, 0, 0)).save(content := io.BytesIO(), "JPEG", quality=100)
    return ShownPicture(content.getvalue())


def work(rig, turns, result="a line\n" * 30, pictures=0):
    """Returns the session, and the refusals after which the history was shortened."""
    session, refusals = rig.open(), []
    conversation = Conversation(session, "Be careful.", TOOLS, on_shortened=refusals.append)
    conversation.add_user(BRIEF)
    for turn in range(turns):
        reply = conversation.ask()
        results = [f"result {turn}\n{result}"] * len(reply.message.get("tool_calls", []))
        conversation.add_turn(reply, results, [picture(turn)] * pictures)
        if not results:
            conversation.add_user(reply.correction or "Go on.")
    session.check()
    return session, refusals


def busy(request):
    return calls(("bash", {"command": "ls"}), ("bash", {}), text="Looking.")


def pictures_in(request):
    return json.dumps(request).count("/9j/")


@every_vendor
def test_most_of_a_hundred_turns_with_a_picture_each_is_read_from_the_cache(rig, model):
    model.reset(busy, thinking=True, window=10**6)
    session, refusals = work(rig, 100, pictures=1)
    usage = session.status().usage
    assert (usage.turns, refusals, model.refusals) == (100, [], [])
    print(f"{usage.cached_tokens / usage.prompt_tokens:.1%} of the prompt tokens came from the cache")
    assert usage.cached_tokens / usage.prompt_tokens >= 0.85
    assert max(map(pictures_in, model.requests)) == 20


@every_vendor
def test_a_full_window_is_shortened_rarely_and_in_a_way_that_the_vendor_accepts(rig, model):
    model.reset(busy, thinking=True, window=20_000)
    session, refusals = work(rig, 60, result="a line\n" * 400)
    assert session.status().usage.turns == 60
    assert 1 <= len(refusals) == len(model.refusals) <= 10
    for request in model.requests:
        assert BRIEF in json.dumps(as_chat(request)["messages"][1])
    assert as_chat(model.requests[-1])["messages"][-1]["content"].startswith(("result 58", "Go on."))


@every_vendor
def test_a_lower_limit_on_pictures_is_learnt_from_one_refusal(rig, model):
    model.reset(busy, thinking=True, max_pictures=5)
    _, refusals = work(rig, 20, pictures=1)
    assert (len(refusals), len(model.refusals)) == (1, 1)
    assert all(map(pictures_in, model.requests[1:]))


@every_vendor
def test_empty_and_broken_replies_leave_a_history_that_the_vendor_accepts(rig, model):
    broken = calls(("bash", '{"command": "l'), ("bash", json.dumps(json.dumps({"command": "ls"}))))
    model.reset(in_order(say(""), broken, say("Hm."), say("Hm."), call("bash"), say("Done.")), thinking=True)
    session, _ = work(rig, 6)
    assert model.refusals == []
    assert json.loads(rig.calls(session)[1]["reply"]["tool_calls"][1]["function"]["arguments"]) == {"command": "ls"}


@every_vendor
def test_a_system_message_in_the_middle_of_a_history_displaces_nothing(rig, model):
    said = [("system", "Be careful."), ("user", BRIEF), ("assistant", "Hm."), ("system", "Hurry."), ("user", "Well?")]
    rig.open().complete([{"role": role, "content": text} for role, text in said])
    sent = json.dumps(as_chat(model.requests[0])["messages"])
    assert [sent.count(text) for _, text in said] == [1] * len(said)


@one_vendor
def test_an_empty_reasoning_content_goes_back(rig, model):
    (answer := call("bash")).body["choices"][0]["message"]["reasoning_content"] = ""
    model.respond = in_order(answer, "Done.")
    work(rig, 2)
    assert model.requests[1]["messages"][2]["reasoning_content"] == ""


@one_vendor
def test_a_grown_request_that_is_refused_in_unknown_words_is_tried_shorter(rig, model):
    model.respond = lambda request: fail(400, "Zu lang.") if len(json.dumps(request)) > 9000 else busy(request)
    session, refusals = work(rig, 12, result="a line\n" * 100)
    assert session.status().usage.turns == 12 and 1 <= len(refusals) <= 4


@one_vendor
def test_a_refusal_that_size_cannot_explain_is_an_outage_after_few_tries(rig, model):
    model.respond = lambda request: busy(request) if len(model.requests) <= 8 else fail(400, "Nein.")
    with pytest.raises(ModelOutage, match="Nein"):
        work(rig, 9, result="a line\n" * 100)
    assert len(model.requests) == 10


@one_vendor
def test_a_server_that_refuses_every_history_is_an_outage_but_one_huge_reply_is_dropped(rig, model):
    model.respond = lambda request: fail(400, "Nein.") if "tool_calls" in json.dumps(request) else busy(request)
    with pytest.raises(ModelOutage, match="Nein"):
        work(rig, 2, result="a line\n" * 100)

    model.respond = lambda request: fail(400) if len(json.dumps(request)) > 9000 else call("bash", text="x" * 9000)
    assert work(rig, 2)[0].status().usage.turns == 2


@one_vendor
def test_a_model_that_takes_no_picture_does_not_go_on_blind(rig, model):
    model.respond = lambda request: fail(400, "Text only.") if pictures_in(request) else busy(request)
    with pytest.raises(ModelOutage, match="Text only"):
        work(rig, 2, pictures=2)


@one_vendor
def test_a_malformed_call_that_the_server_rejects_is_explained_and_is_a_turn(rig, model):
    model.respond = in_order(fail(400, "No function is called `sh`.", code="tool_use_failed"), call("bash"))
    session, _ = work(rig, 2)
    assert session.status().usage.turns == 2
    assert "No function is called `sh`" in model.requests[1]["messages"][-1]["content"]


@one_vendor
def test_an_adapted_client_gets_the_reply_that_follows_the_explanation(rig, model):
    model.respond = in_order(fail(400, "Unreadable.", code="tool_use_failed"), call("bash"))
    client = rig.openai((session := rig.open()).token, prefix="/adapted")
    assert client.chat.completions.create(model="any", messages=HELLO, tools=TOOLS).choices[0].message.tool_calls
    assert session.status().usage.turns == 2 and "Unreadable" in model.requests[1]["messages"][-1]["content"]


@one_vendor
def test_a_reply_that_the_window_cut_off_is_asked_for_again_and_is_no_turn(rig, model):
    counts = {"prompt_tokens": 1006, "completion_tokens": 18, "total_tokens": 1024}
    model.respond = in_order(busy, Answer(say("Let me", "length").body | {"usage": counts}), busy)
    session, refusals = work(rig, 2, result="a line\n" * 100)
    assert (session.status().usage.turns, len(refusals), session.status().usage.completion_tokens) == (2, 1, 38)


def forgetful(window, **fields):
    """Drops the oldest messages but the system's until the rest fits, and counts only what it has kept."""

    def respond(request):
        messages = list(request["messages"])
        while (count := len(json.dumps(messages)) // 4) > window and len(messages) > 2:
            del messages[1]
        answer = call("bash", command="knows the brief" if BRIEF in json.dumps(messages) else "lost")
        usage = {"prompt_tokens": min(count, window), "completion_tokens": 10}
        return Answer(answer.body | {"usage": usage} | fields)

    return respond


@one_vendor
@pytest.mark.parametrize("fields", [{}, {"system_fingerprint": "fp_ollama"}], ids=["any server", "Ollama"])
def test_no_reply_counts_that_was_written_without_the_brief(rig, model, fields):
    model.respond = forgetful(4096, **fields)
    session, refusals = work(rig, 30, result="a line\n" * 150)
    replies = [json.dumps(each["reply"]) for each in rig.calls(session) if "reply" in each]
    assert (len(replies), [each for each in replies if "lost" in each]) == (30, [])
    assert 1 <= len(refusals) <= 6


@pytest.mark.parametrize("name", ["mistral/mistral-medium-latest", "openai/unknown"])
def test_a_server_with_a_strict_order_of_roles_is_known_by_name_or_learnt_from_one_refusal(name):
    with running_gateway({"agent": {"name": name}}, double={"strict_roles": True}) as rig:
        (model := rig.endpoints["agent"]).respond = busy
        _, refusals = work(rig, 4, pictures=1)
    assert (refusals, len(model.refusals), pictures_in(model.requests[-1])) == ([], name.startswith("openai"), 3)


def test_the_known_window_explains_a_refusal_in_unknown_words():
    with running_gateway({"agent": {"name": "openai/own", "settings": {"max_input_tokens": 500}}}) as rig:
        (model := rig.endpoints["agent"]).respond = lambda request: fail(400, "Nein.")
        with pytest.raises(ContextFull):
            rig.open().complete([{"role": "user", "content": "word " * 600}])
        with pytest.raises(ModelOutage):
            rig.open().complete(HELLO)
    assert model.refusals == []
