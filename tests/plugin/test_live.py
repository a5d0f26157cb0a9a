"""The live display, on a real terminal and in a log."""

import re
import shlex
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pytest

from tac_plugin.gateway.protocol import Spending
from tac_plugin.reporting.progress import Activity, Heartbeat, Progress, cells
from tac_plugin.schema.records import Result
from tac_plugin.schema.usage import Usage
from tests.support.model import Held, ScriptedModel, by_brief, call
from tests.support.processes import wait_until
from tests.support.project import CONFTEST, SOLVE, Project, answer_case, environment
from tests.support.tools import require

PRICES = 'tac_agent_settings={"input_cost_per_token": 0.001, "output_cost_per_token": 0}'
GATE = """
import os, time

@pytest.fixture
def gate(tac_trial):
    while not os.path.exists("go"):
        time.sleep(0.05)
    tac_trial.runtime.progress("a notice")
"""
PAUSE = """
@pytest.fixture
def pause():
    import time
    time.sleep(1)
    pytest.skip("seen enough")
"""
GATED = answer_case("quick", SOLVE) + answer_case("gated", SOLVE, fixtures="gate") + GATE
HURRIED = f"""{CONFTEST}
def pytest_configure():
    from tac_plugin.plugin import live
    from tac_plugin.plugin import heartbeat
    live.LOG_SECONDS = heartbeat.HEARTBEAT_SECONDS = 0.1
"""


@contextmanager
def terminal(project, *args, env=None):
    """Runs pytest in a terminal so low that it scrolls, and yields a function that reads all that it shows."""
    with tempfile.TemporaryDirectory(prefix="tac-") as folder:
        tmux = [require("tmux"), "-S", f"{folder}/socket", "-f", "/dev/null"]
        variables = {name: value for name, value in environment(env).items() if name not in ("CI", "COLUMNS", "TMUX")}
        command = f"{shlex.join([sys.executable, '-m', 'pytest', *args])}; echo status $?; read line"
        start = ["new-session", "-d", "-x80", "-y8", "sh", "-c", command]
        subprocess.run([*tmux, *start], cwd=project.folder, env=variables, check=True)
        try:
            yield lambda: subprocess.check_output([*tmux, "capture-pane", "-p", "-S-"], text=True)
        finally:
            subprocess.run([*tmux, "kill-server"], check=True)


def shown(screen, pattern):
    try:
        return wait_until(lambda: re.search(pattern, screen(), re.MULTILINE)).string
    except AssertionError:
        pytest.fail(f"the terminal never showed {pattern}:\n{screen()}")


def test_the_panel_stands_below_pytests_line_and_leaves_nothing_behind(tmp_path, sandboxes):
    project = Project(tmp_path, {"test_cases.py": GATED})
    with terminal(project, "--tac-agent=noop") as screen:
        shown(screen, r"^test_cases.py F\ntac: 1 of 2 done.*\n  gated  setup  ([2-9]|\w\w+)s$")
        (project.folder / "go").touch()
        at_end = shown(screen, "^status 1")
    assert re.search(r"items\n\ntest_cases.py F\ntac: a notice\nF +\[100%\]\n\n=+ FAILURES", at_end), at_end


@pytest.mark.slow
def test_the_panel_shows_each_workers_turns_spend_and_time_left(tmp_path, sandboxes):
    names = ["short", "a_name_so_long_that_it_cannot_stand_on_this_terminal_beside_its_figures"]
    project = Project(tmp_path, {"test_cases.py": "".join(answer_case(name, f"[{name}]") for name in names)})
    with Held(lambda request: call("submit")) as held:
        scripts = {f"[{name}]": [*[call("bash", command=SOLVE)] * n, held] for n, name in enumerate(names, 1)}
        options = ["--tac-model=openai/agent", "-o", PRICES, "--tac-run-cost-limit=5", "-n2"]
        with ScriptedModel(by_brief(scripts)) as model, terminal(project, *options, env=model.env) as screen:
            shown(screen, r"^tac: 0 of 2 done, \$0.30 of \$5.00 spent$")
            shown(screen, r"^  short +agent +\w+ +1 turn  \$0.10 +59m\d\ds left$")
            shown(screen, r"^  a_name_\w+\.\.\.\w+figures  agent +\w+  2 turns  \$0.20 +59m\d\ds left$")
            held.release()
            at_end = shown(screen, "^status 0")
    assert re.search(r"\[2 items\]\n\.\. +\[100%\]\n=+ custom suite", at_end), at_end


@pytest.mark.slow
@pytest.mark.parametrize("option", ["-s", "-q", "--pdb", "--tac-agent=manual", "--no-header"])
def test_it_keeps_out_of_the_way(tmp_path, sandboxes, option):
    skipping = answer_case("any", SOLVE, fixtures="pause") + PAUSE
    outcome = Project(tmp_path, {"test_cases.py": skipping}, conftest=HURRIED).pytest("--tac-agent=noop", option)
    assert outcome["any"].skip_reason == "seen enough"
    assert ("tac: 0 of 1 done" in outcome.output) == (option == "--no-header")


def test_a_log_gets_plain_lines_and_each_verdict_stays_beside_its_name(tmp_path, sandboxes):
    project = Project(tmp_path, {"test_cases.py": GATED}, conftest=HURRIED)
    process, finish = project.start("--tac-agent=noop", "-v")
    log = process.run_folder.with_suffix(".log")
    shown(log.read_text, r"^tac: 1 of 2 done.*; gated \(setup, \w+\)$")
    (project.folder / "go").touch()
    output = finish().output
    assert re.search(r"^test_cases.py::test_gated FAILED 0/1 +\[100%\]$", output, re.MULTILINE), output
    assert "\x1b" not in output and "\r" not in output


def result(task, status="scored", seconds=0, cost=0.0, **fields):
    usage = {"agent": Usage(prompt_tokens=1000, cost_usd=cost)}
    return Result(
        suite="s", task=task, epoch=1, total=1, status=status, seconds={"agent": seconds}, usage=usage, **fields
    )


def heartbeat(task, seconds, gateway, dollars, uncounted=0):
    usage = Usage(prompt_tokens=int(dollars * 1000), cost_usd=dollars, uncounted_calls=uncounted)
    activity = Activity(key=f"s/{task}/1", name=task, phase="agent", turns=1, usage=usage, seconds=seconds, time_left=9)
    return Heartbeat(planned=10, activity=activity, spending=Spending(gateway=gateway, usage=usage, dollars=dollars))


def test_spend_counts_each_gateway_once_and_time_follows_from_the_cases_scored():
    progress = Progress([result("a", seconds=500, cost=1), result("b", "error", seconds=1, cost=2)])
    assert progress.headline(None) is None
    progress.finish(result("c", seconds=700))
    progress.receive("gw0", "here", heartbeat("d", 100, "first", 4))
    progress.receive("gw1", "here", heartbeat("e", 900, "first", 3))  # asked a moment earlier
    progress.receive("gw2", "there", heartbeat("f", 0, "second", 8))
    progress.forget("gw2")
    # Two workers, 500 s of `d`, none of `e`, and six cases of 600 s.
    assert progress.headline(20) == "2 of 10 done, $15.00 of $20.00 spent, about 34m10s to go"
    assert (progress.spent_before, progress.spent_on("there")) == (3, 8)
    assert [activity.name for activity in progress.running()] == ["d", "e"]


def test_spend_is_a_lower_bound_after_uncounted_calls_of_this_start_or_an_earlier_one():
    stored = result("a", "error")
    stored.usage["judge"] = Usage(cost_usd=1, uncounted_calls=2)
    progress = Progress([stored])
    progress.receive("gw0", "", heartbeat("b", 5, "first", 4, uncounted=1))
    progress.receive("gw1", "", heartbeat("c", 5, "first", 4))  # asked a moment earlier
    assert progress.spent_before == 1
    assert progress.headline(None) == "0 of 10 done, at least $5.00 spent (3 uncounted calls)"
    assert progress.headline(20) == "0 of 10 done, at least $5.00 of $20.00 spent (3 uncounted calls)"
    assert [cells(activity)[4] for activity in progress.running()] == ["at least $4.00 (1 uncounted call)", "$4.00"]

    nothing_counted = Progress([])
    nothing_counted.receive("gw0", "", heartbeat("b", 5, "first", 0, uncounted=1))
    assert nothing_counted.headline(None) == "0 of 10 done, at least $0.00 spent (1 uncounted call)"


def test_a_stored_cost_that_is_null_is_never_taken_for_nothing():
    prices = {"agent": {"prices": {"input_cost_per_token": 0.002, "output_cost_per_token": 0}}}
    assert Progress([result("a", cost=None, models=prices)]).spent_before == 2
    unpriced = Progress([result("a", cost=None)])
    unpriced.receive("gw0", "", Heartbeat(planned=1))
    assert (unpriced.spent_before, unpriced.headline(None)) == (None, "1 of 1 done, 1,000 tokens used")
