"""The shipped examples against their schemas, and their commands as the engines would run them."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tac_plugin import load_run
from tac_plugin.reporting.gate import ExitStatus
from tests.support.model import MARKER_KEY, ScriptedModel, by_brief, call
from tests.support.project import CHECKOUT, Project, answer_case, environment

BIN = Path(sys.executable).parent
WORKFLOW = CHECKOUT / "examples/github-actions.yml"
SHARDS, MERGE = (CHECKOUT / "examples/kubernetes" / name for name in ("shards.yaml", "merge.yaml"))
CASES = {"test_cases.py": "".join(answer_case(name, f"[{name}]") for name in ("first", "second", "third"))}
GITHUB = [BIN / "check-jsonschema", "--builtin-schema", "vendor.github-workflows"]
KUBERNETES = [BIN / "kubernetes-validate", "--strict"]


def variables(**more):
    return environment({"PATH": f"{BIN}:{environment()['PATH']}", "PYTEST_ADDOPTS": "test_cases.py", **more})


@pytest.mark.parametrize(
    ("validator", "example", "key"),
    [(GITHUB, WORKFLOW, "fail-fast"), (KUBERNETES, SHARDS, "completionMode"), (KUBERNETES, MERGE, "backoffLimit")],
    ids=["workflow", "shards", "merge"],
)
def test_the_schema_takes_the_example_and_refuses_it_with_a_typo(tmp_path, validator, example, key):
    (typo := tmp_path / example.name).write_text(example.read_text().replace(f"{key}:", f"{key}x:"))
    assert subprocess.run([*validator, example]).returncode == 0
    refused = subprocess.run([*validator, typo], capture_output=True, text=True)
    assert refused.returncode and f"{key}x" in refused.stdout + refused.stderr


def run_job(workflow, name, home, artifacts, context, **more):
    """All but the installation, in a checkout of its own. Returns that."""
    job, checkout = workflow["jobs"][name], Project(home, CASES).folder

    def filled(text):
        return re.sub(r"\$\{\{ (.+?) \}\}", lambda expression: str(context[expression[1]]), text)

    for step in job["steps"]:
        action, given = step.get("uses", ""), step.get("with", {})
        if "upload-artifact" in action:
            (artifact := artifacts / filled(given["name"])).mkdir(parents=True)
            shutil.copy(checkout / filled(given["path"]), artifact)
        elif "download-artifact" in action:
            assert given["merge-multiple"]
            for file in artifacts.glob(f"{given['pattern']}/*"):
                shutil.copy(file, checkout)
        elif "run" in step and step["name"] != "Install":
            env = {key: filled(value) for each in (workflow, job, step) for key, value in each.get("env", {}).items()}
            subprocess.run(["bash", "-ec", step["run"]], cwd=checkout, env=variables(**env, **more), check=True)
    return checkout


@pytest.mark.slow
def test_the_workflow_runs_shards_apart_and_publishes_one_run(tmp_path, sandboxes):
    workflow, artifacts, page = yaml.safe_load(WORKFLOW.read_text()), tmp_path / "artifacts", tmp_path / "page.md"
    matrix = workflow["jobs"]["shard"]["strategy"]["matrix"]["shard"][:2]  # each starts a gateway
    solve = [call("bash", command="echo 42 > answer.txt; touch .hidden 'a:b?'"), call("submit")]
    with ScriptedModel(
        by_brief({"[first]": solve, "[second]": [call("submit")], "[third]": [call("submit")]})
    ) as model:
        for shard in matrix:
            context = {"matrix.shard": shard, "strategy.job-total": len(matrix), "secrets.OPENAI_API_KEY": MARKER_KEY}
            run_job(workflow, "shard", tmp_path / str(shard), artifacts, context, OPENAI_BASE_URL=model.url)
    run_job(workflow, "merge", tmp_path / "merge", artifacts, {}, GITHUB_STEP_SUMMARY=str(page))

    shutil.unpack_archive(artifacts / "run/run.tar", tmp_path, filter="data")
    run = load_run(tmp_path / "run")
    assert {result.task: result.earned for result in run.results} == {"first": 1, "second": 0, "third": 0}
    assert {path.name for path in (run.folder / "cases/custom/first/1/workspace").iterdir()} >= {".hidden", "a:b?"}
    assert "Gate passed" in page.read_text()
    assert all(MARKER_KEY in json.dumps(dict(headers)) for headers in model.headers)


def run_pod(manifest, project, **more):
    """Returns its exit status. `more` stands for the cluster's variables, and replaces the manifest's."""
    (container,) = yaml.safe_load(manifest.read_text())["spec"]["template"]["spec"]["containers"]
    env = {each["name"]: each.get("value", MARKER_KEY) for each in container["env"]} | more
    return subprocess.run(container["command"], cwd=project.folder, env=variables(**env)).returncode


@pytest.mark.slow
def test_pods_write_shards_and_resume_them_and_the_merging_job_holds_the_floor(tmp_path, sandboxes):
    project = Project(tmp_path, CASES)
    idle = {"RUN": str(tmp_path / "runs"), "SHARDS": "2", "PYTEST_ADDOPTS": "test_cases.py --tac-agent=noop"}
    assert [run_pod(SHARDS, project, JOB_COMPLETION_INDEX=index, **idle) for index in "001"] == [0, 0, 0]
    assert run_pod(MERGE, project, **idle) == ExitStatus.BELOW_THE_FLOOR
    results = load_run(tmp_path / "runs/whole").results
    assert [(result.earned, result.earlier) for result in results] == [(0, [])] * 3
