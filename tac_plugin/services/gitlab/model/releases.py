"""Releases, each of which describes a tag."""

from dataclasses import replace
from datetime import datetime
from typing import TypedDict, Unpack

from tac_plugin.services.gitlab.model import milestones, refs, rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import DEVELOPER, Release
from tac_plugin.services.gitlab.model.rules import Conflict, GitLabError, Unprocessable, or_not_found


class ReleaseChanges(TypedDict, total=False):
    name: str
    description: str
    released_at: datetime
    milestones: list[str]
    """By title."""


def listed(access: Access) -> list[Release]:
    """The latest first."""
    access.require_code()
    return sorted(access.project.releases.values(), key=lambda release: release.released_at)[::-1]


def find(access: Access, tag: str) -> Release:
    access.require_code()
    return or_not_found(access.project.releases.get(tag))


def create(
    access: Access, tag: str, ref: str = "", tag_message: str = "", **changes: Unpack[ReleaseChanges]
) -> Release:
    """A tag that does not exist is made at `ref`."""
    access.require(DEVELOPER)
    if tag in access.project.releases:
        raise Conflict("Release already exists")
    now = access.now()
    release = _edited(access, Release(tag, tag, access.actor.id, now, now), changes)
    if tag not in access.project.tags:
        if not ref:
            raise Unprocessable("Ref is not specified")
        refs.create_tag(access, tag, ref, tag_message)
    access.project.releases[tag] = release
    access.record_activity()
    return release


def update(access: Access, release: Release, **changes: Unpack[ReleaseChanges]) -> None:
    access.require(DEVELOPER)
    vars(release).update(vars(_edited(access, release, changes)))


def delete(access: Access, release: Release) -> None:
    """Its tag stays."""
    access.require(DEVELOPER)
    del access.project.releases[release.tag]


def _edited(access: Access, release: Release, changes: ReleaseChanges) -> Release:
    edited = replace(
        release,
        name=rules.checked_title("name", changes.get("name", release.name).strip() or release.tag),
        description=rules.checked_text("description", changes.get("description", release.description)),
        released_at=changes.get("released_at", release.released_at),
    )
    if "milestones" in changes:
        found = {title: milestones.titled(access.project, title) for title in changes["milestones"]}
        if missing := [title for title, milestone in found.items() if milestone is None]:
            raise GitLabError(f"Milestone(s) not found: {', '.join(missing)}")
        edited.milestone_ids = [milestone.id for milestone in found.values() if milestone]
    return edited
