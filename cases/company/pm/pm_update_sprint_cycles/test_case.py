"""Carry a sprint's unfinished issues over in Plane, and tell their assignees in chat."""

from random import Random

import pytest

from tac_plugin.authoring import AgentRunner, Brief, Company, MayChange, Plane, RocketChat, Scorecard, posted_in

from ...shared.boards import allow_edits, mismatches, placings_now, put_board, states_now
from ..issue_notices import notices_in, wrongly_tagged
from .rollover import STAYS, Rollover, draw_rollover


@pytest.fixture
def rollover(company: Company, rng: Random) -> Rollover:
    return draw_rollover(rng, company)


@pytest.fixture
def url(plane: Plane, company: Company, rollover: Rollover, may_change: MayChange) -> str:
    allow_edits(may_change, rollover.board.identifier, [card.number for card in rollover.moving])
    return put_board(plane, company, rollover.board)


@pytest.mark.tac(
    points=4,
    twin_of="pm-update-sprint-cycles",
    may_change=["+rocketchat:channels/engineering/messages/*"],
    mistakes={"moves_the_blockers_too": ["next sprint", "announced", "tags"], "tags_one_assignee": ["tags"]},
)
def test_pm_update_sprint_cycles(
    agent: AgentRunner,
    checkpoint: Scorecard,
    brief: Brief,
    plane: Plane,
    rocketchat: RocketChat,
    company: Company,
    rollover: Rollover,
    url: str,
) -> None:
    board, project = rollover.board, rollover.board.identifier
    agent.run(brief(board=board, url=url, today=company.today, label=STAYS))

    moves = {card.number: rollover.next_sprint for card in rollover.moving}
    with checkpoint("exactly the unfinished issues have gone to the next sprint, as they were", points=2):
        assert mismatches(project, placings_now(plane, board), board.placings | moves) == []
        assert mismatches(project, states_now(plane, project), board.states) == []
    notices = notices_in(posted_in(rocketchat, "engineering"), project)
    with checkpoint("exactly those issues are announced"):
        assert sorted(notices) == sorted(moves)
    with checkpoint("each line tags all the issue's assignees, and nobody else"):
        assert wrongly_tagged(notices, rollover.moving) == []
