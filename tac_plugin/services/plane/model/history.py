"""An issue's fields with names in place of ids, and the activity log of their changes."""

from collections.abc import Iterator
from contextlib import contextmanager

from tac_plugin.services.plane.model import rules
from tac_plugin.services.plane.model.records import Activity, Issue, Project
from tac_plugin.services.plane.model.store import ADMIN_ID, Store, derived_id

ReadableValue = str | list[str] | None


def readable_fields(store: Store, project: Project, issue: Issue) -> dict[str, ReadableValue]:
    return {
        "name": issue.name,
        "description": issue.text,
        "state": project.states[issue.state].name,
        "priority": issue.priority,
        "assignees": sorted(store.workspace.people[key].email for key in issue.assignees),
        "labels": sorted(project.labels[key].name for key in issue.labels),
        "cycle": project.cycles[issue.cycle].name if issue.cycle else None,
        "parent": project.key(project.issues[issue.parent]) if issue.parent else None,
        "start_date": issue.start_date.isoformat() if issue.start_date else None,
        "target_date": issue.target_date.isoformat() if issue.target_date else None,
    }


def begin(issue: Issue) -> None:
    issue.activities.append(Activity(id=derived_id(issue.id), created_at=issue.created_at, actor=issue.created_by))


@contextmanager
def recorded(store: Store, project: Project, issue: Issue) -> Iterator[None]:
    before = readable_fields(store, project, issue)
    yield
    for field, words in readable_fields(store, project, issue).items():
        if words != before[field]:
            activity = Activity(
                id=derived_id(issue.activities[-1].id),
                created_at=store.calendar.now(),
                actor=ADMIN_ID,
                field=field,
                old_value=_brief(before[field]),
                new_value=_brief(words),
            )
            issue.activities.append(activity)
    del issue.activities[: -rules.MAX_ACTIVITIES]


def _brief(words: ReadableValue) -> str | None:
    text = ", ".join(words) if isinstance(words, list) else words
    return text[: rules.MAX_NAME] if text else None
