"""Projects and their members."""

import re
from collections.abc import Callable
from typing import Any

from tac_plugin.services.gitlab.api import shapes
from tac_plugin.services.gitlab.api.call import Call, Endpoints, Json
from tac_plugin.services.gitlab.model import members, projects, search, users
from tac_plugin.services.gitlab.model.access import Access, require_admin, visible_projects
from tac_plugin.services.gitlab.model.records import SWITCHES, VISIBILITIES, Member, User
from tac_plugin.services.gitlab.model.rules import BadParameter, Invalid, Unsupported

endpoints = Endpoints()
ORDERS: dict[str, Callable[[Access], Any]] = {
    "created_at": lambda access: access.project.created_at,
    "id": lambda access: access.project.id,
    "name": lambda access: access.project.name.lower(),
    "path": lambda access: access.project.path.lower(),
    **dict.fromkeys(("updated_at", "last_activity_at"), lambda access: access.project.last_activity_at),
    **dict.fromkeys(("star_count", "similarity"), lambda access: 0),
}
UNSUPPORTED_SETTINGS = (
    *("import_url", "template_name", "template_project_id", "use_custom_template", "mirror"),
    *("only_allow_merge_if_pipeline_succeeds", "only_allow_merge_if_all_discussions_are_resolved"),
    *("merge_commit_template", "squash_commit_template", "issue_branch_template", "suggestion_commit_message"),
)
OTHER_FEATURES = re.compile(r"(ci|build)_\w+|(?!(issues|merge_requests|wiki|repository)_)\w+_access_level")
FIXED_SETTINGS = {
    "merge_method": "merge",
    "squash_option": "default_off",
    "repository_access_level": "enabled",
    "repository_object_format": "sha1",
}


@endpoints.get("projects", "users/:user/projects")
def listed(call: Call) -> list[Json]:
    call.params.refuse("with_programming_language", "topic_id", "custom_attributes")
    owner = call.user() if "user" in call.path else None
    every = (
        each for each in visible_projects(call.store, call.visitor) if not owner or each.project.owner_id == owner.id
    )
    found = call.page(call.ordered([access for access in every if _is_wanted(call, access)], ORDERS))
    if call.switch("simple"):
        return [shapes.simple_project(call, access.project) for access in found]
    return [shapes.project(call, access) for access in found]


@endpoints.get("P")
def one(call: Call) -> Json:
    call.params.refuse("license")
    return shapes.project(call, call.access)


@endpoints.post("projects", "projects/user/:user")
def create(call: Call) -> Json:
    if not (call.params.given("name") or call.params.given("path")):
        raise BadParameter("name, path are missing, at least one parameter must be provided")
    owner = None
    if "user" in call.path:
        require_admin(call.visitor)
        owner = call.user()
    elif (namespace := call.params.number("namespace_id")) and not (owner := call.store.state.users.get(namespace)):
        raise Invalid("namespace", "is not valid")
    readme, created_at = call.switch("initialize_with_readme"), call.backdated() if call.by_admin else None
    return shapes.project(call, projects.create(call.store, call.actor, owner, readme, created_at, **_changes(call)))


@endpoints.put("P")
def update(call: Call) -> Json:
    if not (changes := _changes(call)):
        raise (
            Unsupported("any of these settings of a project") if call.params.values else BadParameter("name is missing")
        )
    projects.update(call.access, **changes)
    return shapes.project(call, call.access)


@endpoints.delete("P", status=202)
def delete(call: Call) -> Json:
    projects.delete(call.access)
    return {"message": "202 Accepted"}


@endpoints.post("P/archive")
def archive(call: Call) -> Json:
    projects.set_archived(call.access, True)
    return shapes.project(call, call.access)


@endpoints.post("P/unarchive")
def unarchive(call: Call) -> Json:
    projects.set_archived(call.access, False)
    return shapes.project(call, call.access)


@endpoints.get("P/pipelines", "P/jobs", "P/forks", "P/protected_tags", "P/groups")
def empty_list(call: Call) -> list[Json]:
    """This server cannot create any of these, so their lists are always empty."""
    call.access.require_code()
    return list(call.page([]))


@endpoints.get("P/users")
def project_users(call: Call) -> list[Json]:
    return [shapes.user(call, user) for user, _ in call.page(_members(call, call.params.text("search")))]


@endpoints.get("P/members", "P/members/all")
def list_members(call: Call) -> list[Json]:
    return [_member(call, user, member) for user, member in call.page(_members(call, call.params.text("query")))]


@endpoints.get("P/members/:user", "P/members/all/:user")
def one_member(call: Call) -> Json:
    return _member(call, call.user(), members.find(call.access, call.user()))


@endpoints.post("P/members")
def add_members(call: Call) -> Json:
    params = call.params
    if not (keys := params.texts("user_id") or params.texts("username")):
        raise BadParameter("user_id, username are missing, at least one parameter must be provided")
    level, expiry = params.required_number("access_level"), params.day("expires_at")
    added = [(user, members.add(call.access, user, level, expiry)) for user in [call.store.user(key) for key in keys]]
    return _member(call, *added[0]) if len(added) == 1 else {"status": "success"}


@endpoints.put("P/members/:user")
def update_member(call: Call) -> Json:
    user, params = call.user(), call.params
    expiry = params.day("expires_at") if "expires_at" in params else members.find(call.access, user).expires_at
    return _member(call, user, members.update(call.access, user, params.required_number("access_level"), expiry))


@endpoints.delete("P/members/:user")
def remove_member(call: Call) -> None:
    call.params.refuse("unassign_issuables")
    members.remove(call.access, call.user())


def _is_wanted(call: Call, access: Access) -> bool:
    params, project = call.params, access.project
    after = params.time("last_activity_after") or params.time("updated_after") or project.last_activity_at
    before = params.time("last_activity_before") or params.time("updated_before") or project.last_activity_at
    return (
        search.matches_project(access, params.text("search"))
        and params.flag("archived") in (None, project.archived)
        and params.choice("visibility", VISIBILITIES) in ("", project.visibility)
        and not call.switch("starred")
        and not (call.switch("owned") and project.owner_id != call.actor.id)
        and access.membership >= (params.number("min_access_level") or call.switch("membership"))
        and {topic.lower() for topic in params.texts("topic")} <= {topic.lower() for topic in project.topics}
        and all(project.switches[name] for name in SWITCHES if call.switch(f"with_{name}"))
        and (params.number("id_after") or 0) < project.id < (params.number("id_before") or project.id + 1)
        and after <= project.last_activity_at <= before
    )


def _changes(call: Call) -> Any:
    params = call.params
    params.refuse(*UNSUPPORTED_SETTINGS, *filter(OTHER_FEATURES.fullmatch, params.values))
    for name, value in FIXED_SETTINGS.items():
        if params.text(name) not in ("", value):
            raise Unsupported(f"a {name} other than {value}")
    changes = call.changes(name=params.text, path=params.text, default_branch=params.text)
    changes |= call.clearable(description=params.text)
    if visibility := params.choice("visibility", VISIBILITIES):
        changes["visibility"] = visibility
    for topics in call.changes(tag_list=params.texts, topics=params.texts).values():
        changes["topics"] = topics
    if "avatar" in params:
        image = params.file("avatar")
        changes["avatar"] = image and (image.name, image.content)
    switches = call.changes(**dict.fromkeys(SWITCHES, call.switch))
    for feature in shapes.FEATURES:
        level = params.choice(f"{feature}_access_level", ("enabled", "disabled", "private"))
        if level == "private":
            raise Unsupported("features that only members may use")
        if level:
            switches[f"{feature}_enabled"] = level == "enabled"
    return changes | ({"switches": switches} if switches else {})


def _members(call: Call, query: str) -> list[tuple[User, Member]]:
    only, skipped = call.params.numbers("user_ids"), call.params.numbers("skip_users")
    return [
        (user, member)
        for user, member in members.listed(call.access)
        if users.matches(user, query, call.visitor) and user.id not in skipped and (not only or user.id in only)
    ]


def _member(call: Call, user: User, member: Member) -> Json:
    dates = {"created_at": shapes.moment(member.created_at), "expires_at": shapes.day(member.expires_at)}
    return shapes.user(call, user) | {"access_level": member.level, **dates, "membership_state": "active"}
