"""Members of the workspace and of a project. Plane does not page these lists."""

from tac_plugin.services.plane.api import shapes
from tac_plugin.services.plane.api.call import Call, Endpoints
from tac_plugin.services.plane.api.shapes import Json
from tac_plugin.services.plane.model import people
from tac_plugin.services.plane.model.records import Person

endpoints = Endpoints()
ALL = ("members", "projects/{project}/members", "projects/{project}/project-members")
ONE = tuple(f"{path}/{{member}}" for path in ALL)


def _member(call: Call) -> Person:
    return call.store.member(call.ids["member"], call.scope)


@endpoints.on("GET", *ALL)
def list_members(call: Call) -> list[Json]:
    return [shapes.member(person, call.scope) for person in call.store.members(call.scope)]


@endpoints.on("POST", *ALL, status=201)
def add_member(call: Call) -> Json:
    if project := call.scope:
        return shapes.member(people.add_to_project(call.store, project, call.body), project)
    return shapes.member(people.add(call.store, call.body))


@endpoints.on("GET", *ONE)
def get_member(call: Call) -> Json:
    return shapes.member(_member(call), call.scope)


@endpoints.on("PATCH", *ONE)
def set_role(call: Call) -> Json:
    people.set_role(_member(call), call.body, call.scope)
    return shapes.member(_member(call), call.scope)


@endpoints.on("DELETE", *ONE)
def remove_member(call: Call) -> None:
    people.remove(call.store, _member(call), call.scope)
