"""git's smart HTTP protocol. git itself serves fetches; pushes are read here, so that the model decides on them."""

import base64
import io
import re
import zlib
from collections.abc import Iterator
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from tac_plugin.services.gitlab import web
from tac_plugin.services.gitlab.model import receiving, rules, sessions
from tac_plugin.services.gitlab.model.access import Access, signed_in
from tac_plugin.services.gitlab.model.git import GitFailed
from tac_plugin.services.gitlab.model.objects import NO_SHA
from tac_plugin.services.gitlab.model.receiving import HEADS, RefUpdate
from tac_plugin.services.gitlab.model.records import DEVELOPER, User
from tac_plugin.services.gitlab.model.rules import Forbidden, GitLabError, NotFound, NotSignedIn, TooLarge, Unsupported
from tac_plugin.services.gitlab.model.store import Store
from tac_plugin.services.gitlab.params import read_body

FETCH, PUSH = "git-upload-pack", "git-receive-pack"
SCOPES = {FETCH: {"api", "read_api", "read_repository", "write_repository"}, PUSH: {"api", "write_repository"}}
PUSH_CAPABILITIES = "report-status delete-refs side-band-64k quiet atomic ofs-delta push-options object-format=sha1"
FLUSH = b"0000"
MAX_PAYLOAD = 65_000
REPORT_BAND, MESSAGE_BAND, FATAL_BAND = b"\1", b"\2", b"\3"
DENIED = "HTTP Basic: Access denied. The password or token is wrong or expired, or the token lacks the scope for this."


async def serve(request: Request) -> Response:
    opening = request.method != "POST"
    service = request.query_params.get("service") if opening else request.scope["path"].rpartition("/")[2]
    try:
        if service not in (FETCH, PUSH):
            raise Forbidden("Only git's smart HTTP protocol is served")
        try:
            body = None if opening else await read_body(request, "A push", rules.MAX_PUSH)
        except TooLarge as refusal:
            # git shows the text of a failed POST to nobody, unlike an error packet.
            notice = _packet((FATAL_BAND if service == PUSH else b"ERR ") + f"{refusal}\n".encode())
            return Response(notice, media_type=f"application/x-{service}-result")
        answer = await web.with_store(request, lambda store: _answer(request, store, service, body))
    except NotSignedIn:
        return PlainTextResponse(f"{DENIED}\n", 401, {"WWW-Authenticate": 'Basic realm="GitLab"'})
    except GitLabError as error:
        return PlainTextResponse(f"{_error_text(error)}\n", web.status_of(error))
    media_type = f"application/x-{service}-{'advertisement' if opening else 'result'}"
    return Response(answer, media_type=media_type, headers={"Cache-Control": "no-cache"})


def _answer(request: Request, store: Store, service: str, body: bytes | None) -> bytes:
    access = _open(request, store, service)
    heading = _packet(f"# service={service}\n".encode()) + FLUSH
    if body is not None and request.headers.get("content-encoding") in ("gzip", "x-gzip"):
        body = _inflated(body)
    if service == PUSH:
        return heading + _push_opening(access) if body is None else _push(access, body, web.base_url(request))
    protocol = "version=2" if "version=2" in request.headers.get("git-protocol", "").split(":") else ""
    try:
        return (heading if body is None else b"") + access.repository.storage.upload_pack(body, protocol)
    except (GitFailed, TooLarge) as error:
        return _packet(f"ERR {error}\n".encode())


def _open(request: Request, store: Store, service: str) -> Access:
    visitor = _visitor(request, store, service)
    path = f"{request.path_params['namespace']}/{request.path_params['project'].removesuffix('.git')}"
    project = store.find_project(path)
    if project is None and path.endswith(".wiki"):
        raise Unsupported("a wiki's git repository. Use the API or the pages")
    access = Access(store, project, visitor) if project else None
    if access is None or not access.sees_project:
        signed_in(visitor)
        raise NotFound("Project")
    access.require_code()
    if service == PUSH:
        access.require(DEVELOPER)
    return access


def _visitor(request: Request, store: Store, service: str) -> User | None:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if not scheme:
        return None
    if scheme.lower() == "basic":
        try:
            login, _, secret = base64.b64decode(secret).decode().partition(":")
        except ValueError:
            raise NotSignedIn from None
        if not sessions.find_token(store, secret) and secret not in store.sessions:
            return sessions.check_password(store, login, secret)
    user, scopes = sessions.bearer(store, secret)
    if SCOPES[service].isdisjoint(scopes):
        raise NotSignedIn
    return user


def _push_opening(access: Access) -> bytes:
    lines = [f"{sha} {ref}" for ref, sha in sorted(access.project.git_refs().items())]
    first, *rest = lines or [f"{NO_SHA} capabilities^{{}}"]
    return b"".join(_packet(f"{line}\n".encode()) for line in [f"{first}\0{PUSH_CAPABILITIES}", *rest]) + FLUSH


def _push(access: Access, body: bytes, base_url: str) -> bytes:
    stream = io.BytesIO(body)
    lines = [line for line in _section(stream) if not line.startswith("shallow ")]
    if not lines:  # git probes with an empty request before it sends a large one.
        return b""
    lines[0], _, asked = lines[0].partition("\0")
    capabilities = asked.split()
    updates = [_parse_update(line) for line in lines]
    options = list(_section(stream)) if "push-options" in capabilities else []
    unpacked, messages = "ok", []
    try:
        declined = receiving.receive(access, updates, stream.read(), "atomic" in capabilities)
    except GitLabError as error:
        broken = isinstance(error, GitFailed)
        unpacked = "index-pack abnormal exit" if broken else "ok"
        declined = {update.ref: "unpacker error" if broken else "pre-receive hook declined" for update in updates}
        messages.append(f"GitLab: {_error_text(error)}")
    for update in updates:
        if update.ref.startswith(HEADS) and update.ref not in declined and update.new != NO_SHA:
            messages += _about_merge_request(access, update.name, options, base_url)
    results = (f"ng {each.ref} {declined[each.ref]}" if each.ref in declined else f"ok {each.ref}" for each in updates)
    report = b"".join(_packet(f"{line}\n".encode()) for line in [f"unpack {unpacked}", *results]) + FLUSH
    if "side-band-64k" not in capabilities:
        return report
    return _band(MESSAGE_BAND, "".join(f"{line}\n" for line in messages).encode()) + _band(REPORT_BAND, report) + FLUSH


def _about_merge_request(access: Access, branch: str, options: list[str], base_url: str) -> list[str]:
    project, address = access.project, f"{base_url}/{access.full_path}/-/merge_requests"
    try:
        request = receiving.follow_options(access, branch, options)
    except GitLabError as error:
        return [f"WARNING: The push options for {branch} were not carried out: {_error_text(error)}"]
    if branch == project.default_branch or not project.switches["printing_merge_request_link_enabled"]:
        return []
    if request:
        return ["", f"View merge request for {branch}:", f"  {address}/{request.iid}", ""]
    query = urlencode({"merge_request[source_branch]": branch})
    return ["", f"To create a merge request for {branch}, visit:", f"  {address}/new?{query}", ""]


def _parse_update(line: str) -> RefUpdate:
    if not (match := re.fullmatch(r"([0-9a-f]{40}) ([0-9a-f]{40}) ([^\0\n]{1,1000})", line)):
        raise GitLabError("The push holds a malformed command")
    return RefUpdate(*match.groups())


def _section(stream: io.BytesIO) -> Iterator[str]:
    """The lines up to the next flush packet."""
    for _ in range(rules.MAX_REFS + 1):
        if (size := stream.read(4)) == FLUSH:
            return
        if not re.fullmatch(rb"[0-9a-fA-F]{4}", size) or int(size, 16) < 4:
            raise GitLabError("The push is not made of git's packets")
        yield stream.read(int(size, 16) - 4).decode(errors="replace").removesuffix("\n")
    raise GitLabError(f"A push may change at most {rules.MAX_REFS} refs")


def _inflated(body: bytes) -> bytes:
    try:
        inflated = zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(body, rules.MAX_PUSH + 1)
    except zlib.error:
        raise GitLabError("The request's body is not valid gzip") from None
    if len(inflated) > rules.MAX_PUSH:
        raise TooLarge("A push", rules.MAX_PUSH)
    return inflated


def _error_text(error: GitLabError) -> str:
    return error.reason if isinstance(error, Forbidden) else str(error)


def _packet(payload: bytes) -> bytes:
    return b"%04x%s" % (len(payload) + 4, payload)


def _band(band: bytes, data: bytes) -> bytes:
    return b"".join(_packet(band + data[start : start + MAX_PAYLOAD]) for start in range(0, len(data), MAX_PAYLOAD))


ROUTES = [
    Route("/{namespace}/{project}/info/refs", serve),
    *(Route(f"/{{namespace}}/{{project}}/{service}", serve, methods=["POST"]) for service in (FETCH, PUSH)),
]
