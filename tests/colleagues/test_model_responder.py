import json
from dataclasses import replace

import pytest

from tac_plugin.colleagues import ModelResponder
from tac_plugin.colleagues.responders import SILENCE
from tac_plugin.errors import ColleagueOutage, ModelRejected
from tac_plugin.trial.policy import scored_as
from tests.colleagues.company import MIRA, OTTO, replies
from tests.gateway.rig import RETRIES
from tests.support.model import fail, in_order, say
from tests.support.processes import wait_until

FULL = fail(400, "prompt is too long")


def test_a_colleague_answers_from_persona_brief_and_the_whole_conversation(chat, model, pool):
    model.respond = in_order("Hello!", "Birch.", "4,200 euros.")
    for colleague, text in ((MIRA, "Hi Mira"), (OTTO, "Which host?"), (MIRA, "And the budget?")):
        chat.post(f"@{colleague.username}", text)
        pool.settle()
    assert (replies(chat, MIRA), replies(chat, OTTO)) == (["Hello!", "4,200 euros."], ["Birch."])

    system, *talk = model.requests[2]["messages"]
    assert all(fact in system["content"] for fact in (MIRA.name, MIRA.persona, MIRA.brief))
    assert OTTO.brief not in system["content"]
    assert [(message["role"], message["content"]) for message in talk] == [
        ("user", "Hi Mira"),
        ("assistant", "Hello!"),
        ("user", "And the budget?"),
    ]


def test_messages_from_before_the_start_are_remembered_but_not_answered(chat, model, responder, start_pool):
    chat.post("@mira", "An old question")
    chat.as_user("mira").post("@theagentcompany", "Send me the receipts")
    pool = start_pool(responder)
    pool.settle()
    assert model.requests == []
    chat.post("@mira", "Which ones?")
    pool.settle()
    system, question = (message["content"] for message in model.requests[0]["messages"])
    assert "The co-worker: An old question\nYou: Send me the receipts" in system
    assert question == "Which ones?"


def test_a_model_may_stay_silent_and_answer_later(chat, model, pool):
    model.respond = in_order(f"*{SILENCE}*", "Fine, 4,200.")
    chat.post("@mira", "Budget?")
    pool.settle()
    assert replies(chat) == []
    chat.post("@mira", "Please?")
    pool.settle()
    assert replies(chat) == ["Fine, 4,200."]


def test_a_silent_colleague_costs_no_call(chat, model, responder, start_pool):
    pool = start_pool(responder, [replace(MIRA, silent=True)])
    chat.post("@mira", "Budget?")
    pool.settle()
    assert (replies(chat), model.requests) == ([], [])


@pytest.mark.parametrize("fault", [fail(500), say(""), say("It is 4,", "length")], ids=["error", "empty", "cut off"])
def test_after_one_failure_of_the_model_exactly_one_reply_arrives(chat, model, pool, fault):
    model.respond = in_order(fault, "4,200 euros.")
    chat.post("@mira", "Budget?")
    pool.settle()
    pool.settle()
    assert (replies(chat), len(model.requests)) == (["4,200 euros."], 2)


@pytest.mark.parametrize("fault", [fail(500), say("")], ids=["error", "empty"])
def test_a_model_that_always_fails_is_an_error_with_no_score(chat, model, pool, fault):
    model.respond = lambda request: fault
    chat.post("@mira", "Budget?")
    with pytest.raises(ColleagueOutage, match="Mira Voss") as raised:
        pool.settle()
    assert scored_as(raised.value, "agent") is scored_as(raised.value, "grading") is None
    assert raised.value.kind == "colleague"
    assert (replies(chat), len(model.requests)) == ([], RETRIES + 1)


def test_a_bad_key_stops_the_run(rig, chat, model, start_pool):
    # The spare role takes the rejection, which lasts as long as the gateway.
    rig.endpoints["judge"].respond = in_order(fail(401))
    pool = start_pool(ModelResponder(rig.open("judge")))
    chat.post("@mira", "Budget?")
    with pytest.raises(ModelRejected):
        pool.settle()


def test_the_time_that_a_reply_is_held_up_is_reported_as_it_passes(chat, model, pool):
    model.respond = in_order(fail(429, headers={"Retry-After": "600"}))
    assert pool.waited == 0
    chat.post("@mira", "Budget?")
    assert wait_until(lambda: pool.waited > 0.3)


def test_a_flooded_colleague_reads_the_latest_words_and_still_answers(chat, model, pool):
    model.respond = lambda request: FULL if len(json.dumps(request["messages"][1:])) > 3000 else "ok"
    for text in ("a" * 2000, "b" * 4900 + " Budget?"):
        chat.post("@mira", text)
        pool.settle()
    assert replies(chat) == ["ok", "ok"]
    assert model.requests[-1]["messages"][-1]["content"].endswith("b Budget?")


def test_a_brief_that_the_model_cannot_hold_is_an_error(chat, model, pool):
    model.respond = lambda request: FULL
    chat.post("@mira", "Budget?")
    with pytest.raises(ColleagueOutage, match="even without the agent's words"):
        pool.settle()
