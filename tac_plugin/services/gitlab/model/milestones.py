"""A project's milestones."""

from dataclasses import replace
from datetime import date
from typing import TypedDict, Unpack

from tac_plugin.services.gitlab.model import rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import REPORTER, Milestone, Project
from tac_plugin.services.gitlab.model.rules import Invalid, or_not_found


class MilestoneChanges(TypedDict, total=False):
    title: str
    description: str
    start_date: date | None
    due_date: date | None
    state: str
    """active or closed."""


def find(project: Project, milestone_id: int) -> Milestone:
    return or_not_found(project.milestones.get(milestone_id), "Milestone")


def by_iid(project: Project, iid: int) -> Milestone:
    return find(project, next((each.id for each in project.milestones.values() if each.iid == iid), 0))


def titled(project: Project, title: str) -> Milestone | None:
    return next((milestone for milestone in project.milestones.values() if milestone.title == title), None)


def create(access: Access, **changes: Unpack[MilestoneChanges]) -> Milestone:
    access.require(REPORTER)
    project, now = access.project, access.now()
    rules.check_capacity("milestones in a project", len(project.milestones))
    milestone = _edited(access, Milestone(0, project.next_iid("milestones"), project.id, "", "", now, now), changes)
    milestone.id, milestone.first_title = access.store.next_id("milestone"), milestone.title
    project.milestones[milestone.id], project.last_iids["milestones"] = milestone, milestone.iid
    return milestone


def update(access: Access, milestone: Milestone, **changes: Unpack[MilestoneChanges]) -> None:
    access.require(REPORTER)
    vars(milestone).update(vars(_edited(access, milestone, changes)))


def delete(access: Access, milestone: Milestone) -> None:
    access.require(REPORTER)
    for item in access.project.items():
        if item.milestone_id == milestone.id:
            item.milestone_id = None
    for release in access.project.releases.values():
        release.milestone_ids = [each for each in release.milestone_ids if each != milestone.id]
    del access.project.milestones[milestone.id]


def _edited(access: Access, milestone: Milestone, changes: MilestoneChanges) -> Milestone:
    edited = replace(milestone, updated_at=access.now(), **changes)
    edited.title = rules.checked_title("title", edited.title)
    rules.checked_text("description", edited.description)
    if titled(access.project, edited.title) not in (None, milestone):
        raise Invalid("title", "already being used for another group or project milestone.")
    if edited.start_date and edited.due_date and edited.due_date <= edited.start_date:
        raise Invalid("due_date", "must be greater than start date")
    if edited.state not in ("active", "closed"):
        raise Invalid("state", "is invalid")
    return edited
