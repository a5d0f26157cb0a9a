"""Whole runs of the suite, with a scripted agent and judge."""

import json

import pytest

from tac_plugin.suites.briefcase.sample import write_sample
from tests.support.model import ScriptedModel, by_brief, call, fail
from tests.support.project import QUICK_RETRIES, Project

from .judge_rig import deciding, text_of
from .small_week import week, write

pytestmark = pytest.mark.slow

JUDGE = "--tac-grader-model=openai/judge"
LOOK_AROUND = """
{ pwd; echo $HOME $MPLBACKEND; find shared week -type f | sort
touch shared/x week/x 2>&1 | grep -c 'Read-only'
ls /sys/class/net 2> /dev/null | grep -v lo; pip download six 2>&1 | grep -c 'No matching'
grep -rls 'rubric-secre[t]\\|An exampl[e]' /home /tmp /instruction /workspace
} > /tmp/seen; cp /tmp/seen memo.txt; echo scratch > draft.txt
"""
SCRIPTS = {
    "looks": LOOK_AROUND,
    "misnames": "echo text > Memo.txt; mkdir out; echo text > out/memo.txt",
    "links": "ln -s /etc/passwd memo.txt",
    "unjudged": "echo unjudgeable > memo.txt",
}


@pytest.fixture(scope="module")
def sample(tmp_path_factory, sandboxes):
    """The reference solutions, before a judge that passes 6 of the deck's checks and all the others."""
    folder = tmp_path_factory.mktemp("sample")
    write_sample(folder / "week")
    passed = {f"W1-T3-A-0{number}" for number in range(1, 7)}
    with ScriptedModel(deciding(lambda id, request: "T3" not in id or id in passed)) as judge:
        outcome = Project(folder).pytest("--tac-briefcase-data", folder / "week", JUDGE, "-n2", env=judge.env)
    outcome.judge = judge
    return outcome


def test_the_suites_score_is_the_mean_of_its_tasks_shares(sample):
    points = {task: (sample.points(task), sample[task].total) for task in ("w1_t1", "w1_t2", "w1_t3", "w1_t4")}
    assert points == {"w1_t1": (11, 11), "w1_t2": (12, 12), "w1_t3": (6, 22), "w1_t4": (10, 10)}
    figures = json.loads((sample.folder / "summary.json").read_text())["suites"]["briefcase"]
    assert (round(figures["score"], 3), figures["resolved"]) == (0.818, 0.75)
    assert figures["pooled_rate"] == pytest.approx(39 / 55)
    assert figures["pooled_by_kind"] == pytest.approx({"Accuracy": 30 / 39, "Critical Insight": 9 / 16})
    assert [[child.tag for child in case].count("failure") for case in sample.junit].count(1) == 1


def test_reports_give_both_rates_and_their_limits(sample):
    for report in sample.output, (sample.folder / "report.html").read_text():
        assert "score 81.82%" in report
        assert "pooled over checks 70.91% (Accuracy 76.92%, Critical Insight 56.25%)" in report
        assert "has no official score" in report
        assert "hears no audio" in report


def test_the_doctor_tries_the_dataset_and_the_system(tmp_path, sample):
    options = ["--tac-briefcase-data", sample.run.record.settings.briefcase.data, JUDGE]
    with ScriptedModel(lambda request: "ready") as judge:
        finished = Project(tmp_path).tac_eval("doctor", *options, env=judge.env)
    assert finished.returncode == 0, finished.stdout
    assert "4 task(s) in" in finished.stdout and "so do the judge's converters" in finished.stdout


def test_deliverables_and_the_judges_evidence_are_kept(sample):
    evidence = sample.evidence("w1_t4")
    assert sorted(path.name for path in (evidence / "workspace").iterdir()) == ["briefing.mp4", "briefing.srt"]
    assert list((evidence / "judge").rglob("*.jpg"))
    assert sample["w1_t4"].checkpoints[0].reason == "Seen for W1-T4-A-01."
    assert sum(result.usage["judge"].turns for result in sample.run.results) == len(sample.judge.requests)


def test_a_run_can_be_set_against_the_examples(sample):
    with ScriptedModel(lambda request: json.dumps({"reasoning": "Alike.", "winner": "tie"})) as judge:
        finished = Project(sample.folder.parent).tac_eval(
            "pairwise", sample.folder, "--examples", "sample-terse", "--no-vision", env=judge.env
        )
    assert finished.returncode == 0, finished.stdout + finished.stderr
    assert len(judge.requests) == 3 * 2 * 2  # that example has nothing for one task


@pytest.fixture(scope="module")
def small(tmp_path_factory, sandboxes):
    folder = tmp_path_factory.mktemp("small")
    data = write(folder / "week", week(dict.fromkeys(SCRIPTS, 2)))
    agent = by_brief({f"memo of {task}.": [call("bash", command=run), call("submit")] for task, run in SCRIPTS.items()})

    def respond(request):
        if request.get("tools"):
            return agent(request)
        return fail(500) if "unjudgeable" in text_of(request) else '{"passed": true, "reasoning": "It is there."}'

    options = ["--tac-model=openai/judge", JUDGE, "--tac-judge=none", *QUICK_RETRIES]
    with ScriptedModel(respond) as model:
        outcome = Project(folder).pytest(
            "--tac-suite=briefcase", f"--tac-briefcase-data={data}", *options, env=model.env
        )
    outcome.model = model
    return outcome


def test_the_agent_has_its_sources_read_only_and_nothing_else(small):
    assert small.points("looks") == 2
    (memo,) = (small.evidence("looks") / "workspace").iterdir()
    seen = ["/home/user", "/home/user Agg", "shared/chat/general/day.json", "week/note.txt", "2", "1"]
    assert memo.read_text().splitlines() == seen
    assert small["looks"].network == "none"


def test_the_agent_gets_the_datasets_prompt_and_the_corrections_are_recorded(small):
    system, brief = (message["content"] for message in small.model.requests[0]["messages"])
    assert system.startswith("You have 500 steps.\n\nEnd with `submit`")
    assert "A command ends after 20 minutes." in brief
    assert "commands run as root" in small["looks"].notes[0]
    assert "openai/judge judged its own work" in small.output


@pytest.mark.parametrize(("task", "cause"), [("misnames", "No such file"), ("links", "a link that leads out")])
def test_only_a_file_of_the_exact_name_counts_and_none_costs_no_call(small, task, cause):
    assert (small.points(task), small[task].usage["judge"].turns) == (0, 0)
    assert f"/home/user/memo.txt was not collected: {cause}" in "\n".join(small[task].notes)


def test_a_judge_that_fails_leaves_no_score(small):
    assert (small["unjudged"].status, small["unjudged"].error.kind) == ("error", "judge_failed")
    figures = small.run.summary.suites["briefcase"]
    assert (figures.score, figures.pooled_rate, figures.score_bounds) == (None, None, (0.25, 0.5))
    assert (small.evidence("unjudged") / "workspace/memo.txt").exists()


@pytest.mark.docker
def test_an_image_that_lacks_what_is_promised_is_refused_before_any_call(tmp_path, engine):
    data = write(tmp_path / "week", week({"t1": 1}))
    with ScriptedModel(lambda request: "unused") as model:
        options = ["--tac-briefcase-data", data, "--tac-model=openai/agent", JUDGE, "--tac-image", engine]
        outcome = Project(tmp_path).pytest(*options, env=model.env)
    assert (outcome.status, model.requests) == (4, [])
    assert "LibreOffice, Pandoc" in outcome.output
    assert "Add them to the image" in outcome.output
