"""`tac-eval regrade`."""

import json
import shutil

import pytest

from tests.support.project import CONFTEST, OBEDIENT, SOLVE, Project, answer_case
from tests.trial.support import MODELS, Faulty, case, turns

pytestmark = pytest.mark.usefixtures("sandboxes")

SERVICES = """
import pytest

DAV = "curl -sf -u theagentcompany:theagentcompany http://the-agent-company.com:8092/remote.php/webdav"

@pytest.fixture
def word(owncloud, rng):
    owncloud.put("Documents/word.txt", word := str(rng.random()))
    return word

@pytest.mark.tac(points=2)
def test_drive(agent, checkpoint, owncloud, word, meet):
    agent.run(f"{DAV}/Documents/word.txt > w; {DAV}/Documents/copy.txt -T w; {DAV}/Documents/word.txt -X DELETE")
    meet()
    with checkpoint("the copy is there"):
        assert owncloud.get("Documents/kopy.txt").decode() == word
    with checkpoint("the original is gone"):
        assert not owncloud.exists("Documents/word.txt")
    owncloud.put("Documents/word.txt", "a grader's side effect")

@pytest.mark.tac(points=1)
def test_live(agent, checkpoint, sandbox):
    agent.run("touch /tmp/there")
    with checkpoint("it is on the machine"):
        assert sandbox.run("test -e /tmp/there").ok
"""


def test_another_judge_adds_a_grade_keeps_the_old_one_and_calls_no_agent(tmp_path, model):
    project = Faulty(tmp_path, case("letter", judged=True), case("plain"))
    first = project.pytest(*MODELS, env=model.env)
    assert first.points("letter") == 2
    agent_calls, model.respond.verdict = model.respond.served["agent"], False

    second = project.regrade(first, "--tac-grader-model", "openai/gpt-5", "-n2", env=model.env)
    assert second.status == 0 and "letter: 2/2, now 1/2" in second.output, second.output
    assert model.respond.served == turns(second) == {"agent": agent_calls, "judge": 2}
    letter = second["letter"]
    assert (letter.earned, letter.grading.judge, letter.stop_reason) == (1, "openai/gpt-5", "submitted")
    (earlier,) = letter.earlier
    assert (earlier.earned, earlier.grading.judge) == (2, "openai/gpt-5-mini")
    assert "gpt-5-mini" in (second.evidence("letter") / earlier.folder / "calls/judge.jsonl").read_text()
    assert second.run.record.settings.gateway.models["judge"].name == "openai/gpt-5"
    assert json.loads((second.folder / "summary.json").read_bytes())["suites"]["custom"]["score"] == 0.625
    assert not [note for note in second.run.summary.notes if "Warning" in note]

    model.respond.down = {"judge"}
    options = ["--tac-grader-model=openai/gpt-4o", "--tac-task=letter", "-o", "tac_model_retries=0"]
    failed = project.regrade(first, *options, env=model.env)
    assert (failed.status, failed.points("letter")) == (1, 1) and "letter keeps 1/2" in failed.output
    assert failed.run.record.settings.gateway.models["judge"].name == "openai/gpt-5"


def test_a_mended_grader_sees_the_saved_services_and_two_regrades_agree(tmp_path):
    project = Faulty(tmp_path, SERVICES)
    first = project.pytest(*OBEDIENT)
    assert (first.points("drive"), project.visits().count("drive grading")) == (1, 1)
    project.write({"test_cases.py": SERVICES.replace("kopy", "copy")})
    moved = Project(tmp_path / "elsewhere").pytest("--collect-only")
    shutil.move(first.folder, moved.folder)

    second, third = project.regrade(moved), project.regrade(moved, "--tac-scoring=improved")
    assert (second.status, third.status) == (0, 0), second.output + third.output
    drive = third["drive"]
    assert [*(each.earned for each in drive.earlier), drive.earned] == [1, 2, 2]
    assert drive.earlier[0].grading.grader != drive.earlier[1].grading.grader == drive.grading.grader
    assert drive.changes == first["drive"].changes and drive.changes

    assert (third.points("live"), third["live"].earlier, third["live"].not_regraded.kind) == (1, [], "evidence")
    assert "live keeps 1/1: its grader examines the agent's machine" in third.output
    assert "could not be graded again, and keep their earlier grades: live" in str(third.run.summary.notes)
    assert "another judge or scoring mode than the run's: live" in str(third.run.summary.notes)


def test_changed_inputs_and_lost_files_keep_the_old_grade(tmp_path):
    project = Faulty(tmp_path, case("reworded"), case("emptied"), case("failed"))
    project.fail("failed.setup")
    first = project.pytest(*OBEDIENT)
    project.write({"test_cases.py": case("reworded", "echo 43 > answer.txt") + case("emptied") + case("failed")})
    (first.evidence("emptied") / "workspace/answer.txt").unlink()
    second = project.regrade(first)
    assert (second.status, second.points("reworded"), second.points("emptied")) == (1, 1, 1)
    assert "no longer those that the agent was given" in second["reworded"].not_regraded.message
    assert "workspace/answer.txt" in second["emptied"].not_regraded.message
    assert second["failed"] == first["failed"] and not second.run.record.regraded


def test_what_cannot_be_regraded_is_refused_with_the_cause(tmp_path):
    project = Faulty(tmp_path, case("one"))
    first = project.pytest(*OBEDIENT)
    refusals = {
        "--tac-model, --tac-seed cannot change": project.regrade(first, "--tac-seed", "2", "--tac-model=x"),
        "not collected here: one": Project(tmp_path / "other").regrade(first),
        "has no run.json": project.regrade(project.pytest("--collect-only")),
    }
    for cause, outcome in refusals.items():
        assert outcome.status == 4 and cause in outcome.output, outcome.output
    assert not project.pytest("--collect-only").folder.exists()


def test_reports_warn_of_edited_work_and_show_an_earlier_grade_out_of_its_own_total(tmp_path, sandboxes):
    source = answer_case("one", SOLVE)
    project = Project(tmp_path, {"test_a.py": source})
    first = project.pytest(*OBEDIENT)
    (first.evidence("one") / "workspace/answer.txt").write_text("4")
    project.write({"test_a.py": source.replace("points=1", "points=3").replace('is 42")', 'is 42", points=3)')})
    second = project.regrade(first)
    assert (second.points("one"), second["one"].total) == (0, 3)
    for text in second.output, (first.folder / "summary.md").read_text():
        assert "files that had changed since submission: one." in text
    assert "<b>1/1</b><div>earlier/1" in (first.folder / "report.html").read_text()


def test_a_case_may_import_from_its_projects_conftest(tmp_path):
    source = "from conftest import ANSWER\n" + answer_case("one", SOLVE).replace('== "42"', "== ANSWER")
    project = Project(tmp_path, {"test_a.py": source}, conftest=CONFTEST + 'ANSWER = "41"\n')
    first = project.pytest(*OBEDIENT)
    assert first.points("one") == 0
    project.write({"conftest.py": CONFTEST + "ANSWER = str(42)\n"})
    second = project.regrade(first)
    assert (second.status, second.points("one")) == (0, 1), second.output
    among_bundled = project.tac_eval("run", "--collect-only", "--tac-task=one")
    assert among_bundled.returncode == 0, among_bundled.stdout


def test_a_project_may_keep_its_cases_in_a_package_called_cases(tmp_path):
    project = Project(tmp_path, {"cases/__init__.py": "", "cases/test_a.py": answer_case("one", SOLVE)})
    outcome = project.regrade(project.pytest(*OBEDIENT))
    assert outcome.status == 0 and "Graded again: 1" in outcome.output, outcome.output
