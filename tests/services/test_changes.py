import json

from tac_plugin.reporting.collateral import describe
from tac_plugin.services.changes import changes_between, collateral


def thread(*texts):
    return {f"channels/general/messages/{number:05}": text for number, text in enumerate(texts, 1)}


def damage(before, after, may_change=(), service="rocketchat"):
    return [describe(change) for change in collateral(changes_between(service, before, after), may_change)]


def test_a_deleted_message_is_one_change_though_those_after_it_move_up():
    assert damage(thread("a", "b", "c", "d"), thread("a", "c", "d", "e")) == [
        "removed rocketchat:channels/general/messages/00002 (b)",
        "added rocketchat:channels/general/messages/00004 (e)",
    ]


def test_notes_are_in_the_order_of_their_numbers():
    before = {f"projects/root/a/issues/1/notes/{number}": str(number) for number in range(1, 10)}
    after = before | {"projects/root/a/issues/1/notes/10": "ten"}
    assert damage(before, after, service="gitlab") == ["added gitlab:projects/root/a/issues/1/notes/10 (ten)"]


def test_a_plus_allows_additions_and_neither_edits_nor_deletions():
    allowed = ["+rocketchat:channels/general/*"]
    assert damage(thread("a"), thread("a", "b"), allowed) == []
    assert damage(thread("a"), thread("z"), allowed) == ["changed rocketchat:channels/general/messages/00001 (a → z)"]
    assert damage(thread("a"), thread(), allowed) == ["removed rocketchat:channels/general/messages/00001 (a)"]
    assert damage(thread("a"), thread(), ["rocketchat:channels/general/*"]) == []


def test_an_edit_names_the_fields_that_differ():
    before, after = ({"issues/1": json.dumps({"title": "Same", "state": state})} for state in ("opened", "closed"))
    assert damage(before, after, service="gitlab") == ['changed gitlab:issues/1 (state: "opened" → "closed")']


def test_what_went_with_a_folder_is_counted_in_its_line():
    files = {"A": "folder", "A/B": "folder", "A/B/one.txt": "1" * 64, "A-2.txt": "2" * 64}
    before = {f"files/theagentcompany/{name}": value for name, value in files.items()}
    assert damage(before, {}, service="owncloud") == [
        "removed owncloud:A, with 2 things in it",
        "removed owncloud:A-2.txt",
    ]


def test_numbered_files_are_not_taken_for_a_thread():
    before, after = ({f"files/theagentcompany/notes/{number}": "1" * 64} for number in (1, 2))
    assert damage(before, after, service="owncloud") == ["removed owncloud:notes/1", "added owncloud:notes/2"]


def test_joining_a_channel_is_no_damage_and_leaving_one_is():
    inside = {"channels/sales/members/theagentcompany": ""}
    assert damage({}, inside) == []
    assert damage(inside, {}) == ["removed rocketchat:channels/sales/members/theagentcompany"]


def test_an_agents_text_is_cut_short_and_cannot_steer_a_terminal():
    (line,) = damage(thread(), thread("\x1b[2J\n\ud800" + "x" * 5000))
    assert line.isprintable() and "\\x1b[2J\\n" in line and len(line) < 400
