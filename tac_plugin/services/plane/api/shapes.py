"""Records as Plane's API shows them."""

from collections import Counter
from typing import Any

from tac_plugin.services.plane.account import ADMIN_ROLE, WORKSPACE
from tac_plugin.services.plane.model.fields import GROUPS
from tac_plugin.services.plane.model.records import Activity, Comment, Cycle, Issue, Label, Link, Person, Project, State
from tac_plugin.services.plane.model.store import WORKSPACE_ID, Store, derived_id

Json = dict[str, Any]
Shown = Project | State | Label | Cycle | Issue | Comment | Link | Activity

INTERNAL = frozenset(
    {"roles", "states", "cycles", "issues", "issues_made"}
    | {"text", "number", "cycle", "comments", "comments_made", "links", "activities"}
)
PEOPLE = ("created_by", "updated_by", "actor", "owned_by", "project_lead", "default_assignee")


def user(person: Person) -> Json:
    return _picked(person, "id", "first_name", "last_name", "email", "display_name") | {"avatar": ""}


def member(person: Person, project: Project | None = None) -> Json:
    return user(person) | {"member": person.id, "role": project.roles[person.id] if project else person.role}


def shape(project: Project, record: Shown, issue_id: str = "") -> Json:
    shown = {name: value for name, value in vars(record).items() if name not in INTERNAL}
    shown |= {"deleted_at": None, "workspace": WORKSPACE_ID}
    if isinstance(record, Project):
        del shown["labels"]
        totals = {"total_members": len(record.roles), "total_cycles": len(record.cycles), "total_modules": 0}
        return shown | totals | {"is_member": True, "member_role": ADMIN_ROLE, "inbox_view": False}
    return shown | {"project": project.id} | _type_specific_fields(project, record, issue_id)


def _type_specific_fields(project: Project, record: Shown, issue_id: str) -> Json:
    match record:
        case State():
            return {"slug": "-".join(record.name.lower().split()), "is_triage": False}
        case Label():
            return {"parent": None}
        case Cycle():
            groups = Counter(project.group(issue) for issue in project.issues_in(record))
            counts = {f"{group}_issues": groups[group] for group in GROUPS}
            return counts | {"total_issues": groups.total(), "owned_by": record.created_by}
        case Issue():
            return dict.fromkeys(("archived_at", "estimate_point", "type", "type_id")) | {"is_draft": False}
        case Comment():
            return {"issue": issue_id, "actor": record.created_by, "is_member": True, "attachments": []}
        case Activity():
            comment = f"updated the {record.field}" if record.field else "created the issue"
            return {"issue": issue_id, "verb": comment.split()[0], "comment": comment, "updated_at": record.created_at}
    return {"issue": issue_id, "metadata": {}}


def cycle_issue(project: Project, issue: Issue) -> Json:
    """The record that links an issue to its cycle."""
    link = {"id": derived_id(f"cycle of {issue.id}"), "issue": issue.id, "cycle": issue.cycle}
    return link | {"project": project.id, "workspace": WORKSPACE_ID}


def search_hit(project: Project, issue: Issue) -> Json:
    place = {"project__identifier": project.identifier, "project_id": project.id, "workspace__slug": WORKSPACE}
    return _picked(issue, "id", "name", "sequence_id") | place


def expanded(store: Store, project: Project, field: str, value: Any) -> Any:
    """The object or objects that the ids in `value` stand for."""
    match field:
        case "assignees":
            return [user(store.workspace.people[key]) for key in value]
        case "labels":
            return [shape(project, project.labels[key]) for key in value]
        case "state":
            return _picked(project.states[value], "id", "name", "color", "group")
        case "project":
            return _picked(project, "id", "identifier", "name", "emoji", "description")
        case "workspace":
            return {"id": WORKSPACE_ID, "name": WORKSPACE, "slug": WORKSPACE}
        case "parent":
            return _picked(project.issues[value], "id", "sequence_id") | {"project_id": project.id}
        case "issue":
            return shape(project, project.issues[value])
    return user(store.workspace.people[value]) if field in PEOPLE else value


def _picked(record: object, *names: str) -> Json:
    return {name: getattr(record, name) for name in names}
