import shutil
import sys
import uuid

import pytest

from tac_plugin.schema.briefcase_settings import PINNED_CHECK_COUNTS, REVISION
from tac_plugin.util.cache import cache_folder
from tests.support.model import ScriptedModel
from tests.support.project import Project

from .hub_server import hub_server
from .small_week import week

OTHER = uuid.uuid4().hex + "0" * 8
OBTAIN = """
import sys
from tac_plugin.suites.briefcase.hub import obtain
from tac_plugin.schema.briefcase_settings import BriefcaseSettings
dataset = obtain(BriefcaseSettings(revision=sys.argv[1]), print, examples="examples" in sys.argv)
print(len(dataset.tasks["w1_t1"].checks), (dataset.folder / "submissions").exists())
"""


@pytest.fixture
def hub(tmp_path):
    revisions = {REVISION: week(PINNED_CHECK_COUNTS), OTHER: week(dict.fromkeys(PINNED_CHECK_COUNTS, 2))}
    with hub_server(revisions) as server:
        server.env["HF_HOME"] = str(tmp_path / "hf")
        yield server


@pytest.fixture
def obtain(tmp_path, hub):
    def last_line(*args):
        env = hub.env | {"TAC_CACHE": str(tmp_path / "cache")}
        finished = Project(tmp_path).command(sys.executable, "-c", OBTAIN, *args, env=env)
        return finished.stderr if finished.returncode else finished.stdout.splitlines()[-1]

    return last_line


def test_a_revision_is_downloaded_once_and_its_examples_only_when_asked_for(obtain, hub):
    assert obtain(REVISION) == "11 False"
    hub.paths.clear()
    assert (obtain(REVISION), hub.paths) == ("11 False", [])
    assert obtain(OTHER) == "2 False"
    assert obtain(REVISION, "examples") == "11 True"


def test_a_broken_download_is_never_taken_for_a_whole_one(obtain, hub):
    hub.lost.add("source_files/shared/chat/general/day.json")
    assert "could not be downloaded" in obtain(REVISION)
    assert "give --tac-briefcase-data a copy" in obtain(REVISION)
    hub.lost.clear()
    assert obtain(REVISION) == "11 False"


@pytest.mark.slow
def test_another_revision_runs_with_its_own_checks(tmp_path, hub, request):
    request.addfinalizer(lambda: shutil.rmtree(cache_folder() / "briefcase" / OTHER))
    options = ["--tac-briefcase-revision", OTHER, "--tac-agent=noop", "--tac-grader-model=openai/judge", "-k", "w1_t3"]
    with ScriptedModel(lambda request: "unused") as judge:
        outcome = Project(tmp_path).pytest(*options, env=hub.env | judge.env)
    assert (outcome.points("w1_t3"), outcome["w1_t3"].total, judge.requests) == (0, 2, [])
    assert f"came from the revision {OTHER}" in outcome.output
