"""Comments on issues and merge requests."""

from tac_plugin.services.gitlab.model import issues, merge_requests, quick_actions, rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import (
    GUEST,
    MAINTAINER,
    NO_ONE,
    REPORTER,
    Issue,
    Item,
    MergeRequest,
    Note,
)
from tac_plugin.services.gitlab.model.rules import Forbidden, Invalid, or_not_found


def listed(access: Access, item: Item) -> list[Note]:
    """Oldest first, with the system notes."""
    shown = (note for note in item.notes if not note.internal or access.level >= REPORTER)
    return sorted(shown, key=lambda note: (note.created_at, note.id))


def find(access: Access, item: Item, note_id: int) -> Note:
    return or_not_found(next((note for note in listed(access, item) if note.id == note_id), None), "Note")


def can_comment(access: Access, item: Item) -> bool:
    return access.can(GUEST if item.discussion_locked else NO_ONE)


def can_change(access: Access, note: Note) -> bool:
    return not note.system and access.can(NO_ONE if access.wrote(note) else MAINTAINER)


def add(access: Access, item: Item, body: str, internal: bool = False, thread: int | None = None) -> Note:
    """Carries out its quick actions. A note of nothing else is not kept, and has the id 0."""
    access.require(REPORTER if internal else GUEST if item.discussion_locked else NO_ONE)
    rules.check_capacity("notes on an issue or merge request", len(item.notes))
    body, changes = quick_actions.extract(access, item, _checked(body))
    body, now = body.strip("\n"), access.now()
    if changes and isinstance(item, Issue):
        issues.update(access, item, **changes)
    elif changes and isinstance(item, MergeRequest):
        merge_requests.update(access, item, **changes)
    if not body.strip():
        return Note(0, 0, 0, access.actor.id, "", now, now)
    note_id = access.store.next_id("note")
    item.last_comment += 1
    note = Note(note_id, item.last_comment, thread or note_id, access.actor.id, body, now, now, internal)
    item.notes.append(note)
    item.updated_at = max(item.updated_at, now)
    access.record_activity()
    return note


def update(access: Access, note: Note, body: str) -> None:
    _require_changeable(access, note)
    note.body, note.updated_at = _checked(body), access.now()


def delete(access: Access, item: Item, note: Note) -> None:
    _require_changeable(access, note)
    item.notes.remove(note)


def _require_changeable(access: Access, note: Note) -> None:
    access.require(NO_ONE)
    if not can_change(access, note):
        raise Forbidden("Only its author or a maintainer can change a comment, and nobody a system note")


def _checked(body: str) -> str:
    if not body.strip():
        raise Invalid("note", "can't be blank")
    return rules.checked_text("note", body).rstrip()
