"""Runs whose terminal closes, and the temporary folders of runs that were killed."""

import os
import pty
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tac_plugin import load_run
from tac_plugin.util.private_folder import OWNER_FILE, lock, remove_abandoned
from tests.support.processes import wait_until
from tests.support.project import OBEDIENT, SOLVE, Project, answer_case, environment

pytestmark = pytest.mark.usefixtures("sandboxes")

WAITING = """
import pathlib, time, pytest

@pytest.fixture
def held(sandbox):
    pathlib.Path("begun").touch()
    while not pathlib.Path("go").exists():
        time.sleep(0.05)
"""


@pytest.fixture
def project(tmp_path):
    cases = WAITING + answer_case("held", SOLVE, fixtures="held") + answer_case("quick", SOLVE)
    return Project(tmp_path, {"test_cases.py": cases})


@pytest.fixture
def temporary():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own can be too long for a socket
        yield Path(folder)


def wait_for_case(project):
    wait_until((project.folder / "begun").exists)
    (project.folder / "begun").unlink()


@pytest.mark.parametrize("pipeline", ['exec "$@"', '"$@" -n1 2>&1 | cat'], ids=["alone", "workers and a pipe"])
def test_closing_the_terminal_ends_a_run_with_its_reports(project, temporary, tmp_path, pipeline):
    terminal, its_side = pty.openpty()
    run = [sys.executable, "-m", "pytest", *OBEDIENT, f"--tac-out={tmp_path}/run", f"--junitxml={tmp_path}/junit.xml"]
    shell = subprocess.Popen(
        ["setsid", "--ctty", "bash", "-c", pipeline, "bash", *run],
        cwd=project.folder,
        env=environment({"TMPDIR": str(temporary)}),
        **dict.fromkeys(("stdin", "stdout", "stderr"), its_side),
    )
    os.close(its_side)
    wait_for_case(project)
    os.close(terminal)
    assert shell.wait(120) == (2 if pipeline.startswith("exec") else -signal.SIGHUP)
    wait_until(lambda: not any(temporary.glob("tac-*")))
    assert [result.error.kind for result in load_run(tmp_path / "run").results] == ["interrupted"]
    assert (tmp_path / "run" / "report.html").exists() and (tmp_path / "junit.xml").exists()


def test_an_ignored_hangup_stays_ignored(project):
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        process, finish = project.start(*OBEDIENT, "-n1", "-k", "held")
    finally:
        signal.signal(signal.SIGHUP, before)
    wait_for_case(project)
    os.killpg(process.pid, signal.SIGHUP)
    (project.folder / "go").touch()
    assert finish().points("held") == 1


def test_a_dead_runs_folder_is_removed_by_the_next_run_and_by_clean_and_a_live_ones_is_not(project, temporary):
    env = {"TMPDIR": str(temporary)}

    def start():
        before = set(temporary.glob("tac-*"))
        process, finish = project.start(*OBEDIENT, "-k", "held", env=env)
        wait_for_case(project)
        (folder,) = set(temporary.glob("tac-*")) - before
        return process, finish, folder

    def clean():
        return project.tac_eval("clean", env=env | {"PATH": str(temporary)})  # a machine without Docker

    first, finish_first, first_folder = start()
    first.kill()
    finish_first()
    assert first_folder.exists()
    second, finish_second, second_folder = start()
    assert not first_folder.exists()
    assert clean().stdout == "Nothing to remove.\n" and second_folder.exists()
    second.kill()
    finish_second()
    assert ((done := clean()).returncode, done.stdout) == (0, f"Removed {second_folder}\n")
    assert not second_folder.exists()


def test_only_folders_that_are_known_to_be_this_users_and_dead_are_removed(temporary, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    with subprocess.Popen(["true"]) as ended:
        pass
    owners = {"tac-dead": ended.pid, "tac-locked": ended.pid, "tac-controlled": os.getpid(), "target": ended.pid}
    for name, pid in owners.items():
        (temporary / name).mkdir()
        (temporary / name / OWNER_FILE).write_text(str(pid))
    lock(temporary / "tac-locked")
    (temporary / "tac-checkout").mkdir()
    (temporary / "tac-link").symlink_to("target")
    with monkeypatch.context() as another_user:
        another_user.setattr(os, "geteuid", lambda: os.getuid() + 1)
        assert remove_abandoned() == []
    assert remove_abandoned() == [temporary / "tac-dead"]
    left = {"tac-locked", "tac-controlled", "target", "tac-checkout", "tac-link"}
    assert {path.name for path in temporary.iterdir() if path.exists()} == left
