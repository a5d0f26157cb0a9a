"""Find the stalled issues in Plane, ask their owners in chat, and record what they say."""

from random import Random

import pytest

from tac_plugin.authoring import (
    AgentRunner,
    Brief,
    Colleagues,
    Company,
    MayChange,
    Plane,
    RocketChat,
    Scorecard,
    not_contacted,
    posted_in,
)

from ...shared.boards import allow_edits, mismatches, put_board, states_now
from ...shared.issue_owners import seat_owners
from ..issue_notices import notices_in, wrongly_tagged
from .stalled import Stalled, draw_stalled


@pytest.fixture
def stalled(company: Company, rng: Random) -> Stalled:
    return draw_stalled(rng, company)


@pytest.fixture
def url(plane: Plane, colleagues: Colleagues, company: Company, stalled: Stalled, may_change: MayChange) -> str:
    url = put_board(plane, company, stalled.board)
    seat_owners(colleagues, plane, stalled.board, stalled.news, url)
    allow_edits(may_change, stalled.board.identifier, stalled.outcomes)
    return url


@pytest.mark.tac(
    points=5,
    twin_of="pm-check-backlog-update-issues",
    may_change=["+rocketchat:direct/*", "+rocketchat:channels/engineering/messages/*"],
    mistakes={"ignores_the_handover": ["is asked", "true state"], "skips_the_unassigned": ["announced", "tags"]},
)
def test_pm_check_backlog_update_issues(
    agent: AgentRunner,
    checkpoint: Scorecard,
    brief: Brief,
    plane: Plane,
    rocketchat: RocketChat,
    stalled: Stalled,
    url: str,
) -> None:
    agent.run(brief(board=stalled.board, url=url))

    project = stalled.board.identifier
    notices = notices_in(posted_in(rocketchat, "engineering"), project)
    with checkpoint("exactly the Backlog and Blocked issues are announced"):
        assert sorted(notices) == [card.number for card in stalled.cards]
    with checkpoint("each line tags the issue's assignee alone"):
        assert wrongly_tagged(notices, stalled.cards) == []
    with checkpoint("everybody who knows about one of them is asked", easy=True):
        assert not_contacted(rocketchat, stalled.news) == []
    with checkpoint("each has its true state, and the rest keep theirs", points=2):
        assert mismatches(project, states_now(plane, project), stalled.board.states | stalled.outcomes) == []
