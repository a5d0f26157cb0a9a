import json
from contextlib import closing
from datetime import UTC, date, datetime

from tac_plugin.services.base import Snapshot
from tac_plugin.services.plane.client import Plane
from tac_plugin.services.plane.service import PlaneService
from tac_plugin.util.background_server import BackgroundServer
from tests.services.plane.sample import ADA, BEN, FIRST, WEB, furnish


def test_a_new_service_holds_the_admin_alone():
    assert PlaneService().contents() == {"members/agent@company.com": '{"name": "Agent", "role": "Admin"}'}


def test_contents_are_in_words(service):
    contents = {name: json.loads(value) for name, value in service.contents().items()}
    assert contents["projects/WEB/issues/1"] == {
        "name": "Basket forgets items",
        "description": "Add two items.\n\nReload: one is left.",
        "state": "In Progress",
        "priority": "high",
        "assignees": [ADA],
        "labels": ["bug"],
        "cycle": "Sprint 2",
        "target_date": "2025-06-12",
        "author": BEN,
    }
    assert contents["projects/WEB/issues/1/comments/1"] == {"author": ADA, "text": "Only in private windows"}
    assert contents[f"projects/WEB/members/{ADA}"] == {"role": "Member"}
    assert {"projects/WEB/states/Done", "projects/WEB/labels/bug", "projects/WEB/cycles/Sprint 1"} < contents.keys()


def test_a_change_shows_under_its_own_name_alone(tracker, api, changed):
    tracker.update_issue("WEB", 2, state="Done")
    tracker.update_issue("WEB", 3, priority="urgent", assignees=[BEN, ADA])
    tracker.add_cycle("WEB", "Sprint 3", None, None, [4])
    assert changed() == {"projects/WEB/issues/2", "projects/WEB/issues/4", "projects/WEB/cycles/Sprint 3 (2)"}


def test_deleting_a_comment_does_not_renumber_the_rest(tracker, api, changed):
    tracker.add_comment("WEB", 1, "Second")
    api.delete(f"{FIRST}/comments/{tracker.comments('WEB', 1)[0].id}/")
    assert changed() == {"projects/WEB/issues/1/comments/1", "projects/WEB/issues/1/comments/2"}


def test_a_snapshot_is_json_that_later_changes_never_reach(service, tracker, api, site, changed):
    tracker.profile(billing_address={"town": "Leeds"})
    snapshot = service.snapshot()
    saved = json.dumps(snapshot.state)
    for start in (snapshot, snapshot, Snapshot(json.loads(saved))):
        tracker.profile(billing_address=None)
        tracker.add_comment("WEB", 1, "Soon gone")
        api.delete(WEB)
        service.restore(start)
        assert (changed(), tracker.profile()["billing_address"]) == (set(), {"town": "Leeds"})
    assert json.dumps(snapshot.state) == saved
    assert site.get("/tac/").is_redirect


def test_the_same_calls_give_the_same_ids(tracker):
    with BackgroundServer(PlaneService().app) as server, closing(Plane(server.endpoint)) as other:
        furnish(other)
        assert other.add_issue("WEB", "Next").id == tracker.add_issue("WEB", "Next").id
        assert other.states("OPS") == tracker.states("OPS")


def test_the_date_is_real_until_it_is_pinned_and_then_outlasts_a_restore():
    service = PlaneService()
    with BackgroundServer(service.app) as server, closing(Plane(server.endpoint)) as client:
        client.add_project("A", "A")
        unpinned, before = service.snapshot(), datetime.now(UTC)
        assert before <= client.add_issue("A", "Real").created <= datetime.now(UTC)
        service.pin_date(date(2024, 2, 29))
        service.restore(unpinned)
        assert client.add_issue("A", "Pinned").created.date() == date(2024, 2, 29)


def test_clearing_notices_leaves_only_an_issues_creation(service, api, changed):
    assert api.get(f"{FIRST}/activities/").json()["count"] == 2
    service.clear_notices()
    assert ([each["verb"] for each in api.get(f"{FIRST}/activities/").json()["results"]], changed()) == (
        ["created"],
        set(),
    )
