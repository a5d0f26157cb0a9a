"""A wheel in a new environment, used by someone who is not root."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tac_plugin import load_run
from tac_plugin.sandbox.store import systems_folder
from tests.support.project import CHECKOUT, environment
from tests.support.tools import missing, require

pytestmark = [pytest.mark.privileged, pytest.mark.slow]

USER_ID = 65431
SYSTEM_PYTHON = "/usr/bin/python3"  # root's own may lie in a folder that others cannot enter


def run(*command):
    subprocess.run(command, check=True, umask=0o022)


@pytest.fixture(scope="module")
def home(sandboxes):
    if os.geteuid():
        missing("acting as another user needs root")
    require(SYSTEM_PYTHON)
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        home = Path(folder)
        shutil.copytree(
            CHECKOUT, home / "checkout", ignore=shutil.ignore_patterns(".git", ".venv", ".*_cache", "reports")
        )
        pip = [sys.executable, "-m", "pip", "--quiet"]
        run(*pip, "wheel", "--no-deps", "--no-build-isolation", "-w", home, home / "checkout")
        shutil.rmtree(home / "checkout")
        run(SYSTEM_PYTHON, "-m", "venv", "--without-pip", home / "venv")
        run(*pip, "--python", home / "venv/bin/python", "install", *home.glob("*.whl"))
        # Only the Debian root needs sudo to build. The user makes the rest.
        (systems := home / ".cache/pytest-tac/systems").mkdir(parents=True)
        run("cp", "-a", systems_folder() / sandboxes.standard_system.rpartition(":")[2], systems)
        run("chown", "-hR", f"{USER_ID}:{USER_ID}", home)
        yield home


def evaluate(home, name, *args):
    env = environment({"HOME": str(home), "XDG_CACHE_HOME": "", "TAC_CACHE": ""})
    command = [home / "venv/bin/tac-eval", "run", "--tac-out", home / name, *args]
    user = {"user": USER_ID, "group": USER_ID, "extra_groups": []}
    finished = subprocess.run(command, cwd=home, env=env, capture_output=True, text=True, **user)
    assert (home / name / "run.json").exists(), finished.stdout + finished.stderr
    assert "warnings summary" not in finished.stdout, finished.stdout
    return load_run(home / name)


def test_apt_installs_poppler_and_the_browser_works(home):
    results = evaluate(home, "solved", "--tac-suite=selfcheck", "--tac-without-judge").results
    assert [(result.task, result.error) for result in results if not result.passed] == []
    assert {"install_permissions", "owncloud_file_reading"} <= {result.task for result in results}


def test_noop_fails_the_installation_case_on_a_host_that_has_poppler(home):
    require("pdftotext")
    (result,) = evaluate(home, "idle", "--tac-task=install_permissions", "--tac-agent=noop").results
    assert (result.status, result.earned) == ("scored", 0)


def test_the_harness_and_the_users_home_are_nowhere_inside(home):
    search = f"find / -path /proc -prune -o \\( -iname '*tac_plugin*' -o -iname '*pytest?tac*' -o -name {home.name} \\) -print"
    run = evaluate(home, "search", "--tac-task=ds_sql_exercise", "--tac-agent-command", f"{search} > found; id -u > id")
    workspace = run.folder / run.record.plan[0].folder / "workspace"
    assert ((workspace / "found").read_text(), (workspace / "id").read_text()) == ("", "0\n")
