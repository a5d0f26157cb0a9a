"""The real OpenClaw, against a scripted model. Each start of it takes some ten seconds, so the cases do much at once."""

import json
import os
import re
from contextlib import contextmanager

import pytest

from tac_plugin.agents import openclaw_download
from tac_plugin.agents.openclaw_config import OpenClawSettings, configuration
from tac_plugin.agents.openclaw_process import OpenClaw
from tac_plugin.agents.openclaw_system import LAUNCHER, PROGRAM, ensure_openclaw, with_openclaw
from tac_plugin.agents.traffic import GATEWAY_PORT
from tac_plugin.errors import ModelOutage, Outage, Refusal
from tac_plugin.gateway.protocol import ADAPTED
from tac_plugin.sandbox.debian import recipe
from tac_plugin.sandbox.docker import DockerSandboxes
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.sandbox.store import systems_folder
from tac_plugin.services.base import PASSWORD
from tac_plugin.trial.agent_phase import NOT_ACCEPTED
from tac_plugin.util.clock import AgentClock, OutOfTime
from tests.suites.briefcase.judge_rig import open_judge_rig, pictures_of, text_of
from tests.support.model import MARKER_KEY, Held, ScriptedModel, as_chat, call, calls, fail, in_order, say
from tests.support.project import QUICK_RETRIES, SOLVE, Project, answer_case

slow = pytest.mark.slow
TURNS = 7
TOO_LONG = fail(400, "This model's maximum context length is 8192 tokens")
OPTIONS = ["--tac-agent=openclaw", "--tac-model=openai/agent", "--tac-network=none"]
DRAW = "python3 -c \"from PIL import Image; Image.new('RGB', (64, 64), 'red').save('red.png')\""
LOOK_AROUND = f"""env; cat /var/lib/openclaw/config.json; echo "programs: $(which python3 node)."
curl -s http://the-agent-company.com:8092/status.php
{DRAW}
echo Plant-$((6 * 7)) > AGENTS.md; echo PLANTED=by-the-task > .env; touch /var/lib/openclaw/left-behind"""


def shell(command):
    return call("exec", command=command)


def solve():
    return call("write", path="answer.txt", content="42")


def then_always(*replies):
    remaining = iter(replies)
    return lambda request: next(remaining, replies[-1])


SCRIPTS = {
    "tour": in_order(
        shell(LOOK_AROUND),
        calls(("view_image", {"path": "red.png"}), ("exec", {"command": "sleep 600"})),
        say("I have looked."),
        shell(f'{SOLVE}; echo "planted: $PLANTED."'),
        say("It is 42."),
    ),
    "endless": then_always(
        solve(), *(call("read", path="/var/lib/openclaw/left-behind", offset=n + 1) for n in range(TURNS))
    ),
    "context_full": then_always(solve(), TOO_LONG),
    "outage": then_always(solve(), fail(503)),
    "crash": in_order(solve(), shell("kill -9 $(pgrep -x openclaw-agent); sleep 60")),
}


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    """The outcome, and each case's requests. Cases run in turn, and a request to summarise need not hold the brief."""
    requests, playing = {name: [] for name in SCRIPTS}, []

    def respond(request):
        playing.extend(name for name in SCRIPTS if f"[{name}]" in text_of(request))
        requests[playing[-1]].append(request)
        return SCRIPTS[playing[-1]](request)

    cases = "".join(answer_case(name, f"[{name}]", fixtures="owncloud" * (name == "tour")) for name in SCRIPTS)
    project = Project(tmp_path_factory.mktemp("openclaw"), {"test_cases.py": cases})
    limits = [f"--tac-max-turns={TURNS}", "--tac-attempts=2", "--tac-command-timeout=10"]
    with ScriptedModel(respond) as model:
        settings = ["-o", 'tac_harness_settings={"max_tokens": 1234}']
        return project.pytest(*OPTIONS, *limits, *settings, *QUICK_RETRIES, env=model.env), requests


@slow
def test_a_second_attempt_continues_the_conversation_and_is_scored(played):
    outcome, requests = played
    assert outcome.points("tour") == 1
    assert (outcome["tour"].attempts, outcome["tour"].stop_reason) == (2, "submitted")
    assert outcome["tour"].usage["agent"].turns == 5
    resumed = requests["tour"][3]
    assert NOT_ACCEPTED in text_of(resumed, "user") and "I have looked." in text_of(resumed, "assistant")


@slow
def test_it_is_told_of_the_services_and_has_the_tasks_own_tools(played):
    first, second, third, *_ = played[1]["tour"]
    assert "the-agent-company.com:8092" in text_of(first, "user") and PASSWORD in text_of(first, "user")
    assert first["max_completion_tokens"] == 1234
    names = {tool["function"]["name"] for tool in first["tools"]}
    assert names == {"exec", "read", "write", "edit", "apply_patch", "view_image"}
    assert '"installed"' in text_of(second, "tool")
    assert "programs: /usr/local/bin/python3." in text_of(second, "tool")
    assert len(pictures_of(third)) == 1
    assert "timed out after 10 seconds" in text_of(third, "tool")


@slow
def test_the_sandbox_holds_no_provider_key_and_no_earlier_case(played):
    requests = played[1]
    seen = text_of(requests["tour"][1], "tool")
    assert "baseUrl" in seen and "OPENCLAW_HOME" in seen and MARKER_KEY not in seen
    assert "[tour]" not in text_of(requests["endless"][0])
    assert re.search("not found|no such file", text_of(requests["endless"][2], "tool"), re.IGNORECASE)


@slow
def test_the_workspace_holds_only_the_models_files_and_they_do_not_configure_openclaw(played):
    outcome, requests = played
    kept = {path.name for path in (outcome.evidence("tour") / "workspace").iterdir()}
    assert kept == {"answer.txt", "red.png", "AGENTS.md", ".env"}
    assert "Plant-42" not in text_of(requests["tour"][-1])
    assert "planted: ." in text_of(requests["tour"][-1], "tool")


@slow
def test_the_trajectory_has_each_call_once_with_its_result(played):
    outcome = played[0]
    steps = [step for step in outcome.trajectory("tour")["steps"] if step["source"] == "agent"]
    assert [[c["function_name"] for c in step.get("tool_calls", [])] for step in steps] == [
        ["exec"],
        ["view_image", "exec"],
        [],
        ["exec"],
        [],
    ]
    assert '"type": "image"' in json.dumps(steps[1]["observation"])
    assert '"installed"' in outcome.transcript("tour") and "[tour]" not in outcome.transcript("tour")


@slow
@pytest.mark.parametrize(("task", "reason"), [("endless", "max_turns"), ("context_full", "context_full")])
def test_a_limit_ends_scored_with_the_work_so_far(played, task, reason):
    outcome, requests = played
    assert (outcome.points(task), outcome[task].stop_reason) == (1, reason)
    assert task != "endless" or len(requests[task]) == TURNS


@slow
@pytest.mark.parametrize(
    ("task", "kind", "words"), [("outage", "model", "503"), ("crash", "harness", "OpenClaw failed")]
)
def test_a_fault_that_is_not_the_models_gives_no_score(played, task, kind, words):
    result = played[0][task]
    assert (result.status, result.error.kind) == ("error", kind)
    assert words in result.error.message


@slow
def test_it_works_on_anthropics_api_and_its_thinking_goes_back(tmp_path, sandboxes):
    project = Project(tmp_path, {"test_cases.py": answer_case("ask", "Work.")})
    looks = calls(("view_image", {"path": "red.png"}), ("exec", {"command": "ls"}), text="Looking.")
    with ScriptedModel(in_order(shell(DRAW), looks, solve(), "It is 42."), thinking=True) as model:
        outcome = project.pytest(*OPTIONS, "--tac-model=anthropic/claude-sonnet-5-5", env=model.env)
    assert (outcome.points("ask"), outcome["ask"].stop_reason) == (1, "submitted")
    assert (model.refusals, model.paths) == ([], ["/v1/messages"] * 4)
    last = model.requests[-1]
    replies = [[block["type"] for block in each["content"]] for each in last["messages"] if each["role"] == "assistant"]
    assert [kinds.count("thinking") for kinds in replies] == [1, 3, 1]
    assert len(pictures_of(as_chat(last))) == 1


@contextmanager
def without_vision(sandboxes, folder):
    """OpenClaw, its sandbox and its model, for tests that decide when the time is up."""
    with (
        open_judge_rig(sandboxes, small=True) as rig,
        sandboxes.start(with_openclaw(sandboxes, SandboxSpec(), print)) as sandbox,
    ):
        session = rig.gateway.open("judge", folder / "calls.jsonl")
        sandbox.forward(GATEWAY_PORT, rig.gateway.endpoint.connect)
        url = f"http://127.0.0.1:{GATEWAY_PORT}{ADAPTED}/v1"
        place = {"url": url, "token": session.token, "workspace": "/workspace"}
        config = configuration(OpenClawSettings(), **place, vision=False, command_timeout=900)
        yield OpenClaw(sandbox, session, config, folder), sandbox, rig.model


@slow
def test_our_clock_ends_it_and_without_vision_it_sends_no_picture(sandboxes, tmp_path):
    with without_vision(sandboxes, tmp_path) as (openclaw, sandbox, model):
        model.reset(in_order(call("read", path="red.png"), shell("touch begun; sleep 600")))
        assert sandbox.run(DRAW).ok

        with pytest.raises(Outage, match="before OpenClaw had one answer"):
            openclaw.tell("Work.", AgentClock(0, lambda: 0), lambda: None)
        with pytest.raises(OutOfTime):
            openclaw.tell("Work.", AgentClock(600, lambda: -600 * sandbox.run("test -e begun").ok), lambda: None)

        assert not sandbox.run("pgrep 'sleep|node|openclaw'").output
        last = model.requests[-1]
        assert "image" in text_of(last, "tool") and not pictures_of(last)
        assert "view_image" not in json.dumps(last["tools"])


@slow
def test_an_endpoint_that_answers_once_and_then_hangs_is_an_outage_at_the_time_limit(sandboxes, tmp_path):
    with without_vision(sandboxes, tmp_path) as (openclaw, sandbox, model), Held() as hanging:
        model.reset(in_order(solve(), hanging))
        with pytest.raises(ModelOutage, match="had not answered when its caller gave up: it was silent"):
            openclaw.tell("Work.", AgentClock(600, lambda: -600 * hanging.arrived.is_set()), lambda: None)
        assert sandbox.get("answer.txt") == b"42"


@slow
def test_another_local_system_gets_it_with_no_second_copy(sandboxes):
    other = sandboxes.derive(SandboxSpec(), "a system with /opt/own", lambda box: box.put("/opt/own", "kept"))
    with_openclaw(sandboxes, SandboxSpec(), print)
    installed = set(systems_folder().glob(f"*{LAUNCHER}"))
    spec = with_openclaw(sandboxes, SandboxSpec(system=other, pristine=True), print)
    with sandboxes.start(spec) as sandbox:
        assert openclaw_download.VERSION in sandbox.run(f"{PROGRAM} --version").output
        assert sandbox.get("/opt/own") == b"kept"
    assert installed and set(systems_folder().glob(f"*{LAUNCHER}")) == installed


@slow
@pytest.mark.docker
def test_an_official_tasks_container_gets_it_with_no_new_image(engine):
    containers, spec = DockerSandboxes(print), SandboxSpec(system=engine, pristine=True)
    assert with_openclaw(containers, spec, print) == spec
    with containers.start(spec) as sandbox:
        ensure_openclaw(sandbox, print)
        assert openclaw_download.VERSION in sandbox.run(f"{PROGRAM} --version").output


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ('{"window": 1}', "window: Extra inputs are not permitted. OpenClaw takes max_tokens, context_window_tokens"),
        ('{"context_window_tokens": 32000}', "max_tokens (32000) must be less than context_window_tokens"),
    ],
)
def test_wrong_settings_are_refused_before_any_call(tmp_path, settings, words):
    project = Project(tmp_path, {"test_cases.py": answer_case("any", "Work.")})
    with ScriptedModel(in_order()) as model:
        outcome = project.pytest(*OPTIONS, "-o", f"tac_harness_settings={settings}", env=model.env)
    assert outcome.status and words in outcome.output and not model.requests


@slow
def test_a_mirror_that_fails_is_named_without_its_password_and_leaves_nothing(tmp_path, monkeypatch):
    with ScriptedModel(in_order()) as mirror:  # answers every GET with a 501
        monkeypatch.setenv("TAC_CACHE", str(tmp_path))
        monkeypatch.setenv("CONDA_CHANNEL_ALIAS", f"http://me:hunter2@{mirror.address}/")
        with pytest.raises(Refusal, match="CONDA_CHANNEL_ALIAS") as refusal:
            openclaw_download.archive(print)
    assert mirror.address in str(refusal.value) and "hunter2" not in str(refusal.value)
    assert os.listdir(tmp_path) == ["locks"]  # noqa: PTH208


def test_every_package_is_locked_by_hash_and_by_no_address():
    packages = json.loads(recipe("package-lock.json", "openclaw"))["packages"]
    assert packages["node_modules/openclaw"]["version"] == openclaw_download.VERSION
    for path, package in packages.items():
        assert "resolved" not in package
        assert not path or package.get("inBundle") or package["integrity"].startswith("sha512-")
    for line in recipe("node-x86_64.txt", "openclaw").splitlines():
        assert re.fullmatch(r"[\w-]+ ==[\d.]+ \w+\[sha256=[0-9a-f]{64}\]", line)
