"""Deliverables are judged again without the agent."""

import json
from collections import Counter

import pytest

from tests.support.model import ScriptedModel, by_brief, call, fail
from tests.support.project import QUICK_RETRIES, Project

from .judge_rig import deciding, text_of
from .small_week import week, write

pytestmark = pytest.mark.slow

SCRIPTS = {"memo of": [call("bash", command="echo the-memos-words > memo.txt"), call("submit")]}


class Panel:
    """`kind` passes all that it can read, in one call a check. `stern` opens the files, and passes one check."""

    def __init__(self):
        self.is_down = False
        self._agent = by_brief(SCRIPTS)

    def __call__(self, request):
        if request["model"] == "agent":
            return self._agent(request)
        if request["model"] == "stern":
            return deciding(lambda id, request: id.endswith("00") and "the-memos-words" in text_of(request))(request)
        verdict = {"passed": "the-memos-words" in text_of(request), "reasoning": "It is there."}
        return fail(500) if self.is_down else json.dumps(verdict)


@pytest.fixture
def model(sandboxes):
    with ScriptedModel(Panel()) as endpoint:
        yield endpoint


@pytest.fixture
def options(tmp_path):
    data = write(tmp_path / "week", week({"t1": 2}))
    models = ["--tac-model=openai/agent", "--tac-grader-model=openai/kind", "--tac-judge=none"]
    return [f"--tac-briefcase-data={data}", *models, *QUICK_RETRIES]


def calls(model):
    return Counter(request["model"] for request in model.requests)


def test_another_judge_adds_a_grade_and_keeps_the_earlier_one(tmp_path, model, options):
    project = Project(tmp_path)
    first = project.pytest(*options, env=model.env)
    assert (first.points("t1"), calls(model)) == (2, {"agent": 2, "kind": 2})

    second = project.regrade(first, "--tac-grader-model=openai/stern", "--tac-judge=agent", env=model.env)
    assert second.status == 0 and "t1: 2/2, now 1/2" in second.output, second.output
    assert calls(model) == {"agent": 2, "kind": 2, "stern": 2}
    result, evidence = second["t1"], second.evidence("t1")
    assert (result.usage["agent"].turns, result.usage["judge"].turns) == (2, 4)
    (earlier,) = result.earlier
    assert (earlier.earned, earlier.grading.judge, result.grading.judge) == (2, "openai/kind", "openai/stern")
    for folder, judge in (evidence / earlier.folder, "kind"), (evidence, "stern"):
        logs = list(folder.glob("judge/*/calls.jsonl"))
        assert logs and all(judge in log.read_text() for log in logs)
    assert second.run.record.settings.briefcase.judge.harness == "agent"


def test_a_resume_after_a_judges_outage_repeats_only_the_judging(tmp_path, model, options):
    project, model.respond.is_down = Project(tmp_path), True
    first = project.pytest(*options, env=model.env)
    assert (first["t1"].error.kind, calls(model)["agent"]) == ("judge_failed", 2)

    model.respond.is_down = False
    second = project.resume(first, *options, env=model.env)
    assert (second.status, second.points("t1"), calls(model)["agent"]) == (0, 2, 2), second.output
    assert [each.error.kind for each in second["t1"].earlier] == ["judge_failed"]
    assert second["t1"].usage["agent"].turns == 2
