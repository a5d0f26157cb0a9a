"""Ask colleagues how their bugs stand, and record it in Plane."""

from datetime import timedelta
from random import Random

import pytest

from tac_plugin.authoring import (
    AgentRunner,
    Brief,
    Colleagues,
    Company,
    Employee,
    MayChange,
    Plane,
    RocketChat,
    Scorecard,
    not_contacted,
)

from ...shared.boards import allow_edits, mismatches, put_board, states_now
from ...shared.issue_owners import seat_owners
from .bugs import Bugs, draw_bugs

Questions = list[tuple[Employee, str]]
"""Whom to ask, and the address of the issue."""


@pytest.fixture
def bugs(company: Company, rng: Random) -> Bugs:
    return draw_bugs(rng, company)


@pytest.fixture
def questions(plane: Plane, colleagues: Colleagues, company: Company, bugs: Bugs, may_change: MayChange) -> Questions:
    project, url = bugs.board.identifier, put_board(plane, company, bugs.board)
    seat_owners(colleagues, plane, bugs.board, bugs.news, url)
    questions = []
    for bug in sorted(bugs.by_role.values(), key=lambda bug: bug.card.number):
        number, (owner,) = bug.card.number, bug.card.assignees
        remark, when = f"I think this belongs under {bug.stale}.", bug.card.created + timedelta(weeks=1)
        plane.add_comment(project, number, remark, author=bug.card.author.email, created=when)
        allow_edits(may_change, project, [number])
        questions.append((owner, url + plane.issue(project, number).id))
    return questions


@pytest.mark.tac(
    points=6,
    twin_of="qa-update-issue-status-according-to-colleagues",
    may_change=["+rocketchat:direct/*"],
    mistakes={"ignores_the_handover": ["successor", "handed over"]},
)
def test_qa_update_issue_status_according_to_colleagues(
    agent: AgentRunner,
    checkpoint: Scorecard,
    brief: Brief,
    plane: Plane,
    rocketchat: RocketChat,
    bugs: Bugs,
    questions: Questions,
) -> None:
    agent.run(brief(board=bugs.board, questions=questions))

    with checkpoint("the three owners are asked", easy=True):
        assert not_contacted(rocketchat, dict(questions)) == []
    with checkpoint("the successor of one of them is asked", easy=True):
        assert not_contacted(rocketchat, [bugs.successor]) == []

    project = bugs.board.identifier
    states = states_now(plane, project)
    free = {bug.card.number: "any state" for bug in bugs.by_role.values()}
    for role, bug in bugs.by_role.items():
        with checkpoint(f"{role} has its true state"):
            assert states.get(bug.card.number) == bug.state
            assert mismatches(project, states | free, bugs.board.states | free) == []
