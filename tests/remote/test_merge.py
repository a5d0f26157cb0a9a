import json
import shutil

import pytest

from tac_plugin import load_run
from tac_plugin.cli import main
from tac_plugin.runs.lock import exclusive_lock
from tac_plugin.runs.submission import digests_in
from tests.remote.cases import UPLOAD
from tests.support.project import OBEDIENT, SOLVE, Project, answer_case

FILES = {
    "test_answer.py": answer_case("answer", SOLVE),
    "test_miss.py": answer_case("miss", "echo 41 > answer.txt"),
    "test_upload.py": UPLOAD,
}


@pytest.fixture(scope="module")
def project(tmp_path_factory, sandboxes):
    return Project(tmp_path_factory.mktemp("merge"), FILES)


@pytest.fixture(scope="module")
def originals(project):
    """The first has `answer` and `upload`, the second `miss`."""
    return [project.pytest(*OBEDIENT, f"--tac-shard={index}/2").run.folder for index in (1, 2)]


@pytest.fixture
def shards(originals, tmp_path):
    return [shutil.copytree(folder, tmp_path / name) for name, folder in zip(("one", "two"), originals, strict=True)]


@pytest.fixture
def refusal(tmp_path, capsys):
    def merge(*folders, out=tmp_path / "whole"):
        before = digests_in(tmp_path), set(tmp_path.rglob("*"))
        assert main(["merge", *map(str, folders), "--out", str(out)]) == 4
        assert (digests_in(tmp_path), set(tmp_path.rglob("*"))) == before
        return capsys.readouterr().err.replace(f"{tmp_path}/", "")

    return merge


def edit(path, change):
    change(fields := json.loads(path.read_text()))
    path.write_text(json.dumps(fields))


def test_shards_in_any_order_give_a_whole_run_with_all_its_evidence(shards, tmp_path, capsys):
    before = [digests_in(folder) for folder in shards]
    assert main(["merge", *map(str, reversed(shards)), "--out", str(tmp_path / "whole")]) == 0
    run = load_run(tmp_path / "whole")
    assert [(result.task, result.earned) for result in run.results] == [("answer", 1), ("miss", 0), ("upload", 1)]
    assert json.loads((run.folder / "summary.json").read_text())["suites"]["custom"]["score"] == pytest.approx(2 / 3)
    assert "is shard" not in capsys.readouterr().out + (run.folder / "report.html").read_text()
    evidence = {name: digest for each in before for name, digest in each.items() if name.startswith(("cases", "blobs"))}
    assert any(name.startswith("blobs") for name in evidence)
    assert evidence.items() <= digests_in(run.folder).items()
    assert [digests_in(folder) for folder in shards] == before
    assert {path.stat().st_nlink for path in run.folder.rglob("*") if path.is_file()} == {1}


def test_gaps_are_named(shards, refusal):
    assert "Missing shards: 2/2." in refusal(shards[0])
    (shards[0] / "cases/custom/upload/1/result.json").unlink()
    edit(shards[1] / "run.json", lambda run: run["plan"].clear())
    said = refusal(*shards)
    assert "one has no result for: custom/upload/1. Finish it with --tac-resume" in said
    assert "two left out cases of its shard: custom/miss/1" in said


def test_duplicates_are_named(shards, refusal, tmp_path):
    again = shutil.copytree(shards[1], tmp_path / "again")
    assert "Shard 2/2 is given 2 times: two, again." in refusal(*shards, again)
    first = json.loads((shards[0] / "run.json").read_text())["plan"][0]
    edit(shards[1] / "run.json", lambda run: run["plan"].append(first))
    assert "two has cases that are not of its shard: custom/answer/1" in refusal(*shards)


def test_a_shard_with_another_setting_and_another_shards_grader_changed_is_refused(shards, refusal, tmp_path_factory):
    mended = Project(tmp_path_factory.mktemp("mended"), FILES | {"test_answer.py": answer_case("answer", "true")})
    said = refusal(
        shards[0], mended.pytest(*OBEDIENT, "--tac-shard=2/2", "--tac-seed=5", "--tac-phase-timeout=99").folder
    )
    assert "differ in --tac-seed: 0, then 5." in said
    assert "had different code for: custom/answer." in said
    assert "timeout" not in said


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda run: run["shard"].update(count=3), "one is one of 2 shards, and two one of 3"),
        (lambda run: run["shard"]["whole"].append("custom/new/1"), "Only one knows of: custom/new/1"),
        (lambda run: run["versions"].update({"pytest-tac": "9"}), "pytest-tac's version"),
        (lambda run: run.update(regraded=[run["started"]]), "Only some shards were graded again: two"),
        (lambda run: run.update(shard=None), "two is no shard"),
        (lambda run: run["plan"][0].update(task="../../.."), "two/run.json is damaged"),
    ],
    ids=["count", "selection", "version", "regraded", "whole run", "path"],
)
def test_a_run_that_does_not_belong_is_refused(shards, refusal, change, message):
    edit(shards[1] / "run.json", change)
    assert message in refusal(*shards)


def test_epochs_of_a_task_must_have_had_one_grader(shards, refusal):
    for shard in shards:
        edit(shard / "run.json", lambda run: run["shard"]["whole"].__setitem__(1, "custom/answer/2"))
    edit(shards[1] / "run.json", lambda run: run["plan"][0].update(task="answer", epoch=2))
    folder = shutil.move(shards[1] / "cases/custom/miss/1", shards[1] / "cases/custom/answer/2")
    assert "holds the result of another case" in refusal(*shards)
    edit(
        folder / "result.json",
        lambda result: result.update(task="answer", epoch=2, grading={"grader": "x", "scoring": "original"}),
    )
    assert "Epochs of one task had different graders: custom/answer." in refusal(*shards)


def test_damaged_evidence_and_links_are_refused(shards, refusal, tmp_path):
    (link := shards[1] / "cases/custom/miss/1/workspace/link").symlink_to(shards[0] / "run.json")
    assert "workspace/link is a link" in refusal(*shards)
    link.unlink()
    next((shards[0] / "blobs").iterdir()).write_text("cut short")
    assert "which custom/upload/1 needs, is missing or damaged" in refusal(*shards)


def test_nothing_is_written_over_or_into_a_shard_or_read_while_it_runs(shards, refusal, tmp_path):
    assert "lies in the shard one" in refusal(*shards, out=shards[0] / "whole")
    assert "is there already" in refusal(*shards, out=tmp_path)
    with exclusive_lock(shards[1]):
        assert "A run is still writing to two" in refusal(*shards)
