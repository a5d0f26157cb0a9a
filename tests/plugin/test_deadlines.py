import pytest

from tests.support.model import Held, ScriptedModel, by_brief, call
from tests.support.project import OBEDIENT, SOLVE, Project, answer_case

SLEEPERS = """
import time

@pytest.fixture
def slow_service(owncloud):
    time.sleep(9)

@pytest.fixture
def hung_service():
    time.sleep(600)

@pytest.fixture
def hung_finalizer():
    yield
    time.sleep(600)

@pytest.mark.tac(points=1)
def test_hung_grader(agent, checkpoint):
    agent.run("true")
    with checkpoint("never ends"):
        time.sleep(600)
"""


@pytest.fixture
def project(tmp_path, sandboxes):
    cases = [
        answer_case("queued", f"sleep 1; {SOLVE}", fixtures="slow_service"),
        answer_case("overrunning", f"{SOLVE}; sleep 600"),
        answer_case("hung_setup", SOLVE, fixtures="hung_service"),
        answer_case("silent_model", "[model]"),
        answer_case("silent_tool", "[tool]"),
        answer_case("hung_clean_up", SOLVE, fixtures="hung_finalizer"),
    ]
    return Project(tmp_path, {"test_cases.py": "".join(cases) + SLEEPERS})


def test_waiting_for_a_service_is_not_charged_to_the_agent(project):
    outcome = project.pytest(*OBEDIENT, "--tac-time-limit=8", "-k", "queued or overrunning")
    assert (outcome.points("queued"), outcome["queued"].stop_reason) == (1, "submitted")
    assert (outcome.points("overrunning"), outcome["overrunning"].stop_reason) == (1, "time_limit")


def errors_in(outcome):
    return {result.task: (result.error.kind, result.error.phase) for result in outcome.run.results if result.error}


def test_set_up_a_grader_or_clean_up_that_hangs_is_ended_and_named(project):
    outcome = project.pytest(*OBEDIENT, "--tac-phase-timeout=5", "-k", "hung")
    assert errors_in(outcome) == {"hung_setup": ("deadline", "setup"), "hung_grader": ("deadline", "grading")}
    assert outcome.points("hung_clean_up") == 1, "work that was graded keeps its score"
    assert "clean-up did not end within 5 s" in outcome.output


def test_a_model_that_hangs_is_an_error_and_a_tool_that_hangs_is_ended(project):
    limits = ["--tac-command-timeout=3", "-o", "tac_model_timeout=5", "-o", "tac_model_retries=0"]
    steps, held = [call("bash", command=f"{SOLVE}; sleep 600"), call("submit")], Held()
    with ScriptedModel(by_brief({"[model]": held, "[tool]": steps})) as model, held:
        outcome = project.pytest("--tac-model=openai/agent", *limits, "-k", "silent", env=model.env)
    assert errors_in(outcome) == {"silent_model": ("model", "agent")}
    assert (outcome.points("silent_tool"), outcome["silent_tool"].stop_reason) == (1, "submitted")
    assert "The command ran out of time" in str(outcome.trajectory("silent_tool"))
