import base64
import io
import json

import pytest
from PIL import Image

from tests.support.browsing import last_result
from tests.support.model import MARKER_KEY, ScriptedModel, by_brief, call, calls, fail, say
from tests.support.project import QUICK_RETRIES, SOLVE, Project, answer_case

SOLVES = [call("bash", command=SOLVE), call("submit", answer="done")]
TOO_LONG = fail(400, "This model's maximum context length is 8192 tokens. Please reduce the length of the messages.")
DRAW = "from PIL import Image; Image.new('RGB', (3000, 1500), 'red').save('red.png'); print(6 * 7)"
RUNAWAY = "(while :; do echo >> child.txt; sleep .1; done) & while :; do echo >> parent.txt; sleep .1; done"

MORE_CASES = """
@pytest.mark.tac(points=2)
def test_runaway(agent, checkpoint, sandbox):
    agent.run("[runaway]")
    with checkpoint("nothing writes any more"):
        assert sandbox.run("a=$(wc -c child.txt parent.txt) && sleep 1 && [ \\"$a\\" = \\"$(wc -c child.txt parent.txt)\\" ]").ok
    with checkpoint("the server is up"):
        assert sandbox.run("curl -sf --retry 20 --retry-connrefused --retry-delay 1 localhost:8000").ok

@pytest.fixture
def doomed(sandbox):
    import socket
    def connect():
        sandbox.close()
        return socket.socketpair()[0]
    sandbox.forward(9999, connect)

@pytest.fixture
def helpful(colleagues, company):
    colleagues.add(company.staff[0], "The answer is 42.")
"""


def small_context(request):
    """Answers only requests under a size, and fills the context for eight turns."""
    if len(json.dumps(request["messages"])) > 30_000:
        return TOO_LONG
    small_context.turns += 1
    return call("bash", command="seq 3000") if small_context.turns <= 8 else SOLVES[small_context.turns - 9]


SCRIPTS = {
    "plain": SOLVES,
    "tools": [
        call("python", code=DRAW),
        call("view_image", path="red.png"),
        call("view_image", path="no.png"),
        *SOLVES,
    ],
    "malformed": [
        calls(("bash", '{"command": "ec'), ("teleport", {}), ("bash", {"cmd": "ls"}), ("bash", "[]")),
        say(""),
        say("Let me think."),
        *SOLVES,
    ],
    "chatty": lambda request: say("All done!"),
    "endless": lambda request: calls(*[("bash", {"command": SOLVE})] * 3),
    "crowded": small_context,
    "hopeless": lambda request: TOO_LONG,
    "flaky": [fail(429, headers={"Retry-After": "0"}), *SOLVES],
    "down": lambda request: fail(500, f"the key {MARKER_KEY} broke us"),
    "snooping": [call("bash", command="env; cat /proc/*/environ /proc/*/cmdline"), *SOLVES],
    "runaway": [
        call("bash", command="python3 -m http.server 8000 > /dev/null 2>&1 &"),
        call("bash", command=RUNAWAY),
        call("submit"),
    ],
    "dying": lambda request: call("bash", command="curl localhost:9999"),
    "unstaffed": SOLVES,
}
FIXTURES = {"dying": "doomed", "unstaffed": "helpful"}


@pytest.fixture(scope="module")
def model():
    small_context.turns = 0
    with ScriptedModel(by_brief({f"[{name}]": script for name, script in SCRIPTS.items()})) as model:
        yield model


@pytest.fixture(scope="module")
def outcome(tmp_path_factory, sandboxes, model):
    cases = (answer_case(name, f"[{name}]", fixtures=FIXTURES.get(name, "")) for name in SCRIPTS if name != "runaway")
    project = Project(tmp_path_factory.mktemp("react"), {"test_cases.py": "".join(cases) + MORE_CASES})
    options = ["--tac-command-timeout=8", "--tac-temperature=0.25", "--showlocals", *QUICK_RETRIES]
    return project.pytest(*options, env=model.env | {"TAC_MODEL": "openai/gpt-4o-mini"})


def requests_of(model, name):
    return [request for request in model.requests if f"[{name}]" == request["messages"][1]["content"]]


def test_the_model_in_tac_model_solves_a_case_and_its_use_is_counted(outcome, model):
    assert (outcome.points("plain"), outcome["plain"].stop_reason) == (1, "submitted")
    used = outcome["plain"].usage["agent"]
    assert (used.turns, used.prompt_tokens, used.completion_tokens) == (2, 200, 20)
    assert used.cost_usd > 0
    assert requests_of(model, "plain")[0]["temperature"] == 0.25
    assert "No model was run" not in outcome.output


def test_the_trajectory_pairs_each_call_with_its_result(outcome):
    system, user, work, submit = outcome.trajectory("plain")["steps"]
    assert [step["source"] for step in (system, user, work, submit)] == ["system", "user", "agent", "agent"]
    assert work["tool_calls"][0]["arguments"] == {"command": SOLVE}
    assert work["observation"]["results"][0]["source_call_id"] == work["tool_calls"][0]["tool_call_id"]


def test_python_runs_and_an_image_reaches_the_model_scaled_down(outcome, model):
    _, drawn, viewed, missed, *_ = requests_of(model, "tools")
    assert last_result(drawn) == "42\n"
    url = viewed["messages"][-1]["content"][0]["image_url"]["url"]
    picture = Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))
    assert picture.size == (1568, 784)
    assert picture.getpixel((9, 9))[0] > 240
    assert "Cannot open the image" in last_result(missed)


def test_malformed_calls_are_explained_and_the_history_stays_valid(outcome, model):
    assert outcome.points("malformed") == 1
    messages = requests_of(model, "malformed")[-1]["messages"]
    told = [message["content"] for message in messages if message["role"] == "tool"]
    assert [text.split(".")[0] for text in told[:3]] == [
        "The arguments were not a JSON object",
        "There is no tool teleport",
        "Wrong arguments",
    ]
    for sent in (each for message in messages for each in message.get("tool_calls", [])):
        assert isinstance(json.loads(sent["function"]["arguments"]), dict)


def test_a_model_that_never_acts_is_stopped_and_scored(outcome):
    assert (outcome.points("chatty"), outcome["chatty"].stop_reason) == (0, "no_action")


def test_the_turn_limit_counts_model_calls(outcome, model):
    assert len(requests_of(model, "endless")) == outcome["endless"].usage["agent"].turns == 100
    assert (outcome.points("endless"), outcome["endless"].stop_reason) == (1, "max_turns")


def test_a_full_context_is_shortened_and_the_work_goes_on(outcome, model):
    assert outcome.points("crowded") == 1
    assert len(requests_of(model, "crowded")) > outcome["crowded"].usage["agent"].turns == 10
    assert outcome.transcript("crowded").count("\n3000\n") == 8


def test_a_context_that_cannot_be_shortened_is_scored(outcome):
    assert (outcome.points("hopeless"), outcome["hopeless"].stop_reason) == (0, "context_full")


def test_a_passing_fault_is_retried_and_a_lasting_one_is_an_error(outcome):
    assert outcome.points("flaky") == 1
    assert (outcome["down"].status, outcome["down"].error.kind, outcome["down"].error.phase) == (
        "error",
        "model",
        "agent",
    )
    assert outcome.trajectory("down")["steps"][-1]["message"] == "[down]"


def test_the_key_is_in_no_file_output_or_sandbox(outcome, model):
    assert MARKER_KEY in model.headers[0]["Authorization"]
    assert "broke us" in outcome.output
    assert "PATH=" in outcome.transcript("snooping")
    files = [outcome.junit_file, *(path for path in outcome.folder.rglob("*") if path.is_file())]
    assert [path for path in files if MARKER_KEY.encode() in path.read_bytes()] == []
    assert MARKER_KEY not in outcome.output


def test_a_dead_sandbox_ends_the_case_within_one_call(outcome, model):
    assert (outcome["dying"].status, outcome["dying"].error.kind) == ("error", "sandbox")
    assert len(requests_of(model, "dying")) == 1


def test_a_timeout_ends_the_command_and_its_child_but_not_a_server(outcome, model):
    assert outcome.points("runaway") == 2
    assert "ran out of time" in last_result(requests_of(model, "runaway")[-1])


def test_colleagues_with_nobody_to_play_them_are_an_error_before_any_token(outcome, model):
    assert "--tac-npc-model" in outcome["unstaffed"].error.message
    assert requests_of(model, "unstaffed") == []
