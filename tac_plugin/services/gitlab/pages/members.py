"""A project's members."""

from starlette.responses import Response

from tac_plugin.services.gitlab.model import members
from tac_plugin.services.gitlab.pages.people import matching_users
from tac_plugin.services.gitlab.pages.visit import IN_PROJECT, Page, Visit


def index(visit: Visit) -> Response:
    joined = {user.id: member for user, member in members.listed(visit.access)}
    found = [
        (user, joined[user.id]) for user in matching_users(visit, visit.params.text("search")) if user.id in joined
    ]
    outsiders = [
        (user.id, f"{user.name} @{user.username}") for user in matching_users(visit, "") if user.id not in joined
    ]
    return visit.render("settings/members", listed=visit.paged(found, 50), outsiders=outsiders)


def invite(visit: Visit) -> Response:
    params, user = visit.params, visit.store.user(visit.params.required("user"))
    members.add(visit.access, user, params.required_number("access_level"), params.day("expires_at"))
    return visit.redirect(visit.here(), f"{user.name} was added to the project.")


def change_role(visit: Visit) -> Response:
    user = visit.store.user(visit.params.required("member"))
    expires_at = members.find(visit.access, user).expires_at
    members.update(visit.access, user, visit.params.required_number("role"), expires_at)
    return visit.redirect(visit.here(), f"The role of {user.name} was changed.")


def remove(visit: Visit) -> Response:
    members.remove(visit.access, user := visit.store.user(visit.params.required("member")))
    return visit.redirect("/" if user is visit.user else visit.here(), f"{user.name} was removed from the project.")


PAGES = [Page(f"{IN_PROJECT}/project_members", index, save=invite, change_role=change_role, remove=remove)]
