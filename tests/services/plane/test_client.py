from datetime import UTC, date, datetime

import pytest

from tac_plugin.errors import BadDeliverable
from tac_plugin.services.plane.api import call
from tac_plugin.services.plane.markup import html_of, text_of
from tac_plugin.services.plane.readings import Issue
from tac_plugin.stacks import readiness
from tests.services.plane.sample import ADA, BEN, CLEO, FIRST, FIRST_ID, WEB, numbers


def test_an_issue_reads_back_as_it_was_given(tracker):
    assert (
        tracker.issue("WEB", 1)
        == tracker.issues("WEB")[0]
        == Issue(
            id=FIRST_ID,
            number=1,
            name="Basket forgets items",
            description="Add two items.\n\nReload: one is left.",
            state="In Progress",
            group="started",
            priority="high",
            assignees={ADA},
            labels={"bug"},
            start_date=None,
            target_date=date(2025, 6, 12),
            author=BEN,
            created=datetime(2025, 5, 2, 10, tzinfo=UTC),
            completed=None,
        )
    )


def test_an_update_changes_only_what_it_names(tracker):
    issue = tracker.update_issue("WEB", 1, assignees=[BEN], labels=[], target_date=None)
    assert (issue.assignees, issue.labels, issue.target_date, issue.priority) == ({BEN}, set(), None, "high")
    with pytest.raises(TypeError, match="title"):
        tracker.update_issue("WEB", 1, title="A slip")


def test_comments_come_oldest_first(tracker):
    tracker.add_comment("WEB", 1, "Now")
    tracker.add_comment("WEB", 1, "Earliest", author=BEN, created=date(2025, 5, 3))
    assert [(each.author, each.text) for each in tracker.comments("WEB", 1)] == [
        (BEN, "Earliest"),
        (ADA, "Only in private windows"),
        ("agent@company.com", "Now"),
    ]


def test_a_past_cycle_holds_its_issues_also_when_archived(tracker, api):
    past = tracker.cycles("WEB")[0]
    assert (past.name, past.start, past.end) == ("Sprint 1", date(2025, 6, 2), date(2025, 6, 15))
    assert api.post(f"{WEB}/cycles/{past.id}/archive/").is_success
    assert numbers(tracker.cycle_issues("WEB", "Sprint 1")) == [6]


def test_it_follows_every_page(tracker, api, monkeypatch):
    monkeypatch.setattr(call, "MAX_PAGE", 2)
    assert api.get(f"{WEB}/issues/").json()["count"] == 2
    assert numbers(tracker.issues("WEB")) == [1, 2, 3, 4, 5, 6]


def test_arranging_costs_one_request_an_issue(tracker):
    details = {"state": "Todo", "assignees": [ADA], "labels": ["bug"], "author": BEN}
    tracker.add_issue("WEB", "First", **details)
    sent = []
    tracker.http.event_hooks["request"].append(lambda request: sent.append(request.method))
    tracker.add_comment("WEB", tracker.add_issue("WEB", "Second", **details).number, "Hello", author=ADA)
    assert sent == ["POST", "POST"]


def test_reading_never_trusts_an_id_from_before(tracker, api):
    tracker.add_issue("WEB", "Known")
    api.delete(WEB)
    api.post("projects/", json={"name": "Anew", "identifier": "WEB"})
    assert tracker.issues("WEB") == tracker.cycles("WEB") == []
    assert tracker.add_issue("WEB", "Fresh").number == 1


def test_what_is_missing_is_a_bad_deliverable(tracker):
    for attempt in (
        lambda: tracker.issues("NONE"),
        lambda: tracker.members("NONE"),
        lambda: tracker.issue("WEB", 99),
        lambda: tracker.comments("WEB", 99),
        lambda: tracker.cycle_issues("WEB", "Sprint 9"),
        lambda: tracker.add_issue("WEB", "Outsider", assignees=[CLEO]),
        lambda: tracker.update_issue("WEB", 1, state="Nowhere"),
    ):
        with pytest.raises(BadDeliverable):
            attempt()


def test_an_archived_project_does_not_pass_for_an_empty_one(tracker, api):
    api.post(f"{WEB}/archive/")
    assert tracker.project("WEB").archived
    with pytest.raises(BadDeliverable, match="archived"):
        tracker.issues("WEB")


def test_the_login_and_the_reset_marker(tracker, service, furnished):
    readiness.verify_login(tracker)
    readiness.plant_marker(tracker)
    assert readiness.has_marker(tracker)
    service.restore(furnished)
    assert not readiness.has_marker(tracker)


@pytest.mark.parametrize("text", ["", "a < b && c > d", "one\n\n\n  two", "<p>&amp;</p>", "naïve 日本語"])
def test_plain_text_survives_html(text):
    assert text_of(html_of(text)) == text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<h1>Plan</h1><ul><li><p>one</p></li><li>two<br>three</li></ul>", "Plan\none\ntwo\nthree"),
        ('See <a href="http://example.com/1">this</a>', "See this (http://example.com/1)"),
        ('<a href="http://example.com/1">http://example.com/1</a>', "http://example.com/1"),
        ("<table><tr><td>a</td><td>1</td></tr></table>", "a\t1"),
        ("<b>8</b>7%<script>hidden()</script><![odd", "87%"),
    ],
)
def test_an_agents_html_reads_as_text(tracker, api, html, text):
    api.patch(FIRST, json={"description_html": html})
    assert tracker.issue("WEB", 1).description == text
