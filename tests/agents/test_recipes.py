"""The manual's recipes with the real programs, each installed once by its recipe's own line."""

import http.client
import io
import json
import re
from functools import cache
from pathlib import Path

import pytest

from tac_plugin.agents.traffic import GATEWAY_PORT
from tac_plugin.sandbox.spec import SandboxSpec
from tests.support import recording_relay
from tests.support.model import ScriptedModel, as_chat, by_brief, call, calls, cut, fail, fail_in_stream, in_order, say
from tests.support.project import CONFTEST, Project, answer_case

pytestmark = pytest.mark.slow

MANUAL = Path(__file__).parents[2] / "docs/reference/harnesses.md"
RECIPES = dict(re.findall(r"^### (.+)\n\n```bash\n((?s:.+?))```", MANUAL.read_text(), re.MULTILINE))
BRIEF = "Write the vault's number to answer.txt."
WORK = "echo $((40 + 2)) > answer.txt; echo wrote-$(cat answer.txt)"
PATCH = "*** Begin Patch\n*** Add File: answer.txt\n+42\n*** End Patch\n"
WINDOW = 50_000
OVERFLOW = re.compile("prompt is too long|exceeds the context window")
KEPT = re.compile("anthropic-(beta|version)|openai-beta|x-(codex|openai)-.*")
RELAY_PORT = 18081
RECORD = f"""
python3 /tmp/relay.py {RELAY_PORT} {GATEWAY_PORT} /workspace/sent > /dev/null 2>&1
export ANTHROPIC_BASE_URL=http://127.0.0.1:{RELAY_PORT} OPENAI_BASE_URL=http://127.0.0.1:{RELAY_PORT}/v1
"""
ON_SYSTEM = """
import dataclasses, pathlib, pytest

@pytest.fixture(autouse=True)
def installed(tac_trial):
    sandbox = dataclasses.replace(tac_trial.setup.sandbox, system={system!r})
    tac_trial.set_up(dataclasses.replace(tac_trial.setup, sandbox=sandbox))
    tac_trial.world.sandbox.put("/tmp/relay.py", pathlib.Path({relay!r}).read_bytes())
"""


def install_line(client):
    (line,) = [line for line in RECIPES[client].splitlines() if "pip install" in line]
    return line


def project_with(client, sandboxes, folder, cases):
    def install(sandbox):
        result = sandbox.run(install_line(client), timeout=900)
        assert result.ok, result.output

    system = sandboxes.derive(SandboxSpec(network="packages"), install_line(client), install)
    conftest = CONFTEST + ON_SYSTEM.format(system=system, relay=recording_relay.__file__)
    return Project(folder, {"test_cases.py": cases}, conftest=conftest)


def requests_in(folder):
    """The path, headers and body of each POST that the relay saw."""
    for connection in folder.iterdir():
        stream = io.BytesIO(connection.read_bytes())
        while line := stream.readline():
            (method, path, _), headers = line.decode().split(), http.client.parse_headers(stream)
            body = stream.read(int(headers.get("Content-Length", 0)))
            if method == "POST":
                yield path, headers, json.loads(body)


def script_of(client, name, model):
    """Each writes the answer only after its mishap, so that full marks show that the client went on."""
    if client == "Claude Code":
        tool, arguments = "Bash", lambda command: {"command": command}
    else:
        # Codex gives the models that it knows as current one tool, which runs JavaScript.
        tool, arguments = "exec", lambda command: f"text(await tools.exec_command({json.dumps({'cmd': command})}))"

    def shell(command):
        return calls((tool, arguments(command)))

    def fill(request):
        if not any(map(OVERFLOW.search, model.refusals)):
            return shell(f"{WORK}; seq 5000")
        return "<summary>[full] is done.</summary>" if "summary" in str(as_chat(request)["messages"][-1]) else "Done."

    patch = f"text(await tools.apply_patch({json.dumps(PATCH)}))"
    announced = calls((tool, arguments("echo 41 > answer.txt")), text="I will write it now.")
    look, ending = shell("ls"), (shell(WORK), "Done.")
    return {
        "plain": in_order(look, calls((tool, arguments(WORK)), text="Writing."), "Done."),
        "patch": in_order(look, calls(("exec", patch), text="Patching."), "Done."),
        "patch_tool": in_order(look, calls(("apply_patch", PATCH), text="Patching."), "Done."),
        "cut_in_reasoning": in_order(look, cut(announced, after=3), *ending),
        "cut_in_call": in_order(look, cut(announced, after=-4), *ending),
        "failed_in_text": in_order(look, fail_in_stream(say("I will write it now."), -5, fail(529)), *ending),
        "full": fill,
    }[name]


RUNS = {
    "claude": ("Claude Code", "anthropic/claude-sonnet-5-5", "plain cut_in_reasoning failed_in_text full"),
    "claude with a budget": ("Claude Code", "anthropic/claude-haiku-4-5", "plain"),
    "codex": ("Codex", "openai/responses/gpt-6-luna", "plain patch cut_in_reasoning cut_in_call failed_in_text full"),
    "codex with a patch tool": ("Codex", "openai/responses/gpt-5.5", "patch_tool"),
}


@pytest.fixture(scope="module")
def play(sandboxes, tmp_path_factory):
    """Runs a recipe offline on its maker's API, with the relay between the client and the gateway."""

    @cache
    def play(run):
        client, name, cases = RUNS[run]
        source = "".join(answer_case(case, f"[{case}]") for case in cases.split())
        project = project_with(client, sandboxes, tmp_path_factory.mktemp("recipe"), source)
        command = RECORD + RECIPES[client].replace(install_line(client), "")
        with ScriptedModel(None, thinking=True, window=WINDOW) as model:
            model.respond = by_brief({f"[{case}]": script_of(client, case, model) for case in cases.split()})
            options = [f"--tac-model={name}", "--tac-network=none", "--tac-agent-command", command]
            return project.pytest(*options, env=model.env), model

    return play


def requests_of(model, case):
    received = zip(model.paths, model.headers, model.requests, strict=True)
    return [(path, headers, body) for path, headers, body in received if f"[{case}]" in json.dumps(body)]


def comparable(requests):
    def beta_headers(headers):
        return {name.lower(): value for name, value in headers.items() if KEPT.fullmatch(name.lower())}

    each = ([path, beta_headers(headers), body | {"model": None}] for path, headers, body in requests)
    return sorted(each, key=lambda request: json.dumps(request, sort_keys=True))


@pytest.mark.parametrize("run", RUNS)
def test_requests_reach_the_makers_api_unchanged(play, run):
    outcome, model = play(run)
    scored = [result.task for result in outcome.run.results if result.status == "scored"]
    assert scored
    for case in scored:
        recorded = list(requests_in(outcome.evidence(case) / "workspace/sent"))
        if (run, case) == ("claude", "cut_in_reasoning"):
            # Claude Code asks again without a stream, and the gateway streams every call from the provider.
            (retry,) = [body for _, _, body in recorded if not body["stream"]]
            retry["stream"] = True
        sent = comparable(recorded)
        assert len(sent) >= 3 and all(any("beta" in name for name in headers) for _, headers, _ in sent)
        assert comparable(requests_of(model, case)) == sent
    assert "translated" not in outcome.output


@pytest.mark.parametrize(
    ("run", "case", "signs"),
    [
        ("claude", "plain", ['"type": "adaptive"', '"signature"', '"cache_control"']),
        ("claude with a budget", "plain", ['"budget_tokens": 31999', '"signature"']),
        ("codex", "plain", ['"encrypted_content"', '"phase": "commentary"', '"prompt_cache_key"']),
        ("codex", "patch", ['"custom_tool_call_output"']),
        ("codex with a patch tool", "patch_tool", ['"custom_tool_call_output"', '"syntax": "lark"']),
    ],
)
def test_a_client_solves_a_case_on_its_makers_api_with_reasoning(play, run, case, signs):
    outcome, model = play(run)
    assert (outcome.points(case), outcome[case].stop_reason) == (1, "submitted")
    *_, (_, _, last) = requests = requests_of(model, case)
    assert outcome[case].usage["agent"].turns == len(requests) == 3
    assert [sign for sign in signs if sign not in json.dumps(last)] == []
    assert re.search("wrote-42|Add File: answer.txt", outcome.transcript(case))


@pytest.mark.parametrize(
    ("run", "case"),
    [
        ("claude", "cut_in_reasoning"),
        ("claude", "failed_in_text"),
        ("codex", "cut_in_reasoning"),
        ("codex", "cut_in_call"),
    ],
)
def test_a_client_gets_over_a_stream_that_breaks_after_its_first_output(play, run, case):
    outcome, _ = play(run)
    assert (outcome.points(case), outcome[case].stop_reason) == (1, "submitted")
    calls_made = map(json.loads, (outcome.evidence(case) / "calls/agent.jsonl").read_text().splitlines())
    assert ["error" in each for each in calls_made] == [False, True, False, False]


def test_a_retry_that_the_provider_refuses_is_an_error_and_no_zero(play):
    """Codex keeps the finished items of a broken stream, even reasoning that nothing follows."""
    result = play("codex")[0]["failed_in_text"]
    assert (result.status, result.error.kind) == ("error", "model")
    assert "without its required following item" in result.error.message


@pytest.mark.parametrize(("run", "reason"), [("claude", "submitted"), ("codex", "command_failed")])
def test_a_full_context_is_scored(play, run, reason):
    """Claude Code summarises its history and goes on, and Codex stops."""
    outcome, model = play(run)
    assert any(map(OVERFLOW.search, model.refusals))
    assert (outcome.points("full"), outcome["full"].stop_reason) == (1, reason)


@pytest.mark.parametrize(
    ("client", "work", "ending", "note"),
    [
        ("Claude Code", call("Bash", command=WORK), "Done.", "from Messages to Chat Completions, .*cache_control"),
        ("Codex", call("exec_command", cmd=WORK), "Done.", "from Responses to Chat Completions, .*prompt_cache_key"),
        (
            "mini-swe-agent",
            call("bash", command=WORK),
            call("bash", command="echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT"),
            None,
        ),
    ],
    ids=["claude-code", "codex", "mini-swe-agent"],
)
def test_a_recipe_as_written_solves_a_case_on_chat_completions(tmp_path, sandboxes, client, work, ending, note):
    def respond(request):
        return ending if any(message["role"] == "tool" for message in request["messages"]) else work

    cases = answer_case("ask", BRIEF, fixtures="owncloud")
    project = project_with(client, sandboxes, tmp_path, cases) if note else Project(tmp_path, {"test_cases.py": cases})
    with ScriptedModel(respond) as model:
        outcome = project.pytest("--tac-model=openai/agent", "--tac-agent-command", RECIPES[client], env=model.env)
    assert (outcome.points("ask"), outcome["ask"].stop_reason) == (1, "submitted")
    assert outcome["ask"].usage["agent"].turns == len(model.requests)
    asked = str(model.requests[0]["messages"])
    assert "number to answer.txt" in asked and "the-agent-company.com:8092" in asked
    assert "wrote-42" in outcome.transcript("ask") and "vault" not in outcome.transcript("ask")
    if note:
        assert re.search(f"translated {note}.*streaming", outcome.output)
    else:
        assert "translated" not in outcome.output
