"""--tac-resume and --tac-retries."""

import pytest

from tests.support.project import OBEDIENT, SOLVE, answer_case
from tests.trial.support import MODELS, Faulty, case, turns, verdicts

pytestmark = pytest.mark.usefixtures("sandboxes")


def test_resume_repeats_only_the_errors_and_keeps_their_evidence_and_cost(tmp_path, model):
    project = Faulty(tmp_path, case("right"), case("wrong", "true"), case("cut"), case("unjudged", judged=True))
    model.respond.down = {"cut", "judge"}
    first = project.pytest(*MODELS, env=model.env)
    assert verdicts(first) == {"right": "pass", "wrong": "failure", "cut": "error", "unjudged": "error"}
    assert f"--tac-resume --tac-out={first.folder}" in first.output
    zero, agent_calls = (first.evidence("wrong") / "result.json").read_bytes(), model.respond.served["agent"]
    project.visits()

    model.respond.down = set()
    second = project.resume(first, *MODELS, env=model.env)
    assert project.visits() == ["cut setup", "cut grading", "unjudged setup", "unjudged grading"]
    assert model.respond.served["agent"] == agent_calls + 2, "only `cut` needed the agent again"
    assert (second.evidence("wrong") / "result.json").read_bytes() == zero
    assert verdicts(second) == {"right": "pass", "wrong": "failure", "cut": "pass", "unjudged": "pass"}
    assert (second.status, second.run.summary.suites["custom"].score) == (1, 0.75)
    assert turns(second) == model.respond.served
    (earlier,) = second["cut"].earlier
    assert earlier.error.kind == "model"
    assert "echo 42" in (second.evidence("cut") / earlier.folder / "trajectory.json").read_text()
    properties = {each.get("name"): each.get("value") for each in second.junit[1].iter("property")}
    assert (properties["task"], properties["earned"]) == ("wrong", "0")


@pytest.mark.parametrize("workers", [0, 2])
def test_a_retry_repeats_only_the_phase_that_failed(tmp_path, workers):
    project = Faulty(tmp_path, case("graded_twice", f"{SOLVE}; date +%N > stamp"), case("set_up_twice"), case("doomed"))
    project.fail("graded_twice.grading", "set_up_twice.setup")
    project.fail("doomed.setup", times=4)
    outcome = project.pytest(*OBEDIENT, "--tac-retries=2", f"-n{workers}")
    assert verdicts(outcome) == {"graded_twice": "pass", "set_up_twice": "pass", "doomed": "error"}
    assert [len(outcome[task].earlier) for task in ("graded_twice", "set_up_twice", "doomed")] == [1, 1, 2]
    assert len(list(outcome.evidence("graded_twice").rglob("stamp"))) == 1, "the agent worked once"
    assert outcome["graded_twice"].earlier[0].error.phase == "grading"
    assert all(len(list(each.iterfind(".//property[@name='task']"))) == 1 for each in outcome.junit)


def test_a_worker_that_dies_before_its_first_write_leaves_a_gap_that_resume_fills(tmp_path):
    project = Faulty(tmp_path, case("fatal"), case("unreached"))
    project.fail("fatal.setup.die")
    first = project.pytest(*OBEDIENT, "-n1", "--max-worker-restart=0")
    assert [result and result.error.kind for _, result in first.run.outcomes] == ["worker", None]
    assert (first.status, verdicts(first)) == (1, {"fatal": "error"})
    second = project.resume(first, *OBEDIENT, "-n2")
    assert (second.status, verdicts(second)) == (0, {"fatal": "pass", "unreached": "pass"}), second.output


def test_a_retry_follows_a_dead_worker_and_keeps_the_work_that_it_saved(tmp_path):
    project = Faulty(tmp_path, case("late", f"{SOLVE}; touch stamp"), case("always"), case("sound"))
    project.fail("late.grading.die")
    project.fail("always.setup.die", times=3)
    outcome = project.pytest(*OBEDIENT, "-n1", "--tac-retries=1")
    assert verdicts(outcome) == {"late": "pass", "always": "error", "sound": "pass"}, outcome.output
    assert len(list(outcome.evidence("late").rglob("stamp"))) == len(outcome["always"].earlier) == 1
    assert "2 passed, 1 error" in outcome.output


def test_the_agent_works_again_where_its_saved_work_cannot_decide_the_case(tmp_path):
    live = """
@pytest.mark.tac(points=1)
def test_live(agent, checkpoint, sandbox, meet):
    agent.run("touch /tmp/there")
    meet()
    with checkpoint("it is on the machine"):
        assert sandbox.run("test -e /tmp/there").ok
"""
    project = Faulty(tmp_path, case("second_wind", "test -e tried && echo 42 > answer.txt; touch tried"), live)
    project.fail("second_wind.grading", "live.grading")
    outcome = project.pytest(*OBEDIENT, "--tac-retries=1", "--tac-attempts=2")
    assert verdicts(outcome) == {"second_wind": "pass", "live": "pass"}, outcome.output
    assert "the agent must do live again" in outcome.output and "submissions left" in outcome.output


def test_resume_holds_to_the_runs_settings_and_plan(tmp_path):
    project = Faulty(tmp_path, case("one"), case("two"), case("unplanned"))
    project.fail("one.setup", "two.setup")
    first = project.resume(project.pytest("--collect-only"), *OBEDIENT, "-k", "one or two")
    stored = (first.folder / "run.json").read_bytes()
    project.visits()

    changed = project.resume(first, *OBEDIENT, "--tac-seed=4", "--tac-max-turns=7", "--tac-phase-timeout=99", "-n1")
    assert changed.status == 4 and "phase" not in changed.output
    assert "--tac-seed: 0, then 4" in changed.output and "--tac-max-turns: 100, then 7" in changed.output
    wider = project.resume(first, *OBEDIENT, "-k", "one or unplanned")
    assert wider.status == 4 and "does not hold: unplanned" in wider.output
    again = project.pytest(*OBEDIENT, folder=first.folder)
    assert again.status == 4 and "--tac-resume" in again.output
    assert "--tac-out" in project.tac_eval("run", "--tac-resume").stderr
    assert not project.visits()

    part = project.resume(first, *OBEDIENT, "--tac-task=one")
    assert (part.status, verdicts(part)) == (1, {"one": "pass"}), "the run is still incomplete"
    rest = project.resume(first, *OBEDIENT)
    assert (rest.status, verdicts(rest)) == (0, {"one": "pass", "two": "pass"})
    assert (first.folder / "run.json").read_bytes() == stored

    project.write({"test_cases.py": case("one")})
    assert "not collected here: two" in project.resume(first, *OBEDIENT).output


def test_a_damaged_result_is_named_and_once_removed_is_graded_from_the_saved_work(tmp_path):
    project = Faulty(tmp_path, case("one", f"{SOLVE}; touch stamp"))
    first = project.pytest(*OBEDIENT)
    (result := first.evidence("one") / "result.json").write_text("")
    assert f"{result} is damaged" in project.resume(first, *OBEDIENT).output
    result.unlink()
    assert project.resume(first, *OBEDIENT).points("one") == len(list(first.folder.rglob("stamp"))) == 1


def test_removing_a_result_does_not_lose_the_cost_of_its_earlier_tries(tmp_path, model):
    project = Faulty(tmp_path, case("cut"))
    model.respond.down = {"cut"}
    first = project.pytest(*MODELS, "--tac-retries=1", env=model.env)
    (first.evidence("cut") / "result.json").unlink()
    model.respond.down = set()
    second = project.resume(first, *MODELS, env=model.env)
    assert turns(second) == model.respond.served == {"agent": 4, "judge": 0}
    assert [(each.folder, each.error.kind) for each in second["cut"].earlier] == [
        ("earlier/1", "model"),
        ("earlier/2", "interrupted"),
    ]


def test_the_agent_works_again_where_its_submission_is_damaged(tmp_path):
    project = Faulty(tmp_path, case("one"))
    project.fail("one.grading")
    first = project.pytest(*OBEDIENT)
    (first.evidence("one") / "submission.json").write_text('{"answer"')
    second = project.resume(first, *OBEDIENT)
    assert second.points("one") == 1 and "submission.json is damaged" in second.output


def test_a_kept_case_does_not_upset_the_fixtures_of_its_neighbours(tmp_path):
    shared = "\n@pytest.fixture(scope='module', autouse=True)\ndef shared():\n    yield\n"
    project = Faulty(tmp_path, case("first"), case("kept"), shared)
    project.write({"test_other.py": answer_case("last", SOLVE, fixtures="meet")})
    project.fail("first.setup", "last.setup")
    assert project.resume(project.pytest(*OBEDIENT), *OBEDIENT).status == 0


HELPFUL = """
@pytest.fixture
def helpful(colleagues, company):
    colleagues.add(company.staff[0], "The answer is 42.")
"""


def test_a_forgotten_model_for_the_colleagues_can_be_named_until_they_have_played(tmp_path, model):
    project = Faulty(tmp_path, case("alone"), HELPFUL, case("staffed").replace("meet", "meet, helpful", 1))
    first = project.pytest(*MODELS, env=model.env)
    assert verdicts(first) == {"alone": "pass", "staffed": "error"}
    second = project.resume(first, *MODELS, "--tac-npc-model=openai/gpt-5", "-n1", env=model.env)
    assert (verdicts(second), model.respond.served["agent"]) == ({"alone": "pass", "staffed": "pass"}, 4)
    record = second.run.record
    assert record.settings.gateway.models["colleagues"].name == "openai/gpt-5" and "colleagues" in record.prompts
    third = project.resume(second, *MODELS, "--tac-npc-model=scripted", env=model.env)
    assert third.status == 4 and "--tac-npc-model: openai/gpt-5, then none" in third.output
