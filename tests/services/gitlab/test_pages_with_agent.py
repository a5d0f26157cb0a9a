"""The `react` agent works the pages from its sandbox, by the accessibility tree alone."""

import pytest

from tests.support.browsing import on
from tests.support.model import ScriptedModel, by_brief, call
from tests.support.project import Project

CASES = """
import pytest

@pytest.fixture
def project(gitlab):
    project = gitlab.add_project("tidy")
    gitlab.call("POST", gitlab.at(project, "repository", "files", "a.txt"), branch="main", content="a", commit_message="A")
    gitlab.call("POST", gitlab.at(project, "repository", "branches"), branch="stale", ref="main")
    gitlab.add_issue(project, "Delete the stale branch", labels=["bug"])
    return project

@pytest.mark.tac(points=2)
def test_tidying(agent, checkpoint, gitlab, project):
    agent.run("[tidy]")
    with checkpoint("deleted"):
        assert list(gitlab.branches(project)) == ["main"]
    with checkpoint("reported"):
        assert (gitlab.issue(project, 1).state, gitlab.notes(project, 1)[-1].text) == ("closed", "Done")
"""
STEPS = [
    call("browser_navigate", url="http://the-agent-company.com:8929/root/tidy/-/branches"),
    on("click", 'button "Delete branch stale"'),
    on("click", 'button "Yes, delete branch"'),
    on("click", 'link "Issues 1"'),
    on("select", 'combobox "Filter by label"', options=["bug"]),
    on("click", 'button "Sort by'),
    on("click", 'link "Priority"'),
    on("click", 'link "Delete the stale branch"'),
    on("type", 'textbox "Add a reply"', text="Done"),
    on("click", 'button "Close issue"'),
    call("submit"),
]


@pytest.mark.slow
def test_the_agent_does_a_job_and_leaves_the_traces_that_graders_seek(tmp_path, sandboxes):
    with ScriptedModel(by_brief({"[tidy]": STEPS})) as model:
        outcome = Project(tmp_path, {"test_cases.py": CASES}).pytest("--tac-model=openai/agent", env=model.env)
    assert outcome.points("tidying") == 2
    for trace in ("permanently delete the branch", "/-/issues/?sort=priority_desc&state=opened&label_name[]=bug"):
        assert trace in outcome.transcript("tidying")
