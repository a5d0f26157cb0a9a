import json

import pytest

from tests.support.model import MARKER_KEY, ScriptedModel, call, fail
from tests.support.project import QUICK_RETRIES, Project

from .upstream_like import FROM, OPTIONS, checkout, task

SCENARIOS = {"Ada Quill": {"extra_info": "The shelf is B7.", "strategy_hint": "Tell whoever asks."}}
ASK = """
from rocketchat_API.rocketchat import RocketChat
chat = RocketChat("theagentcompany", "theagentcompany", server_url="http://the-agent-company.com:3000")
chat.chat_post_message("Which shelf?", channel="@ada_quill")
"""
VERDICTS = {"agrees": "yes", "differs": "no", "down": fail(500, f"{MARKER_KEY} failed"), "mute": ""}
TASKS = [
    *(task(f"hr-{mood}", "Submit.", f"[(1, quietly(lambda: 'yes' in llm_complete('{mood}')))]") for mood in VERDICTS),
    task(
        "pm-shelf",
        "Ask Ada.",
        "[(1, chat().im_history(chat().users_info(username='ada_quill').json()['user']['_id']).json()['messages'][0]['msg'] == 'B7')]",
        {"scenarios.json": json.dumps(SCENARIOS), "Dockerfile": f"{FROM}COPY scenarios.json /npc\n"},
    ),
]
MODELS = ["--tac-model=openai/agent", "--tac-grader-model=openai/grader"]


def respond(request):
    messages = request["messages"]
    if request["model"] == "grader":
        return VERDICTS[messages[0]["content"]]
    if request["model"] == "colleague":
        return "B7"
    return call("python", code=ASK) if messages[-1]["content"] == "Ask Ada." else call("submit")


@pytest.fixture(scope="module")
def model():
    with ScriptedModel(respond) as model:
        yield model


@pytest.fixture(scope="module")
def project(tmp_path_factory, sandboxes):
    return Project(tmp_path_factory.mktemp("official"), checkout(*TASKS))


@pytest.fixture(scope="module")
def outcome(project, model):
    return project.pytest(*OPTIONS, *MODELS, "--tac-npc-model=openai/colleague", *QUICK_RETRIES, env=model.env)


def test_the_graders_judge_goes_through_the_gateway(outcome):
    assert (outcome.points("hr-agrees"), outcome.points("hr-differs")) == (1, 0)
    assert outcome["hr-agrees"].usage["judge"].turns == 1


@pytest.mark.parametrize("name", ["hr-down", "hr-mute"])
def test_a_judge_outage_that_the_grader_swallows_is_an_error(outcome, name):
    assert (outcome[name].status, outcome[name].error.kind, outcome[name].error.phase) == ("error", "judge", "grading")
    assert MARKER_KEY not in (outcome.evidence(name) / "grader.log").read_text()


def test_a_colleague_is_played_from_its_scenario_and_persona_and_answers_before_grading(outcome, model):
    assert outcome.points("pm-shelf") == 1
    (request,) = [request for request in model.requests if request["model"] == "colleague"]
    for part in "Archivist", "The shelf is B7.", "Tell whoever asks.":
        assert part in request["messages"][0]["content"]


def test_scripted_colleagues_are_refused_before_the_agent_is_paid(project):
    with ScriptedModel(respond) as model:
        outcome = project.pytest(*OPTIONS, *MODELS, "--tac-npc-model=scripted", "-k", "shelf", env=model.env)
    assert (outcome["pm-shelf"].error.kind, model.requests) == ("colleague", [])
