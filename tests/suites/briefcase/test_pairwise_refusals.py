import re
import shutil

import pytest

from tac_plugin.cli import USAGE_ERROR, main
from tests.support.model import ScriptedModel
from tests.support.project import Project

from .pairwise_runs import SUBTITLES, Failed, choose, subtitles, write_run


class TestRefusals:
    @pytest.fixture
    def refusal(self, capsys, tmp_path, monkeypatch):
        monkeypatch.chdir(tmp_path)

        def refused(*args):
            assert main(["pairwise", *map(str, args)]) == USAGE_ERROR
            assert not (tmp_path / "reports").exists()
            return capsys.readouterr().err

        return refused

    @pytest.fixture
    def copy(self, tmp_path, data):
        return shutil.copytree(data, tmp_path / "copy")

    def test_sides_that_make_no_pair(self, refusal, two_runs, tmp_path, data):
        one = two_runs[0]
        assert "Give another, or --examples" in refusal(one)
        assert "given twice" in refusal(one, "one")
        assert "no run.json" in refusal(one, tmp_path)
        assert "no case of the briefcase suite" in refusal(one, write_run(tmp_path / "empty", data, {}))
        message = refusal(one, write_run(tmp_path / "down", data, {"w1_t4": [Failed("setup", {})]}))
        assert "Nothing can be compared" in message and "outage" in message

    def test_a_run_on_other_sources(self, refusal, two_runs, copy):
        next(path for path in (copy / "source_files/week").rglob("*") if path.is_file()).write_text("changed")
        changed = write_run(copy.with_name("changed"), copy, {"w1_t4": [subtitles("words")]})
        assert re.search(r"changed was not made on the dataset .* its w1_t4 differs", refusal(two_runs[0], changed))
        assert "one was not made on the dataset" in refusal(*two_runs, "--data", copy)

    def test_a_dataset_that_has_moved(self, refusal, copy):
        run = write_run(copy.with_name("run"), copy, {"w1_t4": [{}]})
        copy.rename(copy.with_name("moved"))
        assert "Give --data its folder" in refusal(run, "--examples")

    def test_runs_that_had_different_judges(self, refusal, two_runs, tmp_path, data):
        third = write_run(tmp_path / "third", data, {"w1_t4": [{}]}, judge="openai/o3")
        assert "openai/gpt-4o and openai/o3" in refusal(*two_runs, third)

    def test_examples_that_are_unknown_stubs_or_absent(self, refusal, two_runs, copy):
        arguments = two_runs[0], "--data", copy, "--examples"
        (copy / "submissions/README.md").write_text("no model")
        assert "Choose from: sample-credulous, sample-terse." in refusal(*arguments, "o3")
        (copy / "submissions/sample-terse/w1_t4/submission" / SUBTITLES).write_text("version https://git-lfs")
        assert "Git LFS stub" in refusal(*arguments)
        shutil.rmtree(copy / "submissions")
        assert "holds no example submission" in refusal(*arguments)

    def test_a_deliverable_that_is_a_link(self, refusal, two_runs, tmp_path):
        (tmp_path / "private").write_text("not for the judge")
        (two_runs[0] / "cases/briefcase/w1_t4/1/workspace/briefing.mp4").symlink_to(tmp_path / "private")
        assert "briefing.mp4 is a link" in refusal(*two_runs)

    def test_an_output_folder_in_use(self, refusal, two_runs):
        assert "nothing is overwritten" in refusal(*two_runs, "--out", two_runs[0])

    @pytest.mark.parametrize(
        ("args", "words"),
        [
            ([], "Give -o tac_grader_base_url=URL"),
            (["-o", "tac_grader_url=x"], "-o tac_grader_url is no setting"),
            (["--concurrency=0"], "--concurrency must be a whole number, 1 or more"),
        ],
    )
    def test_a_judge_that_the_project_does_not_set_up(self, tmp_path, data, two_runs, args, words):
        with ScriptedModel(lambda request: choose("tie")) as model:
            foreign = write_run(tmp_path / "foreign", data, {"w1_t4": [subtitles("words")]}, base_url=model.url)
            done = Project(tmp_path).tac_eval("pairwise", two_runs[0], foreign, *args, env=model.env)
        assert (done.returncode, model.requests) == (USAGE_ERROR, [])
        assert words in done.stderr
