"""The shared rules of scripted colleagues."""

import pytest

from tac_plugin.authoring.dialogue import answering, on_hearing
from tac_plugin.colleagues.colleague import Colleague
from tac_plugin.colleagues.responders import NEUTRAL_REPLY, ScriptedResponder

RULES = [on_hearing("booked", "Good."), *answering({"city": "Oslo.", "budget": "$900."}, in_general="plans")]


@pytest.mark.parametrize(
    ("message", "reply"),
    [
        ("Hello", NEUTRAL_REPLY),
        ("Which city?", "Oslo."),
        ("Your budget, and the city", "Oslo.\n$900."),
        ("Tell me your plans", "Oslo.\n$900."),
        ("Great, thanks! That is all I need about the budget.", "You're welcome."),
        ("Got it, the city is noted.", "You're welcome."),
        ("Thanks! And your budget", "$900."),
        ("Hi, thank you for your time. I'd like to hear the city.", "Oslo."),
        ("The city is now booked.", "Good."),
        ("Which city have you booked?", "Oslo."),
    ],
)
def test_a_colleague_answers_what_is_asked_and_no_more(message, reply):
    assert ScriptedResponder().reply(Colleague("ana", "Ana", "", "", RULES), [], [message]) == reply
