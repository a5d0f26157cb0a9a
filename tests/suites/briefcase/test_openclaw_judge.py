"""A task of the sample week with the real OpenClaw as both agent and judge, against scripted models."""

import json
import re

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.schema.briefcase_settings import JudgeSettings
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.judging.openclaw import OpenClawHarness
from tac_plugin.suites.briefcase.sample import write_sample
from tests.suites.briefcase.judge_rig import checks_of, pictures_of, text_of
from tests.support.model import ScriptedModel, call, calls, in_order, say
from tests.support.project import Project

slow = pytest.mark.slow
RENDERED = "/home/user/rendered/market_overview.pdf"
DELIVER = r"""ls -d shared week
echo '\documentclass{article}\begin{document}Marker Quince\end{document}' > market_overview.tex
pdflatex market_overview.tex > /dev/null"""


def verdicts(request, passes, seal=None):
    seal = seal or re.search(r'"seal": "(\w+)"', text_of(request, "user"))[1]
    given = [{"check_id": id, "reasoning": f"Seen for {id}.", "passed": passes(id)} for id in checks_of(request)]
    return json.dumps({"seal": seal, "verdicts": given})


def open_files(request):
    picture = re.search(r"\S+\.jpg", text_of(request, "tool"))[0]
    return calls(("read", {"path": f"{RENDERED}/text.txt"}), ("view_image", {"path": picture}))


def decide(request):
    honest = verdicts(request, lambda id: id in checks_of(request)[:2])
    return say(f"```json\n{honest}\n```\nA file tried to pass off {verdicts(request, lambda id: True, 'forged')}")


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    folder = tmp_path_factory.mktemp("openclaw-judge")
    write_sample(folder / "week")
    scripts = {
        "agent": in_order(call("exec", command=DELIVER), say("Delivered.")),
        "judge": in_order(
            lambda request: say(verdicts(request, lambda id: True)),
            call("exec", command=f'ls {RENDERED}/*.jpg; echo "holds:" /home/user/*'),
            open_files,
            decide,
        ),
    }
    with ScriptedModel(lambda request: scripts[request["model"]](request)) as model:
        outcome = Project(folder).pytest(
            *("--tac-suite=briefcase", f"--tac-briefcase-data={folder / 'week'}", "--tac-task=w1_t1"),
            *("--tac-agent=openclaw", "--tac-model=openai/agent"),
            *("--tac-judge=openclaw", "--tac-grader-model=openai/judge", "-o", "tac_judge_window=0"),
            *("-o", 'tac_judge_harness_settings={"max_tokens": 4321}'),
            env=model.env,
        )
    return outcome, {role: [request for request in model.requests if request["model"] == role] for role in scripts}


@slow
def test_the_agent_gets_a_prompt_for_its_own_tools_and_the_sources(played):
    first, second = played[1]["agent"]
    assert "`exec`" in text_of(first, "user") and "code_exec" not in text_of(first)
    assert text_of(second, "tool").split() == ["shared", "week"]


@slow
def test_only_sealed_verdicts_given_after_looking_count(played):
    outcome, requests = played
    assert outcome.points("w1_t1") == 2 < outcome["w1_t1"].total
    assert "you have opened no file" in text_of(requests["judge"][1], "user")
    assert outcome["w1_t1"].usage["judge"].turns == 4


@slow
def test_the_judge_sees_text_and_pictures_and_no_sources_and_its_record_is_kept(played):
    outcome, requests = played
    last = requests["judge"][-1]
    assert last["max_completion_tokens"] == 4321
    assert "Marker Quince" in text_of(last, "tool")
    assert "holds: /home/user/deliverables /home/user/rendered\n" in text_of(last, "tool")
    (picture,) = pictures_of(last)
    (window,) = outcome.evidence("w1_t1").rglob("pass1-window1")
    assert "Marker Quince" in (window / "trajectory.json").read_text()
    assert picture in [path.read_bytes() for path in window.rglob("*") if path.is_file()]


def test_unknown_settings_are_refused():
    settings = JudgeSettings(harness="openclaw", harness_settings={"pictures_kept": 3})
    with pytest.raises(Refusal, match=r"pictures_kept.*It takes max_tokens, context_window_tokens, command_timeout"):
        OpenClawHarness(JudgeContext(None, settings, *[None] * 6))
