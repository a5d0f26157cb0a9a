import pytest

from tac_plugin.suites.briefcase.judging import judge_task
from tac_plugin.suites.briefcase.sample import write_sample

from .courts import open_courthouse
from .pairwise_runs import subtitles, write_run


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    write_sample(folder := tmp_path_factory.mktemp("data"))
    return folder


@pytest.fixture
def two_runs(tmp_path, data):
    return [write_run(tmp_path / name, data, {"w1_t4": [subtitles(name)]}) for name in ("one", "other")]


@pytest.fixture(scope="module")
def house(sandboxes):
    with open_courthouse(sandboxes, small=True) as house:
        yield house


@pytest.fixture
def judge(house, tmp_path):
    return lambda task, files, respond, **settings: judge_task(
        house.court(task, respond, **settings), task, files, tmp_path
    )
