"""WebDAV, for users and for public links."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import unquote

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tac_plugin.services.owncloud import dav_xml
from tac_plugin.services.owncloud.dav_xml import DAV, OC
from tac_plugin.services.owncloud.downloads import send_file
from tac_plugin.services.owncloud.incoming import basic_login, drive_of, read_body, signed_in_user
from tac_plugin.services.owncloud.records import UPDATE, password_digest
from tac_plugin.services.owncloud.rules import Fault, Parts, split_path, unsupported, whole_number
from tac_plugin.services.owncloud.sharing import link_with_token
from tac_plugin.services.owncloud.space import Item, Space

PLAIN_ROOT, PUBLIC_ROOT = "/remote.php/webdav", "/public.php/webdav"
UNSUPPORTED_METHODS = ["LOCK", "UNLOCK", "REPORT", "SEARCH", "PATCH", "POST"]
# Small, since every name in it can repeat one long namespace.
LARGEST_XML = 16 * 1024
LAST_SECOND = 253402300799  # of the year 9999


@dataclass(frozen=True)
class Call:
    request: Request
    space: Space
    root: str
    path: Parts
    body: bytes

    @property
    def item(self) -> Item:
        return self.space.get(self.path)


def options(call: Call) -> Response:
    return Response(headers={"DAV": "1, 3", "Allow": ", ".join(METHODS), "MS-Author-Via": "DAV"})


def get(call: Call) -> Response:
    return send_file(call.request, call.item)


def put(call: Call) -> Response:
    headers = call.request.headers
    if "oc-chunked" in headers:
        raise unsupported("uploads in chunks; send the whole file in one PUT")
    if "content-range" in headers:
        raise Fault(400, "A PUT must carry the whole file.")
    existed = call.space.find(call.path)
    modified = _timestamp(headers["x-oc-mtime"]) if "x-oc-mtime" in headers else None
    node = call.space.write(call.path, call.body, modified)
    accepted = {} if modified is None else {"X-OC-MTime": "accepted"}
    return Response(status_code=204 if existed else 201, headers={"ETag": node.etag, "OC-ETag": node.etag, **accepted})


def mkcol(call: Call) -> Response:
    if call.body:
        raise Fault(415, "MKCOL takes no body.")
    call.space.make_folder(call.path)
    return Response(status_code=201)


def delete(call: Call) -> Response:
    call.space.remove(call.item)
    return Response(status_code=204)


def move_or_copy(call: Call) -> Response:
    headers = call.request.headers
    source, target = call.item, _destination(call)
    existed = call.space.find(target)
    call.space.transfer(
        source,
        target,
        keep=call.request.method == "COPY",
        overwrite=headers.get("overwrite", "T").upper() != "F",
        deep=headers.get("depth") != "0",
    )
    return Response(status_code=204 if existed else 201)


def propfind(call: Call) -> Response:
    item = call.item
    match call.request.headers.get("depth", "1").lower():
        case "0":
            items = [item]
        case "1":
            items = [item, *call.space.children(item)]
        case "infinity":
            items = list(call.space.walk(item))
        case _:
            raise Fault(400, "Depth must be 0, 1 or infinity.")
    asked = dav_xml.parse(call.body, "propfind").findall(f"{DAV}prop/*") if call.body.strip() else []
    names = [element.tag for element in asked]

    def describe(item: Item) -> str:
        if not names:
            return dav_xml.item_response(call.root, item, {"200 OK": dav_xml.usual_properties(item)})
        known = dav_xml.all_properties(item, call.space.drive)
        found = {name: known[name] for name in names if name in known}
        missing = {name: "" for name in names if name not in known}
        return dav_xml.item_response(call.root, item, {"200 OK": found, "404 Not Found": missing})

    return dav_xml.multistatus(map(describe, items))


def proppatch(call: Call) -> Response:
    item = call.item.require(UPDATE)
    properties, modified = dict(item.node.properties), item.node.modified
    accepted: dict[str, str] = {}
    protected: dict[str, str] = {}
    for instruction in dav_xml.parse(call.body, "propertyupdate"):
        for element in instruction.findall(f"{DAV}prop/*"):
            name, value = element.tag, element.text or ""
            if name == f"{DAV}lastmodified":
                modified = _timestamp(value)
            elif name.startswith((DAV, OC)) and name != f"{OC}favorite":
                protected[name] = ""
                continue
            elif len(element):
                raise unsupported("properties that hold XML")
            elif instruction.tag == f"{DAV}set":
                properties[name] = value
            else:
                properties.pop(name, None)
            accepted[name] = ""
    if protected:
        outcome = {"403 Forbidden": protected, "424 Failed Dependency": accepted}
    else:
        call.space.drive.set_details(item.node, properties, modified)
        outcome = {"200 OK": accepted}
    return dav_xml.multistatus([dav_xml.item_response(call.root, item, outcome)])


METHODS: dict[str, Callable[[Call], Response]] = {
    "OPTIONS": options,
    "GET": get,
    "HEAD": get,
    "PUT": put,
    "MKCOL": mkcol,
    "DELETE": delete,
    "MOVE": move_or_copy,
    "COPY": move_or_copy,
    "PROPFIND": propfind,
    "PROPPATCH": proppatch,
}


async def serve(request: Request) -> Response:
    _open_space(request)
    if request.method not in METHODS:
        raise unsupported(f"the WebDAV method {request.method}")
    path = split_path(request.path_params.get("path", ""))
    body = await read_body(request, drive_of(request).limits.upload_bytes if request.method == "PUT" else LARGEST_XML)
    # Opened anew, since the user or the share may have gone while the body arrived.
    call = Call(request, *_open_space(request), path, body)
    _check_preconditions(call)
    return METHODS[request.method](call)


def _open_space(request: Request) -> tuple[Space, str]:
    drive = drive_of(request)
    if request.scope["path"].startswith(PUBLIC_ROOT):
        token, password = basic_login(request) or ("", "")
        share = link_with_token(drive, token)
        if not share or share.password_digest not in ("", password_digest(password)):
            raise Fault(401, "Give a public link's token as the user name, and its password if it has one.")
        return Space.of_link(drive, share), PUBLIC_ROOT
    user = signed_in_user(request)
    named = request.path_params.get("user")
    if named and drive.user(named) is not user:
        raise Fault(404, f"Your files are at /remote.php/dav/files/{user.name}/.")
    return Space.of_user(drive, user), f"/remote.php/dav/files/{named}" if named else PLAIN_ROOT


def _check_preconditions(call: Call) -> None:
    headers = call.request.headers
    item = call.space.find(call.path)

    def matches(header: str) -> bool:
        return item is not None and (headers[header] == "*" or item.node.etag in headers[header])

    if "if-match" in headers and not matches("if-match"):
        raise Fault(412, "The item is not the one that If-Match names.")
    if "if-none-match" in headers and call.request.method not in ("GET", "HEAD") and matches("if-none-match"):
        raise Fault(412, "The item is one that If-None-Match names.")


def _destination(call: Call) -> Parts:
    # Starlette reads headers as Latin-1, but curl sends a name as it was typed.
    header = call.request.headers.get("destination", "").encode("latin-1").decode(errors="replace")
    parts, root = split_path(unquote(re.sub(r"^https?://[^/]*", "", header))), split_path(call.root)
    if parts[: len(root)] != root:
        raise Fault(400, f"Give a Destination header with an address under {call.root}/.")
    return parts[len(root) :]


def _timestamp(text: str) -> int:
    seconds = whole_number(text.partition(".")[0], "A modification time")
    if not 0 <= seconds <= LAST_SECOND:
        raise Fault(400, "A modification time must lie between the years 1970 and 9999.")
    return seconds


ROUTES = [
    Route(root + rest, serve, methods=[*METHODS, *UNSUPPORTED_METHODS])
    for root in (PLAIN_ROOT, "/remote.php/dav/files/{user}", PUBLIC_ROOT)
    for rest in ("", "/{path:path}")
]
