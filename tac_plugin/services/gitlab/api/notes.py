"""Notes on issues and merge requests, singly and as discussions."""

import hashlib
from collections import defaultdict

from tac_plugin.services.gitlab.api import item_shapes
from tac_plugin.services.gitlab.api.call import Call, Endpoints, Json
from tac_plugin.services.gitlab.model import notes
from tac_plugin.services.gitlab.model.records import Note
from tac_plugin.services.gitlab.model.rules import or_not_found

endpoints = Endpoints()
ACTIVITIES = {"all_notes": (True, False), "only_comments": (False,), "only_activity": (True,)}


def under_items(*paths: str) -> list[str]:
    return [f"P/{item}/{path}" for item in ("issues/:issue_iid", "merge_requests/:merge_request_iid") for path in paths]


ONE = under_items("notes/:note_id", "discussions/:discussion/notes/:note_id")


@endpoints.get(*under_items("notes"))
def listed(call: Call) -> list[Json]:
    item, kinds = call.item(), ACTIVITIES[call.params.choice("activity_filter", ACTIVITIES, "all_notes")]
    shown = [note for note in notes.listed(call.access, item) if note.system in kinds]
    shown = call.ordered(
        shown, {"created_at": lambda note: note.created_at, "updated_at": lambda note: note.updated_at}
    )
    return [item_shapes.note(call, item, note) for note in call.page(shown)]


@endpoints.get(*ONE)
def one(call: Call) -> Json:
    return item_shapes.note(call, call.item(), _note(call))


@endpoints.post(*under_items("notes", "discussions/:discussion/notes"))
def create(call: Call) -> Json:
    note = _add(call, _thread(call)[0].thread if "discussion" in call.path else None)
    return item_shapes.note(call, call.item(), note) if note.id else _commands_applied(call)


@endpoints.put(*ONE)
def update(call: Call) -> Json:
    notes.update(call.access, _note(call), call.params.required("body"))
    return item_shapes.note(call, call.item(), _note(call))


@endpoints.delete(*ONE)
def delete(call: Call) -> None:
    notes.delete(call.access, call.item(), _note(call))


@endpoints.get(*under_items("discussions"))
def discussions(call: Call) -> list[Json]:
    return [_discussion(call, thread) for thread in call.page(list(_threads(call).values()))]


@endpoints.get(*under_items("discussions/:discussion"))
def discussion(call: Call) -> Json:
    return _discussion(call, _thread(call))


@endpoints.post(*under_items("discussions"))
def begin_discussion(call: Call) -> Json:
    call.params.refuse("position", "position[position_type]", "commit_id")
    note = _add(call, None)
    return _discussion(call, [note]) if note.id else _commands_applied(call)


def _add(call: Call, thread: int | None) -> Note:
    internal = call.switch("internal") or call.switch("confidential")
    return notes.add(call.access, call.item(), call.params.required("body"), internal, thread)


def _commands_applied(call: Call) -> Json:
    call.status = 202
    return {"commands_changes": {}, "summary": ["Commands applied"]}


def _note(call: Call) -> Note:
    return notes.find(call.access, call.item(), call.path.required_number("note_id"))


def _discussion_id(note: Note) -> str:
    return hashlib.sha1(b"%d" % note.thread, usedforsecurity=False).hexdigest()


def _threads(call: Call) -> dict[str, list[Note]]:
    threads = defaultdict(list)
    for note in notes.listed(call.access, call.item()):
        threads[_discussion_id(note)].append(note)
    return threads


def _thread(call: Call) -> list[Note]:
    return or_not_found(_threads(call).get(call.path.text("discussion")), "Discussion")


def _discussion(call: Call, thread: list[Note]) -> Json:
    shown = [item_shapes.note(call, call.item(), note) for note in thread]
    return {"id": _discussion_id(thread[0]), "individual_note": len(thread) == 1, "notes": shown}
