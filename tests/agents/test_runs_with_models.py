import json
import time

import pytest

from tests.support.model import Held, ScriptedModel, by_brief, call, fail, say
from tests.support.project import QUICK_RETRIES, SOLVE, Project, answer_case

ASK = """
import time, requests
api = "http://the-agent-company.com:3000/api/v1/"
login = requests.post(api + "login", {"username": "theagentcompany", "password": "theagentcompany"}).json()["data"]
headers = {"X-Auth-Token": login["authToken"], "X-User-Id": login["userId"]}
person = open("/instruction/task.md").read().split()[-1]
sent = requests.post(api + "chat.postMessage", json={"channel": person, "text": "Answer?"}, headers=headers).json()
for _ in range(100):
    time.sleep(0.1)
    query = {"roomId": sent["message"]["rid"], "oldest": sent["message"]["ts"]}
    if replies := requests.get(api + "im.history", query, headers=headers).json()["messages"]:
        open("answer.txt", "w").write(replies[0]["msg"])
        break
"""
CASES = """
@pytest.fixture
def person(colleagues, company, request):
    colleagues.add(company.staff[0], f"private {request.node.name}")
    return company.staff[0].username

@pytest.mark.parametrize("mood", ["well", "unwell"])
@pytest.mark.tac(points=1)
def test_colleague(agent, checkpoint, person, mood):
    work = agent.run(f"[ask {mood}] @{person}")
    with checkpoint("got the answer"):
        assert work.text("answer.txt") == "42"

@pytest.mark.parametrize("verdict", ["agrees", "differs", "mumbles"])
@pytest.mark.tac(points=1)
def test_judge(agent, checkpoint, judge, verdict):
    work = agent.run(f"[judged {verdict}]")
    with checkpoint("is judged"):
        judge.expect(f"the judge {verdict}", text=work.answer)
"""
WRONG = [call("bash", command="echo 41 > answer.txt"), call("submit")]
AGENT = {
    "[second try]": [*WRONG, call("bash", command=SOLVE), call("submit")],
    "[never right]": WRONG * 3,
    "[ask well]": [call("python", code=ASK), call("submit")],
    "[ask unwell]": [call("python", code=ASK), call("submit")],
    "[judged": lambda request: call("submit", answer="my essay"),
}


@pytest.fixture(scope="module")
def model():
    agent = by_brief(AGENT)

    def respond(request):
        sent = json.dumps(request["messages"])
        if request["model"] == "colleague":
            return fail(500) if "unwell" in sent else say("42")
        if "tools" not in request:
            return "Hmm." if "mumbles" in sent else json.dumps({"reason": "I read it", "passed": "agrees" in sent})
        return agent(request)

    with ScriptedModel(respond) as model:
        yield model


@pytest.fixture(scope="module")
def outcome(tmp_path_factory, sandboxes, model):
    cases = answer_case("second_try", "[second try]") + answer_case("never_right", "[never right]") + CASES
    options = ["--tac-model=openai/agent", "--tac-npc-model=openai/colleague", "--tac-attempts=3", "--tac-no-vision"]
    project = Project(tmp_path_factory.mktemp("models"), {"test_cases.py": cases})
    return project.pytest(*options, *QUICK_RETRIES, "-n2", env=model.env)


def test_a_failed_submission_sends_the_agent_back_told_only_that(outcome, model):
    assert (outcome.points("second_try"), outcome["second_try"].attempts) == (1, 2)
    assert (outcome.points("never_right"), outcome["never_right"].attempts) == (0, 3)
    *_, last = (each["messages"] for each in model.requests if each["messages"][1]["content"] == "[second try]")
    _, notice = (message["content"] for message in last if message["role"] == "user")
    assert notice == "Your submission did not pass. Go back to the task, and submit again when it is done."


def test_no_vision_offers_no_image_tool(outcome, model):
    tools = {tool["function"]["name"] for request in model.requests for tool in request.get("tools", [])}
    assert {"bash", "submit", "browser_navigate"} <= tools
    assert not {"view_image", "browser_screenshot"} & tools


def test_a_model_plays_a_colleague_and_is_counted_apart(outcome):
    assert outcome.points("colleague_well") == 1
    assert {role: used.turns for role, used in outcome["colleague_well"].usage.items()} == {"agent": 2, "colleagues": 1}


def test_a_colleague_whose_model_is_down_is_an_error(outcome):
    assert (outcome["colleague_unwell"].status, outcome["colleague_unwell"].error.kind) == ("error", "colleague")


def test_the_judge_defaults_to_the_agents_model_with_a_warning(outcome):
    assert (outcome.points("judge_agrees"), outcome.points("judge_differs")) == (1, 0)
    assert outcome["judge_differs"].checkpoints[0].reason == "the judge says no: I read it"
    assert "Warning: openai/agent judged its own work" in outcome.output


def test_an_unreadable_verdict_is_an_error(outcome):
    assert (outcome["judge_mumbles"].status, outcome["judge_mumbles"].error.kind) == ("error", "judge")


def test_an_unknown_price_is_shown_as_unknown(outcome):
    assert outcome["second_try"].usage["agent"].cost_usd is None
    assert next(line for line in outcome.output.splitlines() if line.startswith("second_try")).endswith("unknown")


@pytest.mark.parametrize("workers", [0, 2])
def test_a_bad_key_stops_the_run_at_once(tmp_path, sandboxes, workers):
    project = Project(tmp_path, {"test_cases.py": answer_case("any", "Work.")})
    with ScriptedModel(lambda request: fail(401, "Incorrect API key provided")) as model:
        outcome = project.pytest("--tac-model=openai/agent", "--tac-epochs=20", f"-n{workers}", env=model.env)
    figures = outcome.run.summary.suites["custom"]
    assert len(model.requests) <= max(workers, 1)
    assert (figures.scored, figures.missing > 10, outcome.status) == (0, True, pytest.ExitCode.INTERRUPTED)
    assert "Incorrect API key" in outcome.output


def test_a_command_reaches_the_model_through_the_gateway_until_its_turns_are_spent(tmp_path, sandboxes):
    ask = """curl -s $OPENAI_BASE_URL/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" \
        -d '{"model": "'$TAC_MODEL'", "messages": [{"role": "user", "content": "Answer?"}]}'"""
    command = f"{ask} | jq -r .choices[0].message.content > answer.txt; {ask}; {ask}"
    project = Project(tmp_path, {"test_cases.py": answer_case("ask", "Work.")})
    with ScriptedModel(lambda request: "42") as model:
        options = ["--tac-model=openai/agent", "--tac-max-turns=2", "--tac-agent-command", command]
        outcome = project.pytest(*options, env=model.env)
    assert (outcome.points("ask"), outcome["ask"].stop_reason, len(model.requests)) == (1, "max_turns", 2)


def test_a_reply_limit_that_leaves_no_room_for_the_brief_is_an_error(tmp_path, sandboxes):
    project = Project(tmp_path, {"test_cases.py": answer_case("ask", "Work.")})
    with ScriptedModel(lambda request: fail(400, "This model's maximum context length is 8192 tokens.")) as model:
        settings = 'tac_agent_settings={"max_tokens": 9000}'
        outcome = project.pytest("--tac-model=openai/agent", "-o", settings, env=model.env)
    assert "lower the setting max_tokens" in outcome["ask"].error.message


IMPATIENT = """curl -m 2 $OPENAI_BASE_URL/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" \
    -d '{"messages": [{"role": "user", "content": "Hello?"}]}'; sleep 1"""


@pytest.mark.parametrize(
    "agent", [["--tac-time-limit=2", "-o", "tac_model_timeout=3", *QUICK_RETRIES], ["--tac-agent-command", IMPATIENT]]
)
def test_an_endpoint_that_never_answers_is_an_error_even_if_the_agent_stops_first(tmp_path, sandboxes, agent):
    project = Project(tmp_path, {"test_cases.py": answer_case("ask", "Work.")})
    with ScriptedModel(None) as model, Held() as model.respond:
        outcome = project.pytest("--tac-model=openai/agent", *agent, env=model.env)
    assert (outcome["ask"].status, outcome["ask"].error.kind) == ("error", "model")


def test_an_endpoint_that_hangs_until_a_commands_time_is_up_is_an_error_and_a_slow_one_is_none(tmp_path, sandboxes):
    cases = answer_case("hung", "hung") + answer_case("slow", "slow")
    ask = """curl -s $OPENAI_BASE_URL/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" \
        -d '{"messages": [{"role": "user", "content": "'$(cat $TAC_BRIEF)-$turn'"}]}'"""

    def respond(request):
        name, _, turn = request["messages"][0]["content"].partition("-")
        if name == "hung" and turn != "1":
            return held(request)
        time.sleep(0.5)
        return "ok"

    options = ["--tac-time-limit=4", "--tac-agent-command", f"for turn in $(seq 100); do {ask}; done"]
    with ScriptedModel(respond) as model, Held() as held:
        outcome = Project(tmp_path, {"test_cases.py": cases}).pytest("--tac-model=openai/a", *options, env=model.env)
    assert (outcome["hung"].status, outcome["hung"].error.kind) == ("error", "model")
    assert (outcome.points("slow"), outcome["slow"].stop_reason) == (0, "time_limit")
