import re
from dataclasses import replace

import pytest

from tac_plugin.colleagues import Rule, ScriptedResponder
from tac_plugin.colleagues.responders import NEUTRAL_REPLY
from tac_plugin.errors import ColleagueOutage
from tests.colleagues.company import MIRA, replies

SCRIPTED = replace(
    MIRA,
    rules=[
        Rule("budget", "4,200 euros.", after="lisbon"),
        Rule("budget", "For which trip?", once=True),
        Rule("budget", "I asked you which trip."),
        Rule("who.*signs", "Otto does."),
    ],
)


def test_the_first_rule_that_fits_the_conversation_answers(chat, start_pool):
    talk = {
        "Hello": NEUTRAL_REPLY,
        "What is the BUDGET?": "For which trip?",
        "The budget, please": "I asked you which trip.",
        "Lisbon. And who\nsigns?": "Otto does.",
        "So, the budget?": "4,200 euros.",
    }
    pool = start_pool(ScriptedResponder(), [SCRIPTED])
    for text in talk:
        chat.post("@mira", text)
        pool.settle()
    assert replies(chat) == list(talk.values())


def test_messages_read_together_each_get_their_rule():
    reply = ScriptedResponder().reply(SCRIPTED, [], ["Hi", "Budget?", "Who signs?", "The Lisbon budget?", "Who signs?"])
    assert reply == "For which trip?\nOtto does.\n4,200 euros."


def test_a_colleague_without_rules_is_an_error_once_spoken_to(chat, start_pool):
    pool = start_pool(ScriptedResponder(), [MIRA])
    pool.settle()
    chat.post("@mira", "Budget?")
    with pytest.raises(ColleagueOutage, match="--tac-npc-model"):
        pool.settle()


def test_a_silent_colleague_needs_no_rules(chat, start_pool):
    pool = start_pool(ScriptedResponder(), [replace(MIRA, silent=True)])
    chat.post("@mira", "Budget?")
    pool.settle()
    assert replies(chat) == []


def test_a_bad_pattern_fails_where_it_is_written():
    with pytest.raises(re.error):
        Rule("budget", "No.", after="(")
