"""A suite's own scores, notes and figures, with and without its plugin."""

import json

import pytest

from tac_plugin import load_run
from tac_plugin.cli import main
from tac_plugin.errors import Refusal
from tac_plugin.reporting.comparison import compare
from tac_plugin.reporting.run import Run
from tac_plugin.reporting.suite_report import SuiteReport
from tac_plugin.reporting.table import headings, headline, suite_rows
from tests.support.stored import run_of, stored

NOT_LOADED = "the plugin of the suite `quiz` is not loaded"


class QuizReport(SuiteReport):
    def score(self, result):
        return (result.earned / result.total) ** 2

    def idle_points(self, task):
        return 1 if task == "t0" else None

    def notes(self, record, outcomes):
        yield f"The quiz has {len(outcomes)} questions."

    def extra_figures(self, results):
        return {"best": max(result.earned for result in results)}

    def extra_columns(self, record):
        return {"Questions": lambda outcomes: str(len(outcomes))}

    def mismatches(self, a, b):
        if a.workers != b.workers:
            yield "limits", "the quiz is timed"


def quiz(earned, report=None, **record):
    return Run.of(run_of(earned, suite="quiz", **record), {"quiz": report or QuizReport()})


def test_a_suite_gives_its_own_score_notes_figures_and_columns():
    run = quiz([2, 3])
    figures = run.summary.suites["quiz"]
    assert (figures.score, figures.best) == (13 / 32, 3)
    assert headline(figures).endswith("; best 3")
    assert run.summary.notes[1:3] == [
        "The quiz has 2 questions.",
        "An agent that does nothing also earns points in: t0 (1 of 4).",
    ]
    column = headings(run, "quiz").index("Questions")
    assert [row.cells[column] for row in suite_rows(run, "quiz")] == ["1", "1", "2"]


def test_a_suite_can_refuse_a_comparison():
    assert compare(quiz([2]), quiz([4])).suites["quiz"].difference.value == 0.75
    with pytest.raises(Refusal, match="limits: the quiz is timed"):
        compare(quiz([2]), quiz([4], workers=2))


def test_without_its_plugin_a_run_keeps_its_scores_and_says_what_is_left_out(tmp_path, capsys):
    a, b = str(stored(quiz([2, 3]), tmp_path / "a")), str(stored(quiz([0, 1]), tmp_path / "b"))
    run = load_run(a)
    assert [result.score for result in run.results] == [1 / 4, 9 / 16]
    assert NOT_LOADED in str(run.summary.notes)
    for command, figure in (["report", a], "score 40.62%"), (["compare", a, b], "-37.50 points"):
        assert main(command) == 0
        shown = capsys.readouterr().out
        assert figure in shown and NOT_LOADED in shown


@pytest.mark.parametrize("rule", [lambda result: 75, lambda result: float("nan"), lambda result: 1 / 0])
def test_a_score_rule_that_fails_gives_an_error_and_no_score(rule):
    report = QuizReport()
    report.score = rule
    (result,) = quiz([3], report).results
    assert (result.status, result.error.kind, result.score) == ("error", "grader", None)


def test_a_briefcase_result_that_was_saved_without_its_score_is_scored_by_its_checks(tmp_path):
    folder = stored(run_of([3, 1], suite="briefcase"), tmp_path)
    for path in folder.rglob("result.json"):
        fields = json.loads(path.read_text())
        del fields["suite_score"]
        path.write_text(json.dumps(fields))
    run = load_run(folder)
    assert ([result.score for result in run.results], run.summary.suites["briefcase"].score) == ([0.75, 0.25], 0.5)
