import pytest

from tac_plugin.suites.briefcase.judging import judge_task
from tac_plugin.suites.briefcase.sample import write_sample

from .judge_rig import open_judge_rig
from .pairwise_runs import subtitles, write_run


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("data"))
    return folder


@pytest.fixture
def two_runs(tmp_path, data):
    return [write_run(tmp_path / name, data, {"w1_t4": [subtitles(name)]}) for name in ("one", "other")]


@pytest.fixture(scope="module")
def rig(sandboxes):
    with open_judge_rig(sandboxes, small=True) as rig:
        yield rig


@pytest.fixture
def judge(rig, tmp_path):
    return lambda task, files, respond, **settings: judge_task(
        rig.context(task, respond, **settings), task, files, tmp_path
    )
