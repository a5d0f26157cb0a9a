"""Projects, states and labels."""

from operator import attrgetter

from tac_plugin.services.plane.api.call import Call, Endpoints
from tac_plugin.services.plane.api.shapes import Json
from tac_plugin.services.plane.model import projects

endpoints = Endpoints()
PROJECT = "projects/{project}"


@endpoints.on("GET", "projects")
def list_projects(call: Call) -> Json:
    return call.page(call.store.workspace.projects.values())


@endpoints.on("POST", "projects", status=201)
def create_project(call: Call) -> Json:
    return call.show(projects.create(call.store, call.body))


@endpoints.on("GET", PROJECT)
def get_project(call: Call) -> Json:
    return call.show(call.project)


@endpoints.on("PATCH", PROJECT)
def update_project(call: Call) -> Json:
    projects.update(call.store, call.project, call.body)
    return call.show(call.project)


@endpoints.on("DELETE", PROJECT)
def delete_project(call: Call) -> None:
    projects.delete(call.store, call.any_project)


@endpoints.on("POST", f"{PROJECT}/archive")
def archive_project(call: Call) -> None:
    projects.set_archived(call.store, call.any_project, True)


@endpoints.on("DELETE", f"{PROJECT}/archive")
def unarchive_project(call: Call) -> None:
    projects.set_archived(call.store, call.any_project, False)


_project = attrgetter("project")
endpoints.collection(PROJECT, "label", _project, projects.add_label, projects.update_label, projects.delete_label)
# Plane answers the creation of a state with 200.
endpoints.collection(
    PROJECT,
    "state",
    _project,
    projects.add_state,
    projects.update_state,
    projects.delete_state,
    "sequence",
    created=200,
)
