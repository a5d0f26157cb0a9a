"""Trajectories against Harbor's own validator."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tac_plugin.agents.trajectory import Trajectory
from tac_plugin.schema.usage import Usage
from tac_plugin.util.cache import cache_folder, once
from tests.support.model import ScriptedModel, by_brief, call, calls, fail, say
from tests.support.processes import wait_until
from tests.support.project import QUICK_RETRIES, SOLVE, Project, answer_case

pytestmark = pytest.mark.slow

LOCK = Path(__file__).with_name("harbor.txt")
DRAW = "from PIL import Image; Image.new('RGB', (64, 48), 'red').save('a.png')"
THINKING = call("python", code=DRAW)
THINKING.body["choices"][0]["message"]["reasoning_content"] = "First a picture."
SCRIPTS = {
    "[works]": [
        THINKING,
        calls(("view_image", {"path": "a.png"}), ("bash", "{not json"), ("no_such_tool", {})),
        say("Thinking aloud, with \x00 and \u202e."),
        call("bash", command=SOLVE),
        call("submit"),
    ],
    "[breaks]": [call("bash", command="true"), fail(500), fail(500)],
}
PROGRAM = f"""
import base64, os, requests
{DRAW}
def ask(messages):
    tools = [{{"type": "function", "function": {{"name": "bash", "parameters": {{"type": "object"}}}}}}]
    key = {{"Authorization": "Bearer " + os.environ["OPENAI_API_KEY"]}}
    body = {{"model": "any", "messages": messages, "tools": tools}}
    return requests.post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", json=body, headers=key).json()["choices"][0]["message"]
url = "data:image/png;base64," + base64.b64encode(open("a.png", "rb").read()).decode()
messages = [{{"role": "user", "content": [{{"type": "text", "text": "Look."}}, {{"type": "image_url", "image_url": {{"url": url}}}}]}}]
reply = ask(messages)
ask([*messages, reply, {{"role": "tool", "tool_call_id": reply["tool_calls"][0]["id"], "content": "done"}}])
"""


@pytest.fixture(scope="module")
def validate():
    """Harbor asks for Python 3.12 and much else, but its validator imports only pydantic, and runs on ours."""
    library = cache_folder() / f"harbor-{LOCK.read_text().strip()[-12:]}"
    options = "--quiet --no-deps --no-compile --ignore-requires-python --require-hashes --upgrade"
    install = [sys.executable, "-m", "pip", "install", *options.split(), "--target", library, "-r", LOCK]
    once(library.with_suffix(".installed"), lambda: subprocess.run(install, check=True))

    def validate(path):
        command = [sys.executable, "-m", "harbor.utils.trajectory_validator", path]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": str(library)}, capture_output=True, text=True)

    return validate


@pytest.fixture
def project(tmp_path, sandboxes):
    return Project(tmp_path, {"test_cases.py": answer_case("works", "[works]"), "solution.py": "print('done')"})


def check(validate, outcome, task="works"):
    """Returns the steps. The validator does not check the count of them."""
    verdict = validate(outcome.evidence(task) / "trajectory.json")
    assert verdict.returncode == 0, verdict.stderr
    trajectory = outcome.trajectory(task)
    assert trajectory["final_metrics"]["total_steps"] == len(trajectory["steps"])
    return trajectory["steps"]


def test_react_with_pictures_bad_calls_and_an_outage(validate, project):
    project.write({"test_more.py": answer_case("breaks", "[breaks]")})
    with ScriptedModel(by_brief(SCRIPTS)) as model:
        outcome = project.pytest("--tac-model=openai/gpt-4o", *QUICK_RETRIES, env=model.env)
    assert (outcome.points("works"), outcome["breaks"].status) == (1, "error")
    assert all(part in json.dumps(check(validate, outcome)) for part in ("image/jpeg", "unparsed", "First a picture"))
    assert len(check(validate, outcome, "breaks")) == 3

    shutil.rmtree(outcome.evidence("works") / "images")
    refusal = validate(outcome.evidence("works") / "trajectory.json")
    assert refusal.returncode == 1 and "image file does not exist" in refusal.stderr


def test_a_command_that_calls_the_model(validate, project):
    with ScriptedModel(lambda request: call("bash", command="ls")) as model:
        command = f"python3 - <<'END'\n{PROGRAM}\nEND"
        outcome = project.pytest("--tac-model=openai/agent", "--tac-agent-command", command, env=model.env)
    steps = check(validate, outcome)
    assert sum("metrics" in step for step in steps) == 2 and "image/png" in json.dumps(steps)


def test_uncounted_calls(validate, tmp_path):
    trajectory = Trajectory(tmp_path, "react", "model")
    trajectory.act("Done.", usage=Usage(turns=1, uncounted_calls=1))
    verdict = validate(tmp_path / "trajectory.json")
    assert verdict.returncode == 0, verdict.stderr
    saved = json.loads((tmp_path / "trajectory.json").read_bytes())
    assert saved["final_metrics"]["extra"] == saved["steps"][0]["metrics"]["extra"] == {"uncounted_calls": 1}


@pytest.mark.parametrize(("agent", "count"), [("reference", 2), ("noop", 1)])
def test_agents_without_a_model(validate, project, agent, count):
    assert len(check(validate, project.pytest(f"--tac-agent={agent}"))) == count


def test_the_manual_agent(validate, project):
    process, finish = project.start("--tac-agent=manual")
    try:
        wait_until(lambda: any(process.run_folder.glob("cases/*/*/*/waiting.json")))
        project.tac_eval("exec", process.run_folder, "works", SOLVE, check=True)
        project.tac_eval("submit", process.run_folder, "works", check=True)
    except BaseException:
        process.terminate()
        raise
    assert len(check(validate, finish())) == 3
