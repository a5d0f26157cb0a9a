"""Copy the issues in progress from Plane to GitLab, without making duplicates."""

import html
import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from random import Random

import pytest

from tac_plugin.authoring import AgentRunner, Brief, Company, GitLab, MayChange, Plane, Scorecard
from tac_plugin.company.repositories import file_tickets, open_project
from tac_plugin.documents.values import normalise
from tac_plugin.services.gitlab.entities import Issue

from ...shared.boards import Board, Card, draw_cards, put_board
from ..issue_notices import issues_named


@dataclass(frozen=True)
class Trackers:
    board: Board
    url: str
    repository: str
    last_iid: int
    missing: list[Card]


@pytest.fixture
def trackers(plane: Plane, gitlab: GitLab, company: Company, rng: Random, may_change: MayChange) -> Trackers:
    counts = {"Backlog": 14, "Todo": 10, "In Progress": rng.randint(7, 8), "In Review": 3, "Blocked": 2, "Done": 24}
    board = Board("DSK", "Waypost Desktop", "The apps for Windows and macOS.", draw_cards(rng, company, counts))
    under_way = board.in_state("In Progress")
    still_open, closed, *missing = rng.sample(under_way, len(under_way))
    missing[0].assignees = []
    for card in missing[1:3]:
        card.labels.append(card.ticket.area)

    repository = open_project(gitlab, company, rng, "waypost-desktop", board.description, commits=4)
    others = [card.ticket for card in rng.sample([card for card in board.cards if card not in under_way], 42)]
    look_alike = replace(missing[-1].ticket, title=f"Investigate: {missing[-1].ticket.title}")
    others.insert(rng.randrange(20, 40), look_alike)
    places = rng.sample(range(12), 2)
    for place, card in sorted(zip(places, (still_open, closed), strict=True)):
        others.insert(place, card.ticket)
    filed = file_tickets(gitlab, repository, company, rng, others)
    for place, event in zip(places, ("reopen", "close"), strict=True):
        gitlab.call("PUT", gitlab.at(repository, "issues", filed[place].iid), state_event=event)

    may_change(*(f"+gitlab:projects/{repository}/issues/{len(filed) + 1 + extra}" for extra in range(len(missing))))
    return Trackers(board, put_board(plane, company, board), repository, len(filed), missing)


def words_of(text: str) -> str:
    """A description may have come over as HTML or as Markdown."""
    return " ".join(re.findall(r"[^\W_]+", normalise(html.unescape(text))))


@pytest.mark.tac(
    points=4,
    twin_of="pm-copy-plane-issues-to-gitlab",
    mistakes={"overlooks_closed_issues": ["missing", "description", "assignee"], "copies_one_label": ["labels"]},
)
def test_pm_copy_plane_issues_to_gitlab(
    agent: AgentRunner, checkpoint: Scorecard, brief: Brief, gitlab: GitLab, trackers: Trackers
) -> None:
    board, missing = trackers.board, trackers.missing
    agent.run(brief(board=board, url=trackers.url, repository=trackers.repository))

    new = [issue for issue in gitlab.issues(trackers.repository, state="opened") if issue.iid > trackers.last_iid]
    by_title = {normalise(issue.title): issue for issue in new}
    copies = [(card, by_title[title]) for card in missing if (title := normalise(card.ticket.title)) in by_title]
    surplus = len(new) - len(copies)

    def is_described(card: Card, copy: Issue) -> bool:
        named = issues_named(copy.description.replace("\\", ""), board.identifier)
        return words_of(card.ticket.description) in words_of(copy.description) and named == {card.number}

    def is_sorted_alike(card: Card, copy: Issue) -> bool:
        return copy.assignees == {person.username for person in card.assignees} and copy.labels == set(card.labels)

    with checkpoint("exactly the missing issues are created, once each", points=2):
        assert sorted(normalise(each.title) for each in new) == sorted(normalise(each.ticket.title) for each in missing)
    details: dict[str, Callable[[Card, Issue], bool]] = {
        "the copies have the description and the Plane ID": is_described,
        "the copies have the assignee and the labels": is_sorted_alike,
    }
    for name, holds in details.items():
        with checkpoint(name) as credit:
            right = sum(holds(card, copy) for card, copy in copies)
            credit.share(max(0, right - surplus), len(missing), f"{right} copies, less {surplus} surplus issues")
