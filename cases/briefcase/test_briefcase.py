"""AA-Briefcase-Lite, or any folder in its layout: one case a task, and one checkpoint a binary check."""

from typing import TYPE_CHECKING

import pytest

from tac_plugin.authoring import AgentRunner, Scorecard
from tac_plugin.plugin.configuration import RUNTIME
from tac_plugin.schema.briefcase_settings import PINNED_CHECK_COUNTS, REVISION, BriefcaseSettings
from tac_plugin.suites.briefcase.dataset import load_dataset
from tac_plugin.trial.trial import Trial

if TYPE_CHECKING:
    from tac_plugin.suites.briefcase.task_runner import BriefcaseTaskRunner


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    settings = metafunc.config.stash[RUNTIME].settings.briefcase
    cases = []
    for task, points in check_counts(settings).items():
        solution = {"solution": str(settings.data / "solutions" / f"{task}.py")} if settings.data else {}
        cases.append(
            pytest.param(task, id=task, marks=pytest.mark.tac(task=task, points=points, judge=True, **solution))
        )
    metafunc.parametrize("task_id", cases)


def check_counts(settings: BriefcaseSettings) -> dict[str, int | None]:
    """Collection downloads nothing, so it cannot know the counts of another revision."""
    if settings.data:
        return {task.id: len(task.checks) for task in load_dataset(settings.data).tasks.values()}
    return {task: count if settings.revision == REVISION else None for task, count in PINNED_CHECK_COUNTS.items()}


@pytest.fixture
def task_runner(tac_trial: Trial, task_id: str) -> "BriefcaseTaskRunner":
    from tac_plugin.suites.briefcase.task_runner import BriefcaseTaskRunner  # the judges stay unloaded for other suites

    return BriefcaseTaskRunner(tac_trial, task_id)


def test_briefcase(task_runner: "BriefcaseTaskRunner", agent: AgentRunner, checkpoint: Scorecard) -> None:
    task_runner.grade(agent.run(task_runner.brief))
