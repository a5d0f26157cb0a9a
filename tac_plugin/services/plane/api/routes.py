"""From an HTTP request to a handler and back."""

from functools import partial
from typing import Any

from pydantic_core import to_json
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tac_plugin.services.plane.account import API_PREFIX
from tac_plugin.services.plane.api import cycles, issues, members, projects, shapes
from tac_plugin.services.plane.api.call import Call, Endpoint
from tac_plugin.services.plane.model import rules
from tac_plugin.services.plane.model.rules import PlaneError, Unsupported
from tac_plugin.services.plane.model.store import ADMIN_ID, Store
from tac_plugin.services.plane.params import body_of
from tac_plugin.services.serving import METHODS

ENDPOINTS = members.endpoints.table | projects.endpoints.table | issues.endpoints.table | cycles.endpoints.table
STATUSES = {
    rules.NotSignedIn: 401,
    rules.BadKey: 403,
    rules.Missing: 404,
    rules.Duplicate: 409,
    rules.NameTaken: 410,
    rules.TooLarge: 413,
    rules.Unsupported: 501,
}


def status_of(error: PlaneError) -> int:
    return STATUSES.get(type(error), 400)


def answer(body: Any, status: int = 200) -> Response:
    return Response(to_json(body, inf_nan_mode="null"), status, media_type="application/json")


async def error_response(request: Request, error: Exception) -> Response:
    assert isinstance(error, PlaneError)
    return answer(error.details, status_of(error))


async def dispatch(endpoints: dict[str, Endpoint], request: Request) -> Response:
    store: Store = request.app.state.store
    method = "GET" if request.method == "HEAD" else request.method
    with store.lock:
        store.check_key(request.headers.get("x-api-key", ""))
    if method not in endpoints:
        return answer({"detail": f"This address takes {', '.join(endpoints)}, and not {method}"}, 405)
    body = {} if method in ("GET", "DELETE") else await body_of(request)
    with store.lock:
        result = endpoints[method].handler(
            Call(store, request.path_params, method != "GET", request.query_params, body)
        )
        return Response(status_code=204) if result is None else answer(result, endpoints[method].status)


async def unsupported(request: Request) -> Response:
    raise Unsupported(f"{request.method} {request.scope['path']}. Its API is under {API_PREFIX}/, as in projects/")


def _me(call: Call) -> shapes.Json:
    return shapes.user(call.store.member(ADMIN_ID))


ROUTES = [
    # Later versions of Plane call issues work items, and answer to both names.
    *(
        Route(f"{API_PREFIX}{spelling}", partial(dispatch, endpoints), methods=METHODS)
        for path, endpoints in ENDPOINTS.items()
        for spelling in sorted({f"/{path}", f"/{path}".replace("/issues", "/work-items")})
    ),
    Route("/api/v1/users/me", partial(dispatch, {"GET": Endpoint(_me, 200)}), methods=METHODS),
    *(Route(f"/{prefix}/{{rest:path}}", unsupported, methods=METHODS) for prefix in ("api", "auth")),
]
