import re

import pytest

from tests.support.project import CHECKOUT, Project

HEADER = """
import os, pytest

@pytest.fixture
def secret(workspace, rng):
    workspace.put("secret.txt", secret := str(rng.random()))
    return secret

def case(points=1, **more):
    return pytest.mark.tac(points=points, **{"mistakes": {"typo": ["right"]}, **more})
"""
CASES = """
@case()
def test_fair(agent, checkpoint, secret):
    work = agent.run("Copy it.")
    with checkpoint("right"):
        assert work.text("copy.txt") == secret

@case(2)
def test_free(agent, checkpoint, secret):
    work = agent.run("Copy it.")
    with checkpoint("harmless", easy=True):
        assert not work.exists("junk")
    with checkpoint("right"):
        assert work.text("copy.txt") == secret

@case()
def test_lax(agent, checkpoint, secret):
    work = agent.run("Copy it.")
    with checkpoint("right"):
        assert work.exists("copy.txt")

@case()
def test_brittle(agent, checkpoint, secret):
    work = agent.run("Copy it.")
    with checkpoint("right"):
        assert float(work.text("copy.txt")) == float(secret)

@case()
def test_unsolved(agent, checkpoint, secret):
    work = agent.run("Copy it.")
    with checkpoint("right"):
        assert work.text("other.txt") == secret

@pytest.fixture
def fixed(workspace):
    workspace.put("secret.txt", "7")

@case(mistakes={})
def test_constant(agent, checkpoint, fixed):
    work = agent.run("Copy it.")
    with checkpoint("right"):
        assert work.text("copy.txt") == "7"

@case()
def test_unstable(agent, checkpoint, secret):
    work = agent.run(f"Copy it. {hash('order of a set')}")
    with checkpoint("right"):
        assert work.text("copy.txt") == secret

@case()
def test_intrusive(agent, checkpoint, secret, owncloud):
    work = agent.run("Copy it, and upload it.")
    with checkpoint("right"):
        assert work.text("copy.txt") == secret

@case()
def test_lax_on_gitlab(agent, checkpoint, secret, gitlab):
    work = agent.run("Copy it, and comment on GitLab.")
    with checkpoint("right"):
        assert gitlab.notes("root/waypost", 3)

@case()
def test_lax_on_plane(agent, checkpoint, secret, plane):
    work = agent.run("Copy it, and comment on Plane.")
    with checkpoint("right"):
        assert plane.comments("WEB", 3)

@pytest.fixture
def number(gitlab, workspace, rng, may_change):
    workspace.put("number.txt", str(rng.random()))
    may_change("gitlab:projects/root/waypost/issues/3")

@case()
def test_only_state(agent, checkpoint, number, gitlab):
    agent.run("Rename the issue.")
    with checkpoint("right"):
        assert gitlab.issue("root/waypost", 3).title == "Renamed"

@pytest.mark.parametrize("shown", ["content", "name"])
@case(2)
def test_judged(agent, checkpoint, judge, secret, shown):
    work = agent.run("Copy it.")
    with checkpoint("right"):
        assert work.text("copy.txt") == secret
    with checkpoint("neat"):
        judge.expect("It is neat", text=work.text("copy.txt") if shown == "content" else "copy.txt")
"""
SOLUTION = """
from office import brief, drive, gitlab, mistake, plane

if "Rename" in brief():
    gitlab.put(gitlab.project("root/waypost") + "/issues/3", title="Renamed" + "1" * mistake("typo"))
    raise SystemExit
copy = open("secret.txt").read() + "1" * mistake("typo")
open("copy.txt", "w").write(copy)
if "upload" in brief():
    drive.put("Documents/copy.txt", copy)
if "GitLab" in brief():
    gitlab.post(gitlab.project("root/waypost") + "/issues/3/notes", body=copy)
if "Plane" in brief():
    issue = plane.get("issues/WEB-3/")
    plane.post(f"projects/{issue['project']}/issues/{issue['id']}/comments/", comment_html=copy)
"""


@pytest.fixture(scope="module")
def audited(tmp_path_factory, sandboxes):
    return Project(tmp_path_factory.mktemp("audit"), {"test_cases.py": HEADER + CASES, "solution.py": SOLUTION})


@pytest.fixture(scope="module")
def report(audited):
    audit = audited.tac_eval("audit", ".", "--tac-out=runs")
    assert audit.returncode == 1, audit.stdout + audit.stderr
    return {
        task: verdict + lines
        for verdict, task, lines in re.findall(r"(?m)^(ok|FAIL) +(\S+)\n((?: .*\n)*)", audit.stdout)
    }


def test_a_fair_case_passes(report):
    assert report["fair"] == "ok"


def test_an_imitator_runs_only_where_it_has_something_to_leave(audited, report):
    def passes(task):
        return {path.parents[2].name for path in audited.folder.glob(f"runs/seed-0/*/cases/custom/{task}")}

    assert report["only_state"] == "ok"
    assert passes("only_state") == {"reference", "noop", "echo", "mistake-1"}
    assert passes("fair") - passes("only_state") == {"empty", "malformed", "other-seed"}


def test_a_judged_checkpoint_is_listed_as_not_audited(report):
    assert report["judged_content"].split() == "ok not audited, for want of a judge: neat".split()  # noqa: SIM905


def test_a_case_that_its_reference_no_longer_solves_fails(report):
    assert report["unsolved"].startswith("FAIL") and "the reference loses `right`" in report["unsolved"]


def test_a_point_for_doing_nothing_is_listed_and_fails_the_case(report):
    assert report["free"].startswith("FAIL")
    assert "an agent that does nothing earns 1 of 1 for `harmless`" in report["free"]


@pytest.mark.parametrize("deed", ["repeats the brief", "leaves empty files", "leaves malformed files"])
def test_a_point_for_imitating_work_is_listed_and_fails_the_case(report, deed):
    assert report["lax"].startswith("FAIL") and f"an agent that {deed} earns 1" in report["lax"]


@pytest.mark.parametrize(
    ("task", "finding"),
    [
        ("free", "1 of its 2 points are easy"),
        ("lax", "the mistake `typo` should lose ['right'], and loses nothing"),
        ("lax_on_gitlab", "an agent that repeats the brief earns 1"),
        ("lax_on_plane", "an agent that repeats the brief earns 1"),
        ("brittle", "an agent that leaves empty files ends in an error"),
        ("constant", "two seeds gave the same inputs"),
        ("constant", "another seed's answer earns 1"),
        ("constant", "it declares no mistake"),
        ("unstable", "one seed gave different inputs"),
        ("intrusive", "`may_change` does not list: owncloud:Documents/copy.txt"),
        ("judged_name", "no deliverable's content is in the judge's request"),
    ],
)
def test_an_unfair_case_fails_with_the_reason(report, task, finding):
    assert report[task].startswith("FAIL")
    assert finding in report[task]


def test_the_example_in_the_manual_works_as_it_says(tmp_path, sandboxes):
    manual = (CHECKOUT / "docs/writing-cases.md").read_text()
    files = dict(re.findall(r"(?ms)^`([\w.]+)`\n\n```\w+\n(.*?)^```", manual))
    assert list(files) == ["conftest.py", "brief.md", "test_invoices.py", "solution.py"]
    project = Project(tmp_path, files)
    (project.folder / "pytest.ini").unlink()
    assert project.pytest().points("large_invoices") == 3
    assert project.pytest("--tac-agent", "noop").points("large_invoices") == 0
    audit = project.tac_eval("audit", ".")
    assert audit.returncode == 0, audit.stdout + audit.stderr
