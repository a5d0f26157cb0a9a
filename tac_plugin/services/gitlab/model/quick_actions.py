"""Lines such as `/close` in a comment or description, which are carried out and not kept."""

import re
from datetime import date
from typing import Any

from tac_plugin.services.gitlab.model import labels, milestones
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import Issue, Item
from tac_plugin.services.gitlab.model.rules import GitLabError, Unsupported

SUPPORTED = "close|reopen|title|labels?|unlabel|relabel|assign|unassign|milestone|remove_milestone|due|remove_due_date"
UNSUPPORTED = (
    "approve|assign_reviewer|award|cc|clone|confidential|copy_metadata|create_merge_request|done|draft|duplicate|"
    "estimate|lock|merge|move|ready|reassign|rebase|relate|request_review|reviewer|spend|subscribe|target_branch|todo|"
    "unapprove|unlock|unsubscribe"
)

_COMMAND = re.compile(rf"/({SUPPORTED}|{UNSUPPORTED})(?: (.*))?")


def extract(access: Access, item: Item, text: str) -> tuple[str, Any]:
    """The text without its commands, and the changes to the item that they ask for."""
    changes: dict[str, Any] = {}
    kept, in_code = [], False
    for line in text.split("\n"):
        in_code ^= line.lstrip().startswith(("```", "~~~"))
        if not in_code and (command := _COMMAND.fullmatch(line.rstrip())):
            _apply_command(access, item, changes, command[1], (command[2] or "").strip())
        else:
            kept.append(line)
    return "\n".join(kept), changes


def _apply_command(access: Access, item: Item, changes: dict[str, Any], name: str, argument: str) -> None:
    assignees = changes.get("assignee_ids", item.assignee_ids)
    match name:
        case "close" | "reopen":
            changes["state"] = "closed" if name == "close" else "opened"
        case "title":
            changes["title"] = argument
        case "label" | "labels" | "unlabel" if argument:
            key = "remove_labels" if name == "unlabel" else "add_labels"
            changes[key] = [*changes.get(key, []), *_labels(access, argument)]
        case "unlabel" | "relabel":
            changes["labels"] = _labels(access, argument)
        case "assign":
            changes["assignee_ids"] = [*assignees, *_people(access, argument)]
        case "unassign":
            leaving = _people(access, argument) or assignees
            changes["assignee_ids"] = [user_id for user_id in assignees if user_id not in leaving]
        case "milestone":
            if not (milestone := milestones.titled(access.project, argument.removeprefix("%").strip('"'))):
                raise GitLabError(f"/milestone names no milestone of this project: {argument}")
            changes["milestone_id"] = milestone.id
        case "remove_milestone":
            changes["milestone_id"] = None
        case "due" | "remove_due_date" if isinstance(item, Issue):
            changes["due_date"] = _day(argument) if name == "due" else None
        case _:
            raise Unsupported(f"the quick action /{name} here")


def _labels(access: Access, argument: str) -> list[str]:
    names = [quoted or bare for quoted, bare in re.findall(r'~?"([^"]+)"|~?([^\s,]+)', argument)]
    return [labels.find(access.project, name).name for name in names]


def _people(access: Access, argument: str) -> list[int]:
    names = argument.replace(",", " ").split()
    return [(access.actor if name == "me" else access.store.user(name.removeprefix("@"))).id for name in names]


def _day(argument: str) -> date:
    try:
        return date.fromisoformat(argument)
    except ValueError:
        raise Unsupported("/due with anything but a date such as 2025-06-30") from None
