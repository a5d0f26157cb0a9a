"""What differs between two states of a service, and which of that a case does not allow."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from fnmatch import fnmatchcase
from itertools import zip_longest
from typing import Any

from tac_plugin.schema.records import Change
from tac_plugin.services.base import ADMIN
from tac_plugin.util.surrogates import encodable

ALWAYS_ALLOWED = (f"+rocketchat:channels/*/members/{ADMIN}",)
DETAIL_LIMIT = 300

_OWN_FILES = re.compile(rf"^(files|shares)/{ADMIN}/")
_NUMBERED = re.compile(r"(?s)(?!files/|shares/)(.+/(?:messages|notes|comments))/(\d{1,9})")
_DIGEST = re.compile(r"[0-9a-f]{64}|folder")

Entry = tuple[str, str]
"""A name, and its value."""


def changes_between(service: str, before: Mapping[str, str], after: Mapping[str, str]) -> list[Change]:
    """A new folder is no change in itself: what is put into it is."""
    old, new = _grouped(before), _grouped(after)
    changes = [
        _change(service, was, now)
        for key in {*old, *new}
        for was, now in _differences(old.get(key, []), new.get(key, []))
        if was or not (now and now[1] == "folder")
    ]
    return sorted(changes, key=lambda change: (change.name, change.kind, change.detail))


def collateral(changes: Iterable[Change], may_change: Sequence[str]) -> list[Change]:
    """The changes that no pattern allows. An added or removed project, channel or folder includes its contents."""
    patterns = (*ALWAYS_ALLOWED, *may_change)
    damage = [change for change in changes if not any(_allows(pattern, change) for pattern in patterns)]
    wholes = {(change.name, change.kind) for change in damage if change.kind != "changed"}

    def whole_of(change: Change) -> str | None:
        parents = (change.name[: slash.start()] for slash in re.finditer("/", change.name))
        return next((parent for parent in parents if (parent, change.kind) in wholes), None)

    parts = Counter((whole_of(change), change.kind) for change in damage)
    return [
        change.model_copy(update={"parts": parts[change.name, change.kind]})
        for change in damage
        if not whole_of(change)
    ]


def _allows(pattern: str, change: Change) -> bool:
    return fnmatchcase(change.name, pattern.removeprefix("+")) and (change.kind == "added" or pattern[:1] != "+")


def _grouped(contents: Mapping[str, str]) -> dict[tuple[str, bool], list[Entry]]:
    """Messages and comments are numbered by position, so those of one thread are compared as a list."""
    numbered: dict[tuple[str, bool], list[tuple[int, Entry]]] = defaultdict(list)
    for name, value in contents.items():
        remark = _NUMBERED.fullmatch(name)
        numbered[remark[1] if remark else name, bool(remark)].append((int(remark[2]) if remark else 0, (name, value)))
    return {key: [entry for _, entry in sorted(entries)] for key, entries in numbered.items()}


def _differences(old: list[Entry], new: list[Entry]) -> Iterator[tuple[Entry | None, Entry | None]]:
    old_values, new_values = ([value for _, value in entries] for entries in (old, new))
    if new_values[: len(old)] == old_values:
        yield from ((None, entry) for entry in new[len(old) :])
        return
    for tag, start, end, new_start, new_end in SequenceMatcher(None, old_values, new_values, False).get_opcodes():
        if tag != "equal":
            yield from zip_longest(old[start:end], new[new_start:new_end])


def _change(service: str, was: Entry | None, now: Entry | None) -> Change:
    name, value = was or now or ("", "")
    detail = _difference(value, now[1]) if was and now else _shown(value)
    return Change(
        name=encodable(f"{service}:{_OWN_FILES.sub('', name)}"),
        kind="changed" if was and now else "removed" if was else "added",
        detail=encodable(detail if len(detail) <= DETAIL_LIMIT else f"{detail[:DETAIL_LIMIT]}…"),
    )


def _difference(before: str, after: str) -> str:
    old, new = _fields(before), _fields(after)
    if not old or not new:
        return f"{_shown(before)} → {_shown(after)}" if _shown(before) or _shown(after) else ""
    return "; ".join(
        f"{name}: {_brief(old.get(name))} → {_brief(new.get(name))}"
        for name in old | new
        if old.get(name) != new.get(name)
    )


def _shown(value: str) -> str:
    if fields := _fields(value):
        return "; ".join(f"{name}: {_brief(held)}" for name, held in fields.items() if held)
    return "" if _DIGEST.fullmatch(value) else value.strip()


def _fields(value: str) -> dict[str, Any]:
    try:
        return dict(json.loads(value)) if value.startswith("{") else {}
    except (ValueError, RecursionError):
        return {}


def _brief(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= DETAIL_LIMIT // 3 else f"{text[: DETAIL_LIMIT // 3]}…"
