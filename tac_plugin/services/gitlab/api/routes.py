"""From an HTTP request to a handler and back."""

import re
from typing import NamedTuple
from urllib.parse import quote, unquote

from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from tac_plugin.services.gitlab import web
from tac_plugin.services.gitlab.api import (
    commits,
    files,
    issues,
    merge_requests,
    notes,
    planning,
    projects,
    publishing,
    refs,
    search,
    users,
)
from tac_plugin.services.gitlab.api.call import Call, Endpoint
from tac_plugin.services.gitlab.model import sessions
from tac_plugin.services.gitlab.model.access import open_project, signed_in
from tac_plugin.services.gitlab.model.records import User
from tac_plugin.services.gitlab.model.rules import Forbidden, NotFound, NotSignedIn, Unsupported
from tac_plugin.services.gitlab.model.store import Store
from tac_plugin.services.gitlab.params import Params, params_of
from tac_plugin.services.serving import METHODS

MODULES = (commits, files, issues, merge_requests, notes, planning, projects, publishing, refs, search, users)
# Where two patterns match, the one with fewer placeholders wins.
ENDPOINTS = sorted(
    (endpoint for module in MODULES for endpoint in module.endpoints.table),
    key=lambda endpoint: sum(part.startswith(":") for part in endpoint.pattern),
)
NAMED_BY_PATH = (["repository", "files"], ["repository", "branches"], ["repository", "tags"], ["wikis"])


class Identity(NamedTuple):
    """Who is calling, in the order of the fields of `Call`."""

    user: User | None = None
    by_admin: bool = False
    secret: str = ""


async def dispatch(request: Request) -> Response:
    params = await params_of(request)
    return await web.with_store(request, lambda store: _answer(request, store, params))


def _answer(request: Request, store: Store, params: Params) -> Response:
    # Only the raw path tells a slash inside a name (%2F) from one between segments.
    raw_path = quote(request.scope["raw_path"], safe="/%:@+,=~")
    segments = [unquote(segment) for segment in raw_path.split("/") if segment][2:]
    method = "GET" if request.method == "HEAD" else request.method
    who = _identify(request, store, params, method, segments)
    if not (found := _find(method, segments)):
        return _unknown(request, store, who.user, segments)
    endpoint, path = found
    if method != "GET":
        signed_in(who.user)
    query = request.query_params.multi_items()
    call = Call(store, *who, method, Params(path), params, web.base_url(request), raw_path, query, endpoint.status)
    answer = endpoint.handler(call)
    if call.status == 204:
        return Response(status_code=204)
    response = answer if isinstance(answer, Response) else JSONResponse(answer, call.status)
    response.headers.update(call.headers)
    return response


def _find(method: str, segments: list[str]) -> tuple[Endpoint, dict[str, str]] | None:
    for endpoint in ENDPOINTS:
        if endpoint.method == method and (path := endpoint.match(segments)) is not None:
            return endpoint, path
    return None


def _unknown(request: Request, store: Store, visitor: User | None, segments: list[str]) -> Response:
    """A slash that should have been encoded is the caller's mistake. Anything else may be what this server lacks."""
    if segments[:1] == ["projects"] and len(segments) > 2:
        if store.find_project("/".join(segments[1:3])):
            return JSONResponse({"error": "404 Not Found"}, 404)
        open_project(store, segments[1], visitor)
        named = any(segments[2 : 2 + len(family)] == family for family in NAMED_BY_PATH)
        if named and segments[-1] not in ("attachments", "signature"):
            return JSONResponse({"error": "404 Not Found"}, 404)
    raise Unsupported(f"{request.method} {request.scope['path']}")


def _identify(request: Request, store: Store, params: Params, method: str, segments: list[str]) -> Identity:
    scheme, _, bearer = request.headers.get("authorization", "").partition(" ")
    secret = (
        request.headers.get("private-token")
        or params.text("private_token")
        or params.text("access_token")
        or (bearer.strip() if scheme.lower() == "bearer" else "")
    )
    sudo = request.headers.get("sudo") or params.text("sudo")
    if not secret:
        if sudo:
            raise NotSignedIn
        # Any site can make a browser send its cookie, so a cookie alone allows only reading.
        user = sessions.session_user(store, request.cookies.get(web.SESSION_COOKIE, "")) if method == "GET" else None
        return Identity(user, bool(user and user.admin))
    user, scopes = sessions.bearer(store, secret)
    if _sufficient_scopes(method, segments).isdisjoint(scopes) or (sudo and user.admin and "sudo" not in scopes):
        raise Forbidden("insufficient_scope: the token's scopes do not cover this request")
    if not sudo:
        return Identity(user, user.admin, secret)
    if not user.admin:
        raise Forbidden("Must be admin to use sudo")
    if (other := store.user(sudo)).state != "active":
        raise Forbidden("The account is blocked")
    return Identity(other, True, secret)


def _sufficient_scopes(method: str, segments: list[str]) -> set[str]:
    if method != "GET":
        return {"api"}
    if segments[:1] in (["user"], ["users"]):
        return {"api", "read_api", "read_user"}
    if segments[2:4] == ["repository", "files"]:
        return {"api", "read_api", "read_repository"}
    return {"api", "read_api"}


async def oauth_token(request: Request) -> Response:
    params = await params_of(request)
    if params.required("grant_type") != "password":
        raise Unsupported("OAuth grants other than `password`")

    def grant(store: Store) -> Response:
        try:
            key = sessions.sign_in(store, params.text("username"), params.text("password"))
        except NotSignedIn:
            return JSONResponse({"error": "invalid_grant", "error_description": "The login or password is wrong."}, 400)
        facts = {"token_type": "Bearer", "expires_in": 7200, "scope": "api", "created_at": int(store.now().timestamp())}
        return JSONResponse({"access_token": key, **facts})

    return await web.with_store(request, grant)


async def avatar(request: Request) -> Response:
    """As on GitLab, whoever has the address may see it."""

    def image(store: Store) -> Response:
        project = store.find_project(request.path_params["project"])
        if not project or not project.avatar or project.avatar.filename != request.path_params["filename"]:
            raise NotFound
        return web.download(store.blobs[project.avatar.digest], project.avatar.filename, project.avatar.media_type)

    return await web.with_store(request, image)


async def unsupported(request: Request) -> Response:
    raise Unsupported(f"{request.method} {request.scope['path']}")


API = Route("/api/v4/{rest:path}", dispatch, methods=METHODS)
API.path_regex = re.compile(API.path_regex.pattern, re.DOTALL)  # A file's name may hold a line break.
ROUTES = [
    API,
    Route("/oauth/token", oauth_token, methods=["POST"]),
    Route("/uploads/-/system/project/avatar/{project}/{filename}", avatar),
    *(Route(f"/{prefix}/{{rest:path}}", unsupported, methods=METHODS) for prefix in ("api", "oauth")),
]
