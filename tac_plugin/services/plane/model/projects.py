"""Projects, with their states and labels."""

from collections.abc import Mapping

from tac_plugin.services.plane.account import ADMIN_ROLE
from tac_plugin.services.plane.model import rules
from tac_plugin.services.plane.model.fields import LabelFields, ProjectFields, StateFields, Values
from tac_plugin.services.plane.model.records import Label, Project, State
from tac_plugin.services.plane.model.rules import Duplicate, Invalid, NameTaken, PlaneError
from tac_plugin.services.plane.model.store import ADMIN_ID, Store, check_not_imported

FIRST_STATES = (
    ("Backlog", "backlog", "#A3A3A3"),
    ("Todo", "unstarted", "#3A3A3A"),
    ("In Progress", "started", "#F59E0B"),
    ("Done", "completed", "#16A34A"),
    ("Cancelled", "cancelled", "#EF4444"),
)
STATE_SPACING = 15_000


def create(store: Store, values: Values) -> Project:
    fields = _checked(store, values)
    rules.check_capacity("projects", store.workspace.projects, rules.MAX_PROJECTS)
    project = Project(**vars(fields), **store.new_record_fields(values))
    project.roles = dict.fromkeys(filter(None, (ADMIN_ID, fields.project_lead)), ADMIN_ROLE)
    for name, group, color in FIRST_STATES:
        add_state(store, project, {"name": name, "group": group, "color": color, "default": not project.states})
    store.workspace.projects[project.id] = project
    return project


def update(store: Store, project: Project, values: Values) -> None:
    store.change(project, _checked(store, values, project))


def set_archived(store: Store, project: Project, archived: bool) -> None:
    project.archived_at = store.calendar.now() if archived else None


def delete(store: Store, project: Project) -> None:
    del store.workspace.projects[project.id]


def _checked(store: Store, values: Values, project: Project | None = None) -> ProjectFields:
    fields = ProjectFields.read(values, project)
    for other in store.workspace.projects.values():
        if other is not project and other.identifier == fields.identifier:
            raise Invalid("identifier", "another project has this identifier")
        if other is not project and other.name == fields.name:
            raise NameTaken
    members = {None, *(person.id for person in store.members())}
    for name in ("project_lead", "default_assignee"):
        if getattr(fields, name) not in {*members, getattr(project, name, None)}:
            raise Invalid(name, "it must be the id of a member of the workspace")
    check_not_imported(fields, store.workspace.projects, project)
    return fields


def add_state(store: Store, project: Project, values: Values) -> State:
    fields = StateFields.read(values)
    _check_distinct("state", fields, project.states)
    rules.check_capacity("states in a project", project.states)
    fields.sequence = STATE_SPACING * (len(project.states) + 1)
    state = State(**vars(fields), **store.new_record_fields(values))
    project.states[state.id] = state
    _keep_one_default(project, state)
    return state


def update_state(store: Store, project: Project, state: State, values: Values) -> None:
    fields = StateFields.read(values, state)
    _check_distinct("state", fields, project.states, state)
    if state.default and not fields.default:
        raise Invalid("default", "make another state the default instead")
    store.change(state, fields)
    _keep_one_default(project, state)


def delete_state(project: Project, state: State) -> None:
    if state.default:
        raise PlaneError("The default state cannot be deleted")
    if any(issue.state == state.id for issue in project.issues.values()):
        raise PlaneError("A state that holds issues cannot be deleted")
    del project.states[state.id]


def _keep_one_default(project: Project, changed: State) -> None:
    if changed.default:
        for state in project.states.values():
            state.default = state is changed


def add_label(store: Store, project: Project, values: Values) -> Label:
    fields = LabelFields.read(values)
    _check_distinct("label", fields, project.labels)
    rules.check_capacity("labels in a project", project.labels)
    label = Label(**vars(fields), **store.new_record_fields(values))
    project.labels[label.id] = label
    return label


def update_label(store: Store, project: Project, label: Label, values: Values) -> None:
    fields = LabelFields.read(values, label)
    _check_distinct("label", fields, project.labels, label)
    store.change(label, fields)


def delete_label(project: Project, label: Label) -> None:
    del project.labels[label.id]
    for issue in project.issues.values():
        issue.labels = [key for key in issue.labels if key != label.id]


def _check_distinct(
    what: str, fields: StateFields | LabelFields, held: Mapping[str, State | Label], own: State | Label | None = None
) -> None:
    for other in held.values():
        if other is not own and other.name == fields.name:
            raise Duplicate(f"a {what} of this name in the project", other.id)
    check_not_imported(fields, held, own)
