"""A judge that fails is asked again while the case is still open."""

from collections import Counter

from tests.support.model import ScriptedModel, fail
from tests.support.project import OBEDIENT, QUICK_RETRIES
from tests.trial.support import Faulty

CASES = """
import pytest

@pytest.mark.parametrize("name", ["recovers", "down"])
@pytest.mark.tac(points=2)
def test_letter(agent, checkpoint, judge, sandbox, meet, name):
    agent.run("echo Dear all > /tmp/letter")
    meet()
    letter = sandbox.run("cat /tmp/letter && rm /tmp/letter").output
    with checkpoint("it is short"):
        judge.expect("It is short.", text=letter)
    with checkpoint("it is polite"):
        judge.expect(f"It is polite, and {name}.", text=letter)
"""


def test_only_the_failed_question_is_repeated_and_only_so_often(tmp_path, sandboxes):
    asked = Counter()

    def respond(request):
        name = next(word for word in ("short", "recovers", "down") if f" {word}." in str(request["messages"]))
        asked[name] += 1
        if name == "down" or (name == "recovers" and asked[name] <= 4):
            return fail(500)
        return '{"reason": "It is.", "passed": true}'

    project = Faulty(tmp_path, CASES)
    with ScriptedModel(respond) as model:
        outcome = project.pytest(*OBEDIENT, "--tac-grader-model=openai/grader", *QUICK_RETRIES, env=model.env)
    assert (outcome.points("letter_recovers"), outcome["letter_recovers"].usage["judge"].turns) == (2, 2)
    assert (outcome["letter_down"].error.kind, outcome["letter_down"].usage["judge"].turns) == ("judge", 1)
    assert asked == {"short": 2, "recovers": 5, "down": 6}
    assert [visit for visit in project.visits() if "recovers" in visit] == [
        "letter_recovers setup",
        "letter_recovers grading",
    ]
