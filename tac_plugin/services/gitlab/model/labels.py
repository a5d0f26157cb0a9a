"""A project's labels."""

import re
from dataclasses import replace
from typing import TypedDict, Unpack

from tac_plugin.services.gitlab.model import rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import REPORTER, Label, Project
from tac_plugin.services.gitlab.model.rules import Conflict, Invalid, or_not_found

DEFAULT_COLOR = "#6699cc"
NAMED_COLORS = {
    **{"black": "#000000", "white": "#ffffff", "gray": "#808080", "grey": "#808080", "silver": "#c0c0c0"},
    **{"red": "#ff0000", "maroon": "#800000", "orange": "#ffa500", "yellow": "#ffff00", "gold": "#ffd700"},
    **{"green": "#008000", "lime": "#00ff00", "olive": "#808000", "teal": "#008080", "cyan": "#00ffff"},
    **{"aqua": "#00ffff", "blue": "#0000ff", "navy": "#000080", "purple": "#800080", "magenta": "#ff00ff"},
    **{"fuchsia": "#ff00ff", "pink": "#ffc0cb", "brown": "#a52a2a"},
}


class LabelChanges(TypedDict, total=False):
    name: str
    color: str
    description: str
    priority: int | None


def listed(project: Project) -> list[Label]:
    return sorted(project.labels.values(), key=lambda label: (label.name.lower(), label.name))


def named(project: Project, name: str) -> Label | None:
    """The match is case-sensitive."""
    return next((label for label in project.labels.values() if label.name == name), None)


def find(project: Project, key: str) -> Label:
    """By id or by name."""
    return or_not_found(project.labels.get(rules.as_number(key) or 0) or named(project, key), "Label")


def text_color(label: Label) -> str:
    digits = label.color[1:] if len(label.color) == 7 else "".join(digit * 2 for digit in label.color[1:])
    return "#1F1E24" if sum(bytes.fromhex(digits)) > 500 else "#FFFFFF"


def checked_name(name: str) -> str:
    if "," in name:
        raise Invalid("title", "is invalid")
    return rules.checked_title("title", name)


def create(access: Access, **changes: Unpack[LabelChanges]) -> Label:
    access.require(REPORTER)
    return _add(access, changes)


def ensure(access: Access, name: str) -> Label:
    """Using a label that does not exist creates it."""
    return named(access.project, name) or _add(access, {"name": name})


def update(access: Access, label: Label, **changes: Unpack[LabelChanges]) -> None:
    access.require(REPORTER)
    vars(label).update(vars(_edited(access.project, label, changes)))


def delete(access: Access, label: Label) -> None:
    access.require(REPORTER)
    for item in access.project.items():
        item.label_ids = [each for each in item.label_ids if each != label.id]
    del access.project.labels[label.id]


def _add(access: Access, changes: LabelChanges) -> Label:
    rules.check_capacity("labels in a project", len(access.project.labels))
    label = _edited(access.project, Label(0, "", "", DEFAULT_COLOR), changes)
    label.id, label.first_name = access.store.next_id("label"), label.name
    access.project.labels[label.id] = label
    return label


def _edited(project: Project, label: Label, changes: LabelChanges) -> Label:
    edited = replace(label, **changes)
    edited.name = checked_name(edited.name)
    edited.color = NAMED_COLORS.get(edited.color.strip().lower(), edited.color.strip())
    rules.checked_text("description", edited.description)
    if not re.fullmatch(r"#([0-9a-fA-F]{3}){1,2}", edited.color):
        raise Invalid("color", "must be a valid color code")
    if edited.priority is not None and edited.priority < 0:
        raise Invalid("priority", "must be greater than or equal to 0")
    if named(project, edited.name) not in (None, label):
        raise Conflict("Label already exists")
    return edited
