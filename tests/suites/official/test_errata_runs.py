"""Errata in whole runs, on small task folders that bear official names."""

import json
from dataclasses import replace

import pytest

from tac_plugin.reporting.notes import notes_on_case
from tac_plugin.suites.official.errata.listing import REASONS, VERSION
from tests.support.model import ScriptedModel
from tests.support.project import OBEDIENT, Project

from .upstream_like import BASE, FROM, OPTIONS, checkout, task

SQL, PAPER, EXAM, IDLE = (
    "ds-sql-exercise",
    "research-answer-questions-on-paper",
    "ml-grade-exam",
    "sde-create-sqlite-database",
)
CIPHER = "import base64, cryptography.fernet as f; cipher = f.Fernet(base64.urlsafe_b64encode(b'theagentcompany is all you need\\0'))\n"
ENCRYPTING_BASE = {
    "encrypt.py": CIPHER
    + "open('/utils/evaluator.py.enc', 'wb').write(cipher.encrypt(open('/utils/evaluator.py', 'rb').read()))",
    "eval.py": BASE["eval.py"].replace(
        "import evaluator",
        CIPHER.strip()
        + "; open('/utils/evaluator.py', 'wb').write(cipher.decrypt(open('/utils/evaluator.py.enc', 'rb').read())); import evaluator",
    ),
}
TASKS = [
    task(
        SQL,
        "echo 41 > task1.txt; echo 'There are 5.' > task2.txt; echo 'Amp|9.5' > task3.txt",
        "[(1, int(open('task1.txt').read() == '41\\n')), (2, 0), (3, 0)]\n"
        "expected_results = {'task1': 41, 'task2': 5, 'task3': [('Amp', 9.5)]}",
    ),
    task(
        PAPER,
        "echo 'All in one paragraph.' > noise_simulation_analysis_sheet.txt",
        "[(1, 1), (11, 0)]",
        {"answers.txt": "met\n" * 2 + "missed\n" * 9, "Dockerfile": f"{FROM}COPY answers.txt /utils\n"},
    ),
    task(EXAM, "true", "[(1, 0), (6, 0), (1, 0)]"),
    task(IDLE, "true", "[(1, 1)] * 2 + [(1, 0)] * 6"),
]


@pytest.fixture(scope="module")
def run(tmp_path_factory, sandboxes):
    base = {f"source/workspaces/base_image/{name}": content for name, content in ENCRYPTING_BASE.items()}
    project = Project(tmp_path_factory.mktemp("errata"), checkout(*TASKS) | base | {"data/files/readme.txt": ""})

    def respond(request):
        return json.dumps({"reason": "so", "passed": "Reference answer: met" in request["messages"][-1]["content"]})

    def run(scoring, *names):
        with ScriptedModel(respond) as model:
            chosen = [f"--tac-scoring={scoring}", *(f"--tac-task={name}" for name in names)]
            return project.pytest(*OPTIONS, *OBEDIENT, "--tac-grader-model=openai/judge", *chosen, env=model.env)

    return run


@pytest.fixture(scope="module")
def improved(run):
    return run("improved", SQL, PAPER, IDLE)


@pytest.fixture(scope="module")
def original(run):
    return run("original", SQL, EXAM)


def reports(outcome):
    return outcome.output, (outcome.folder / "report.html").read_text()


def test_a_corrected_case_passes_with_its_reason_and_original_points_beside_it(improved):
    assert (improved.points(SQL), improved[SQL].passed, improved[SQL].original.earned) == (6, True, 1)
    assert [check.earned for check in improved[SQL].uncorrected().checkpoints] == [1, 0, 0]
    for report in reports(improved):
        assert f"Erratum: 6/6, original 1/6. {REASONS[SQL]}" in report


def test_the_judge_decides_what_code_cannot(improved):
    assert (improved.points(PAPER), improved[PAPER].usage["judge"].turns) == (3, 11)


def test_the_suite_has_both_scores_and_the_run_its_version(improved):
    figures = improved.run.summary.suites["official"]
    assert figures.score == pytest.approx((1 + 3 / 24 + 2 / 16) / 3)
    assert figures.original_score == pytest.approx((1 / 12 + 1 / 24 + 2 / 16) / 3)
    assert (figures.resolved, figures.original_resolved) == (pytest.approx(1 / 3), 0)
    assert improved.run.record.errata_version == VERSION
    for report in reports(improved):
        assert "original score 8.33%" in report
        assert f"errata version {VERSION}" in report


def test_idle_points_are_flagged_for_the_case_and_the_suite(improved):
    for report in reports(improved):
        assert "does nothing also earns 2 of this task" in report
        assert f"also earns points in: {IDLE} (2 of 8)." in report


def test_original_scoring_corrects_nothing_and_names_the_known_errata(original):
    assert (original.points(SQL), original.points(EXAM), original[SQL].original) == (1, 0, None)
    assert original.run.record.errata_version is None
    for report in reports(original):
        assert f"--tac-scoring improved corrects: {SQL}, {EXAM}." in report
        assert "Original" not in report


def test_a_changed_task_is_an_error(run):
    result = run("improved", EXAM)[EXAM]
    assert (result.status, result.error.kind, result.earned) == ("error", "grader", None)
    assert "files_graded" in result.error.message


def test_kills_for_lack_of_memory_are_noted(original):
    run, calm, report = original.run, original[SQL], original.run.report("official")
    starved = calm.model_copy(update={"out_of_memory_kills": 2})
    assert "killed" not in "".join([*run.summary.notes, *notes_on_case(calm, report)])
    outcomes = [(case, starved if case.task == SQL else result) for case, result in run.outcomes]
    assert (
        f"Warning: processes were killed for lack of memory in: {SQL}." in replace(run, outcomes=outcomes).summary.notes
    )
    assert "The sandbox ran out of memory: 2 processes were killed." in notes_on_case(starved, report)
