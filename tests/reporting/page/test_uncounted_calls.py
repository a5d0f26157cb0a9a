"""A call whose tokens were not reported makes each total that holds it a lower bound."""

import csv
import json

import pytest

from tac_plugin.agents.trajectory import Trajectory
from tac_plugin.reporting.comparison import compare
from tac_plugin.reporting.outputs import write_outputs
from tac_plugin.reporting.page import write_comparison
from tac_plugin.reporting.table import headings, suite_rows
from tac_plugin.schema.models import ModelConfig
from tac_plugin.schema.usage import Usage
from tac_plugin.suites.briefcase.pairwise import report
from tac_plugin.suites.briefcase.pairwise.records import Match, Player
from tac_plugin.suites.briefcase.pairwise.sides import PairwiseSide
from tac_plugin.suites.official.leaderboard.exporting import submissions_of
from tac_plugin.suites.official.leaderboard.readme import readme

from .saved import open_case, open_report, save_run, scored, words
from .test_overview import figure

PARTLY = Usage(turns=3, prompt_tokens=900, completion_tokens=100, cost_usd=0.25, uncounted_calls=2)
NOT_AT_ALL = Usage(turns=1, uncounted_calls=1)
TASKS = ("hr_exact", "hr_partly", "hr_unreported")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    outcomes = [
        scored("hr_exact", 4),
        scored("hr_partly", 2, usage={"agent": PARTLY, "judge": Usage(turns=1, prompt_tokens=50, cost_usd=1)}),
        scored("hr_unreported", 0, usage={"agent": NOT_AT_ALL}),
    ]
    run = save_run(tmp_path_factory.mktemp("uncounted"), outcomes)
    trajectory = Trajectory(run.folder / outcomes[2][0].folder, "react", "model")
    trajectory.act("Done.", usage=NOT_AT_ALL)
    write_outputs(run)
    return run


@pytest.fixture(scope="module")
def exact(tmp_path_factory):
    return save_run(tmp_path_factory.mktemp("exact"), [scored(task, 4) for task in TASKS])


def test_the_table_marks_only_the_rows_that_hold_one(run, exact):
    assert headings(run, "custom")[-2:] == ("Cost", "Uncounted calls")
    assert {row.name: row.cells[-2:] for row in suite_rows(run, "custom")} == {
        "hr_exact": ("$0.5000", "0"),
        "hr_partly": ("at least $1.2500", "2"),
        "hr_unreported": ("at least $0.0000", "1"),
        "hr": ("at least $1.7500", "3"),
        "custom": ("at least $1.7500", "3"),
    }
    assert headings(exact, "custom")[-1] == "Cost"
    assert not [note for note in exact.summary.notes if "at least" in note]


def test_the_files_give_the_number_beside_the_totals(run):
    summary = json.loads((run.folder / "summary.json").read_bytes())
    agent = summary["suites"]["custom"]["usage"]["agent"]
    assert (agent["cost_usd"], agent["uncounted_calls"]) == (0.75, 3)
    assert "at least those given, because of 3 uncounted calls" in " ".join(summary["notes"])
    assert "- cost at least $1.75 (3 uncounted calls)\n" in (run.folder / "summary.md").read_text()
    rows = csv.DictReader((run.folder / "results.csv").read_text().splitlines())
    found = [(row["agent_cost_usd"], row["agent_uncounted_calls"], row["judge_uncounted_calls"]) for row in rows]
    assert found == [("0.5", "0", "0"), ("0.25", "2", "0"), ("0.0", "1", "0")]


def test_the_report(page, run):
    open_report(page, run)
    assert "Cost at least $1.75 at least $0.5833 a case (3 uncounted calls)" in words(page.locator(".headline"))
    by_role = words(figure(page, "Usage by role"))
    assert "agent 7 at least 1,800 at least 0 at least 200 at least $0.7500 3 judge 1 50 0 0 $1.0000 0" in by_role
    assert figure(page, "Usage by role").locator(".scroll").evaluate("box => box.scrollWidth <= box.clientWidth")
    assert "at least $1.2500 (2 uncounted calls)" in words(page.locator(".listing"))
    assert figure(page, "Score against cost").locator("circle").all_text_contents() == [
        "hr_exact: 100.00%, $0.5000",
        "hr_partly: 25.00%, at least $1.2500 (2 uncounted calls)",
    ]
    assert "at least 0 in, 0 out (1 uncounted call)" in words(open_case(page, run.folder, "custom/hr_unreported/1"))


def test_the_pairwise_report(tmp_path):
    first, second = (Player(side=side, epoch=1, missing=[]) for side in "ab")
    match = Match(task="t", check="c", type="style", first=first, second=second, usage=PARTLY)
    sides = [PairwiseSide(side, tmp_path, None, None) for side in "ab"]
    lines = list(report.lines(report.compile_comparison(tmp_path, ModelConfig(name="j"), True, sides, [match])))
    assert "Judge: j, 3 calls, at least 1,000 tokens (2 uncounted calls), at least $0.2500." in lines


def test_the_leaderboards_readme(tmp_path):
    outcomes = [
        scored("pm-exact", 4, suite="official"),
        scored("pm-partly", 4, suite="official", usage={"agent": PARTLY}),
    ]
    text = readme(*submissions_of(save_run(tmp_path, outcomes)))
    assert "| 3.00 | at least 0.38 (2 uncounted calls) |" in text
    assert "| 3 | 0.50 |" in text and "| 3 | at least 0.25 (2 uncounted calls) |" in text


def test_the_comparison(page, run, exact, tmp_path):
    write_comparison(compare(run, exact, False), tmp_path / "comparison.html")
    page.goto((tmp_path / "comparison.html").as_uri())
    assert "is at least $1.7500 (3 uncounted calls) for 3 cases, and B's $1.5000 for 3" in words(page.locator("main"))
