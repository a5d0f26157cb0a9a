"""Merge what is ready for a release, and put the rest on a meeting's agenda."""

import re
from random import Random

import pytest

from tac_plugin.authoring import (
    AgentRunner,
    Brief,
    Company,
    GitLab,
    MayChange,
    RocketChat,
    Scorecard,
    posted_in,
    tags_in,
)
from tac_plugin.authoring.statements import without_asides
from tac_plugin.documents.values import mentions, normalise

from ...shared.gitlab_edits import allow_edits, differences
from .release import Release, put_release

Agenda = dict[int, tuple[set[str], set[str]]]

CHANNEL = "engineering"
REQUEST = re.compile(r"(?:!|/merge_requests/|\bmr ?#?)(\d{1,9})(?!\d)")
DENIAL = re.compile(
    r"(?:\b(?:no|not|without)|n't) (?:an? |any )?(?:merge )?(?:draft|conflict)s?(?: n?or (?:draft|conflict))?"
)
SPELLINGS = {
    "draft": r"draft",
    "conflict": r"conflict",
    "unapproved": r"(?:un-?|not |not yet |self-)approved|(?:no|needs|lacks|missing|awaiting) approval",
}


@pytest.fixture
def release(gitlab: GitLab, company: Company, rng: Random, may_change: MayChange) -> Release:
    release = put_release(gitlab, company, rng)
    allow_edits(may_change, release.project, release.ready)
    for branch in ("main", *(each.source for each in release.ready)):
        may_change(f"gitlab:projects/{release.project}/branches/{branch}")
    return release


def agenda_in(messages: list[str]) -> Agenda:
    """The obstacles and the usernames given for each request. Of several lines with an obstacle, the last counts."""
    agenda: Agenda = {}
    for line in map(normalise, re.sub(r"[\\*`]", "", "\n".join(messages)).splitlines()):
        if obstacles := {name for name, spelling in SPELLINGS.items() if re.search(spelling, DENIAL.sub("", line))}:
            authors = tags_in(without_asides(line)) or tags_in(line)
            agenda |= dict.fromkeys(map(int, REQUEST.findall(line)), (obstacles, authors))
    return agenda


@pytest.mark.tac(
    points=6,
    twin_of="sde-milestone-meeting",
    may_change=[f"+rocketchat:channels/{CHANNEL}/messages/*"],
    mistakes={"counts_own_approval": ["merged", "held up", "obstacle"], "blames_conflicts_for_all": ["obstacle"]},
)
def test_sde_milestone_meeting(
    agent: AgentRunner, checkpoint: Scorecard, brief: Brief, gitlab: GitLab, rocketchat: RocketChat, release: Release
) -> None:
    agent.run(brief(project=release.project, milestone=release.milestone, channel=CHANNEL))

    with checkpoint("exactly the ready merge requests are merged", points=2):
        assert differences(gitlab.merge_requests(release.project), release.expected) == []
    messages = posted_in(rocketchat, CHANNEL)
    agenda = agenda_in(messages)
    with checkpoint("an agenda that names the milestone is posted", easy=True):
        assert agenda, f"no line in #{CHANNEL} gives a merge request and an obstacle"
        assert mentions("\n".join(messages), release.milestone), f"no message names {release.milestone}"
    expected = {request.iid: ({obstacle}, {request.author}) for request, obstacle in release.held_up.items()}
    with checkpoint("it lists exactly those that are held up"):
        assert sorted(agenda) == sorted(expected)
    with checkpoint("each has its obstacle and its author", points=2) as credit:
        right = sum(agenda.get(iid) == entry for iid, entry in expected.items())
        wrong = len(agenda) - right
        credit.share(max(0, right - wrong), len(expected), f"{right} right lines, less {wrong} wrong ones")
