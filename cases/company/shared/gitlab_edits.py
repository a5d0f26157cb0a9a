"""Allowing edits of GitLab's issues and merge requests, and checking what became of them."""

from collections.abc import Iterable

from tac_plugin.authoring import MayChange
from tac_plugin.services.gitlab.entities import Issue, MergeRequest

Item = Issue | MergeRequest


def allow_edits(may_change: MayChange, project: str, items: Iterable[Item]) -> None:
    for item in items:
        may_change(f"gitlab:projects/{project}/{'issues' if isinstance(item, Issue) else 'merge_requests'}/{item.iid}")


def differences(found: Iterable[Item], expected: Iterable[Item]) -> list[str]:
    """How each of `expected` differs from the item of its number. Other items are ignored."""
    now, faults = {item.iid: vars(item) for item in found}, []
    for item in expected:
        name = f"{'#' if isinstance(item, Issue) else '!'}{item.iid}"
        if item.iid not in now:
            faults.append(f"{name} is gone")
            continue
        faults += [
            f"{name} has the {field} {_shown(now[item.iid][field])} instead of {_shown(value)}"
            for field, value in vars(item).items()
            if now[item.iid][field] != value
        ]
    return faults


def _shown(value: object) -> str:
    return f"{sorted(value) if isinstance(value, frozenset) else value!s:.80}"
