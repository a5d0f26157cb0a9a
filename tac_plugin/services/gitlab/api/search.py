"""Search, in one project or in all."""

from collections.abc import Callable, Iterable
from pathlib import PurePosixPath

from tac_plugin.services.gitlab.api import item_shapes, shapes
from tac_plugin.services.gitlab.api.call import Call, Endpoints, Json
from tac_plugin.services.gitlab.model import filters, members, search, users
from tac_plugin.services.gitlab.model.access import Access, visible_projects
from tac_plugin.services.gitlab.model.items import ItemT
from tac_plugin.services.gitlab.model.search import Excerpt

endpoints = Endpoints()


@endpoints.get("search", "P/search", "P/-/search")
def find(call: Call) -> list[Json]:
    call.params.required("scope")
    finder = SCOPES[call.params.choice("scope", SCOPES)]
    everywhere = visible_projects(call.store, call.actor)[::-1]
    return finder(call, [call.access] if "project" in call.path else everywhere, call.params.required("search"))


def _projects(call: Call, places: list[Access], query: str) -> list[Json]:
    found = [access.project for access in places if search.matches_project(access, query)]
    return [shapes.simple_project(call, project) for project in call.page(found)]


def _issues(call: Call, places: list[Access], query: str) -> list[Json]:
    found = _items(call, (issue for access in places for issue in access.issues()), query)
    return [item_shapes.issue(call, issue) for issue in call.page(found)]


def _merge_requests(call: Call, places: list[Access], query: str) -> list[Json]:
    found = _items(call, (request for access in places for request in access.merge_requests()), query)
    return item_shapes.merge_requests(call, call.page(found))


def _milestones(call: Call, places: list[Access], query: str) -> list[Json]:
    found = [milestone for access in places for milestone in search.milestones(access, query)]
    return [item_shapes.milestone(call, milestone) for milestone in call.page(found)]


def _users(call: Call, places: list[Access], query: str) -> list[Json]:
    every = (
        [user for user, _ in members.listed(call.access)] if "project" in call.path else call.store.state.users.values()
    )
    return [shapes.user(call, user) for user in call.page([u for u in every if users.matches(u, query, call.visitor)])]


def _notes(call: Call, places: list[Access], query: str) -> list[Json]:
    found = [pair for access in places for pair in search.comments(access, query)]
    return [item_shapes.note(call, item, note) for item, note in call.page(found)]


def _commits(call: Call, places: list[Access], query: str) -> list[Json]:
    ref = call.params.text("ref")
    found = [(access.project, commit) for access in places for commit in search.commits(access, query, ref)]
    return [shapes.commit(call, project, commit) | {"project_id": project.id} for project, commit in call.page(found)]


def _blobs(call: Call, places: list[Access], query: str) -> list[Json]:
    found = [(access, each) for access in places for each in search.code(access, query, call.params.text("ref"))]
    return [_excerpt(access, each, each.path) for access, each in call.page(found)]


def _wiki_blobs(call: Call, places: list[Access], query: str) -> list[Json]:
    found = [(access, each) for access in places for each in search.wiki(access, query)]
    return [_excerpt(access, each, f"{each.path}.md") for access, each in call.page(found)]


def _items(call: Call, items: Iterable[ItemT], query: str) -> list[ItemT]:
    state = call.params.choice("state", ("all", "opened", "closed", "merged"), "all")
    wanted = filters.Filter(state=state, search=query)
    if (confidential := call.params.flag("confidential")) is not None and call.params.text("scope") == "issues":
        wanted.equal["confidential"] = confidential
    order = call.params.choice("order_by", ("created_at", "updated_at"), "created_at")
    return filters.ordered(call.store, filters.select(call.store, items, wanted), order, call.descending())


def _excerpt(access: Access, excerpt: Excerpt, path: str) -> Json:
    return {
        "basename": path.removesuffix(PurePosixPath(path).suffix),
        "data": excerpt.text,
        "path": path,
        "filename": path,
        "id": None,
        "ref": excerpt.ref,
        "startline": excerpt.first_line,
        "project_id": access.project.id,
    }


SCOPES: dict[str, Callable[[Call, list[Access], str], list[Json]]] = {
    "projects": _projects,
    "issues": _issues,
    "merge_requests": _merge_requests,
    "milestones": _milestones,
    "users": _users,
    "notes": _notes,
    "commits": _commits,
    "blobs": _blobs,
    "wiki_blobs": _wiki_blobs,
}
