"""A long case in the browser, on each API's strict double with reasoning and a window that it outgrows."""

import re

import pytest

from tests.support.browsing import on
from tests.support.model import ScriptedModel, call, in_order
from tests.support.project import Project

CASE = """
import pytest

@pytest.mark.tac(points=1)
def test_post(agent, checkpoint, rocketchat):
    agent.run("Greet the channel random.")
    with checkpoint("posted"):
        assert rocketchat.history("random")[-1].text == "Hello"
"""


def screenshots(count):
    return [call("browser_screenshot") for _ in range(count)]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("anthropic/claude-sonnet-5-5", "/v1/messages"),
        ("openai/responses/gpt-6-luna", "/v1/responses"),
        ("openai/agent", "/v1/chat/completions"),
    ],
)
def test_twenty_screenshots_and_an_overflow_cost_no_point_and_no_other_refusal(tmp_path, sandboxes, name, path):
    script = in_order(
        call("browser_navigate", url="http://the-agent-company.com:3000/channel/random"),
        *screenshots(19),
        call("browser_read"),
        on("type", 'textbox "Message', text="Hello", enter=True),
        *screenshots(1),
        call("submit"),
    )
    with ScriptedModel(script, thinking=True, window=18_000) as model:
        outcome = Project(tmp_path, {"test_cases.py": CASE}).pytest(f"--tac-model={name}", env=model.env)
    assert (outcome.points("post"), outcome["post"].stop_reason) == (1, "submitted")
    assert (set(model.paths), str(outcome.trajectory("post")).count("images/")) == ({path}, 20)
    (refusal,) = model.refusals
    assert re.search("prompt is too long|context (window|length)", refusal)
    assert "Greet the channel" in str(model.requests[-1])
