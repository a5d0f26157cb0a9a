import json
import shutil

import pytest

from tac_plugin import load_run
from tac_plugin.cli import USAGE_ERROR, main
from tac_plugin.suites.official.manifest import manifest
from tests.suites.official.upstream_like import OPTIONS, checkout, task
from tests.support.model import COMPLETION_TOKENS, PROMPT_TOKENS, ScriptedModel, call, say
from tests.support.project import Project

PLAIN = "admin-arrange-meeting-rooms"  # two checkpoints of one point
NO_SCORE = {"earned": None, "passed": None}


def verdict(*pairs, final=None):
    summed = sum(total for total, _ in pairs), sum(result for _, result in pairs)
    checkpoints = [{"total": total, "result": result} for total, result in pairs]
    return {"checkpoints": checkpoints, "final_score": dict(zip(("total", "result"), final or summed, strict=True))}


def write_results(folder, verdicts):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in verdicts.items():
        (folder / f"eval_{name}-image.json").write_text(content if isinstance(content, str) else json.dumps(content))


def read(path):
    return json.loads(path.read_bytes())


def edit(path, change):
    change(content := read(path))
    path.write_text(json.dumps(content))


@pytest.fixture
def tac_eval(capsys, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)

    def run(*args, status=0):
        ended = main(list(map(str, args)))
        printed = "".join(capsys.readouterr())
        assert ended == status, printed
        return printed

    return run


def test_a_whole_submission_imports_to_its_figures_and_exports_to_the_same_files(tac_eval, tmp_path):
    tasks = list(manifest().values())
    verdicts = {each.name: verdict(*((n, n * (i < 35)) for n in each.checkpoints)) for i, each in enumerate(tasks)}
    verdicts[PLAIN] = verdict((1, True), (1, False))
    write_results(tmp_path / "entry/results", verdicts)

    printed = tac_eval("import", "entry", "--out", "run")

    figures = read(tmp_path / "run/summary.json")["suites"]["official"]
    assert (figures["scored"], figures["resolved"]) == (175, pytest.approx(34 / 175))
    assert figures["score"] == pytest.approx(34.25 / 175)
    assert figures["departments"]["admin"]["scored"] == 15
    assert "score 19.57%, resolved 19.43%" in printed and PLAIN in printed and "Only" not in printed
    assert "19.57%" in (tmp_path / "run/report.html").read_text()

    assert "Only" not in tac_eval("export", "run", "again")
    assert {name: read(tmp_path / f"again/results/eval_{name}-image.json") for name in verdicts} == verdicts


def test_the_gate_and_a_comparison_say_that_an_import_is_a_subset(tac_eval, tmp_path):
    write_results(tmp_path / "one", {PLAIN: verdict((1, 1), (1, 1))})
    tac_eval("import", "one", "--out", "run")
    for command in ("gate", "run", "--fail-under=0.3"), ("compare", "run", "run"):
        assert "Only 1 of the 175 official tasks" in tac_eval(*command)


def test_a_bonus_counts_and_a_subset_says_so(tac_eval, tmp_path):
    bonus = next(each for each in manifest().values() if each.rule == "bonus_for_completing_final")
    *earlier, last = bonus.checkpoints
    write_results(
        tmp_path / "in", {bonus.name: verdict(*((n, 0) for n in earlier), (last, last), final=[bonus.total] * 2)}
    )

    printed = tac_eval("import", "in", "--out", "run")

    (result,) = load_run(tmp_path / "run").results
    assert (result.earned, result.passed, result.checkpoints[0].earned) == (bonus.total, True, 0)
    assert "Warning" not in printed
    for text in printed, (tmp_path / "run/summary.json").read_text(), (tmp_path / "run/report.html").read_text():
        assert "Only 1 of the 175" in text


@pytest.mark.parametrize(
    ("name", "content", "warning"),
    [
        (PLAIN, verdict((6, 3)), "out of 6 points here, but the released task has 2"),
        (PLAIN, verdict((1, 0), (1, 0), final=(2, 2)), "do not explain"),
        ("my-own-task", {"final_score": {"total": 2, "result": 1}}, "not official tasks: my-own-task"),
    ],
)
def test_what_the_released_graders_would_not_write_counts_with_a_warning(tac_eval, tmp_path, name, content, warning):
    write_results(tmp_path / "in", {name: content})
    assert warning in tac_eval("import", "in", "--out", "run")
    assert load_run(tmp_path / "run").results[0].earned == content["final_score"]["result"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"checkpoints": [', "cannot be read as JSON"),
        pytest.param("[" * 100_000, "cannot be read as JSON", id="deep"),
        ("[]", "is damaged"),
        ({"checkpoints": []}, "final_score"),
        (verdict((2, 3)), "3 of 2 points is impossible"),
        (verdict((2, 2), final=(2, 3)), "3 of 2 points is impossible"),
        (verdict((2, -1)), "-1 is not a number of points"),
        (verdict((2, float("nan"))), "NaN is not a number of points"),
        ({"final_score": {"total": 2, "result": "1"}}, "not a number"),
        (verdict((0, 0)), "total of 0"),
        (verdict((1, 1), final=(2, 1)), "hold 1 points"),
        (verdict((2, 2), final=(2, 1)), "has only 1"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_nothing_is_written(tac_eval, tmp_path, content, cause):
    write_results(tmp_path / "in", {PLAIN: verdict((2, 2)), "sde-update-readme": content})
    printed = tac_eval("import", "in", "--out", "runs/new", status=USAGE_ERROR)
    assert "eval_sde-update-readme-image.json" in printed and cause in printed
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_folders_that_cannot_be_meant_are_refused(tac_eval, tmp_path):
    assert "not a folder" in tac_eval("import", "in", "--out", "run", status=USAGE_ERROR)
    write_results(tmp_path / "in/epoch-1/results", {PLAIN: verdict((2, 2))})
    assert "such as in/epoch-1" in tac_eval("import", "in", "--out", "run", status=USAGE_ERROR)
    assert "there already" in tac_eval("import", "in/epoch-1", "--out", "in", status=USAGE_ERROR)
    write_results(tmp_path / "in/epoch-1", {PLAIN: verdict((2, 0))})
    assert "both results of" in tac_eval("import", "in/epoch-1", "--out", "run", status=USAGE_ERROR)
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.fixture(scope="module")
def finished(tmp_path_factory, sandboxes):
    """Two epochs of a task that earns 1 of 3 points in three model calls, one of which looks at a page."""
    files = checkout(task("pm-look", "Look.", "[(1, True), (2, 0)]"))
    script = [call("browser_screenshot"), say("Thinking."), call("submit", answer="done")]
    models = ["--tac-model=openai/gpt-4o", "--tac-npc-model=openai/npc", "--tac-grader-model=openai/judge"]
    with ScriptedModel(lambda request: script[sum(m["role"] == "assistant" for m in request["messages"])]) as model:
        project = Project(tmp_path_factory.mktemp("finished"), files)
        outcome = project.pytest("--tac-bundled", *OPTIONS, *models, "--tac-epochs=2", env=model.env)
    assert [result.earned for result in outcome.run.results] == [1, 1], outcome.output
    return outcome.folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


@pytest.fixture
def case(run):
    return run / "cases/official/pm-look/2"


def test_each_epoch_becomes_a_submission(tac_eval, tmp_path, run, case):
    edit(case / "result.json", lambda result: result["notes"].append("it printed <img src=x>\n# [a](b)"))

    assert "out/epoch-2: score 16.67%, resolved 0.00%" in tac_eval("export", run, "out")

    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["epoch-1", "epoch-2"]
    folder = tmp_path / "out/epoch-2"
    assert read(folder / "results/eval_pm-look-image.json") == verdict((1, 1), (2, 0))
    responses = [e["tool_call_metadata"]["model_response"] for e in read(folder / "results/traj_pm-look-image.json")]
    tokens = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS}
    assert [(each["model"], each["usage"]) for each in responses] == [("openai/gpt-4o", tokens)] * 3
    assert len({each["id"] for each in responses}) == 3

    (picture,) = (case / "images").iterdir()
    assert (folder / "screenshots/pm-look-image/0.jpg").read_bytes() == picture.read_bytes()
    assert '"../screenshots/pm-look-image/0.jpg"' in (folder / "trajectories/atif_pm-look-image.json").read_text()
    assert "Thinking." in (folder / "trajectories/transcript_pm-look-image.txt").read_text()

    readme = (folder / "README.md").read_text()
    for words in "| react |", "openai/gpt-4o", "openai/npc", "openai/judge", "Only 0 of the 175", "embedded services":
        assert words in readme
    assert all(note in readme for note in load_run(run).summary.notes)
    assert "| all | 1 | 0.00% | 16.67% | 3.00 |" in readme
    assert r"it printed \<img src=x> # \[a\](b)" in readme


def test_a_model_that_the_script_cannot_price_is_kept_out_of_its_way(tac_eval, tmp_path, run):
    edit(run / "run.json", lambda record: record["settings"]["gateway"]["models"]["agent"].update(name="acme/new"))
    assert "no price for acme/new" in tac_eval("export", run, "out")
    assert read(tmp_path / "out/epoch-1/results/traj_pm-look-image.json") == []
    assert len(read(tmp_path / "out/epoch-1/trajectories/traj_pm-look-image.json")) == 3


def test_corrected_scores_stay_out_of_a_submission(tac_eval, tmp_path, run, case):
    edit(run / "run.json", lambda record: record["settings"].update(scoring="improved"))
    edit(case / "result.json", lambda result: result.update(earned=3, passed=True))

    assert "epoch-2: score 16.67%" in tac_eval("export", run, "out")
    assert read(tmp_path / "out/epoch-2/results/eval_pm-look-image.json") == verdict((1, 1), (2, 0))

    (case / "grader-result.json").unlink()
    assert "corrected" in tac_eval("export", run, "other", status=USAGE_ERROR)


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda case: (case / "result.json").unlink(), "no score for 1 of its 2 official cases"),
        (
            lambda case: edit(case / "result.json", lambda result: result.update(NO_SCORE, status="error")),
            "pm-look (error)",
        ),
        (
            lambda case: edit(case / "result.json", lambda result: result.update(NO_SCORE, status="skipped")),
            "pm-look (skipped)",
        ),
        (lambda case: edit(case / "result.json", lambda result: result.update(earned=2)), "disagree"),
        (lambda case: (case / "calls/agent.jsonl").write_text(""), "holds 0 answered calls"),
        (lambda case: shutil.rmtree(case / "images"), "picture that it names is missing"),
    ],
)
def test_an_incomplete_or_damaged_run_leaves_no_submission(tac_eval, tmp_path, run, case, damage, cause):
    damage(case)
    assert cause in tac_eval("export", run, "out", status=USAGE_ERROR)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_only_official_cases_are_exported(tac_eval, tmp_path, run):
    edit(run / "run.json", lambda record: record["plan"][1].update(suite="company"))
    assert "left out: company" in tac_eval("export", run, "out")
    assert (tmp_path / "out/results/eval_pm-look-image.json").exists()

    edit(run / "run.json", lambda record: record["plan"].pop(0))
    assert "no case of the official suite" in tac_eval("export", run, "other", status=USAGE_ERROR)
