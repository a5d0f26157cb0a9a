import json

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.suites.briefcase.dataset import load_dataset
from tests.support.project import Project

from .small_week import check_row, lines, task_row, week, write

CLEAN = week({"t1": 2})
STUB = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n"


def test_a_folder_entry_is_taken_whole_and_an_unlisted_file_is_not(tmp_path):
    task = load_dataset(write(tmp_path, CLEAN)).tasks["t1"]
    assert list(task.sources) == ["shared/chat/general/day.json", "week/note.txt"]
    assert (len(task.checks), len(task.pairwise_checks)) == (2, 1)


def test_files_saved_on_windows_read_the_same(tmp_path):
    saved = {name: "\ufeff\r\n" + CLEAN[name].replace("\n", "\r\n\r\n") for name in ("tasks.jsonl", "checks.jsonl")}
    clean, other = (
        load_dataset(write(tmp_path / str(n), CLEAN | each)).tasks["t1"] for n, each in enumerate([{}, saved])
    )
    assert (other.checks, other.digest) == (clean.checks, clean.digest)


def test_the_digest_follows_what_the_agent_is_given_and_not_the_rubric(tmp_path):
    changes = [{}, {"checks.jsonl": lines([check_row("t1", 7)])}, {"source_files/week/note.txt": "Another."}]
    clean, mended, other = (
        load_dataset(write(tmp_path / str(n), CLEAN | each)).tasks["t1"].digest for n, each in enumerate(changes)
    )
    assert clean == mended != other


@pytest.mark.parametrize(
    ("file", "content", "cause"),
    [
        ("checks.jsonl", lines([check_row("t1", 1), check_row("t9", 1)]), "line 2: the task id 't9' is unknown"),
        ("checks.jsonl", lines([check_row("t1", 1)]) + "{oops", "line 2: it is not JSON"),
        ("checks.jsonl", lines([check_row("t1", 1, scoring_type="maybe")]), "line 1: scoring_type"),
        ("checks.jsonl", lines([check_row("t1", 1, score_1_criteria=" ")]), "line 1: score_1_criteria"),
        ("checks.jsonl", lines([check_row("t1", 1, taskdoer_output_file="memo.txt, b.pdf")]), "it grades b.pdf"),
        ("checks.jsonl", lines([check_row("t1", 1)] * 2), "more than one row"),
        ("checks.jsonl", json.dumps([check_row("t1", 1)]), "line 1: the row"),
        ("checks.jsonl", CLEAN["checks.jsonl"].encode("utf-16"), "is not UTF-8"),
        ("tasks.jsonl", lines([task_row("t1", task_md_path="../t1.md")]), "not a path inside the dataset"),
        ("tasks.jsonl", lines([task_row("t1", week_files=["checks.jsonl"])]), "not under source_files/week/"),
        ("tasks.jsonl", lines([task_row("t1", ["out/memo.txt"])]), "deliverable_filenames"),
        ("tasks.jsonl", "\n", "is empty"),
        ("source_files/shared/chat/general/day.json", STUB, "is a Git LFS stub"),
        ("prompts/judge_user.txt", "{check_description}", "has no {score_1_criteria}"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_fault_is_refused_with_its_file_and_cause(tmp_path, file, content, cause):
    with pytest.raises(Refusal) as refusal:
        load_dataset(write(tmp_path, CLEAN | {file: content}))
    assert str(tmp_path / file) in str(refusal.value)
    assert cause in str(refusal.value)


def test_a_fault_stops_the_run_before_it_begins(tmp_path):
    folder = write(tmp_path / "week", CLEAN | {"source_files/week/note.txt": STUB})
    outcome = Project(tmp_path).pytest("--tac-briefcase-data", folder, "--tac-grader-model=openai/judge", "-n2")
    assert (outcome.status, outcome.folder.exists()) == (4, False)
    assert "note.txt is a Git LFS stub" in outcome.output


def test_the_suite_is_collected_with_no_download(tmp_path):
    env = {"TAC_CACHE": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    listed = json.loads(Project(tmp_path).tac_eval("list", "--json", "--tac-suite=briefcase", env=env).stdout)
    assert {case["task"]: case["total"] for case in listed} == {"w1_t1": 11, "w1_t2": 12, "w1_t3": 22, "w1_t4": 10}
    assert not (tmp_path / "cache").exists()


@pytest.mark.parametrize(
    ("args", "remedy"),
    [
        (["--tac-model=openai/agent"], "Give --tac-grader-model"),
        (["--tac-grader-model=openai/judge"], "has no reference solutions"),
        (["--tac-task=w1_t9"], "No task is called w1_t9"),
        (["--tac-briefcase-revision=main"], "a commit's whole hash"),
    ],
)
def test_what_cannot_work_is_refused(tmp_path, args, remedy):
    outcome = Project(tmp_path).pytest("--tac-suite=briefcase", *args, env={"HF_HUB_OFFLINE": "1"})
    assert (outcome.status, remedy in outcome.output) == (4, True), outcome.output
