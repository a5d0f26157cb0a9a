"""WebDAV's XML: the properties of an item, and the documents that carry them."""

from collections.abc import Iterable, Iterator
from email.utils import formatdate
from urllib.parse import quote
from xml.etree.ElementTree import Element, ParseError
from xml.sax.saxutils import escape, quoteattr

from defusedxml.ElementTree import fromstring
from starlette.responses import Response, StreamingResponse

from tac_plugin.services.owncloud.downloads import stream_cooperatively
from tac_plugin.services.owncloud.model import Drive
from tac_plugin.services.owncloud.records import CREATE, DELETE, RESHARE, UPDATE
from tac_plugin.services.owncloud.rules import Fault, join_path
from tac_plugin.services.owncloud.space import Item

DAV, OC = "{DAV:}", "{http://owncloud.org/ns}"
# XML's own namespace may be written with no other prefix.
PREFIXES = {DAV: "d", OC: "oc", "{http://www.w3.org/XML/1998/namespace}": "xml"}
XML = "application/xml; charset=utf-8"
PROLOGUE = '<?xml version="1.0" encoding="utf-8"?>\n'
BATCH = 64 * 1024
EXCEPTIONS = {
    400: "BadRequest",
    401: "NotAuthenticated",
    403: "Forbidden",
    404: "NotFound",
    405: "MethodNotAllowed",
    409: "Conflict",
    412: "PreconditionFailed",
    501: "NotImplemented",
    507: "InsufficientStorage",
}


def parse(body: bytes, root: str) -> Element:
    try:
        document = fromstring(body)
    except (ParseError, ValueError, LookupError) as error:
        raise Fault(400, f"The request's XML is unreadable: {error}") from error
    if document.tag != DAV + root:
        raise Fault(400, f"The request's XML must be a DAV: {root} element.")
    return document


def usual_properties(item: Item) -> dict[str, str]:
    """What a PROPFIND gives when it names no property. The values are XML."""
    node = item.node
    found = {
        f"{DAV}getlastmodified": formatdate(node.modified, usegmt=True),
        f"{DAV}resourcetype": "<d:collection/>" if node.is_folder else "",
        f"{DAV}getetag": node.etag,
    }
    if node.is_folder:
        found[f"{DAV}quota-used-bytes"] = str(node.size)
    else:
        found |= {f"{DAV}getcontentlength": str(node.size), f"{DAV}getcontenttype": node.media_type}
    return {name: escape(value) for name, value in node.properties.items()} | found


def all_properties(item: Item, drive: Drive) -> dict[str, str]:
    node = item.node
    letters = {"R": RESHARE, "DNV": DELETE} | ({"CK": CREATE} if node.is_folder else {"W": UPDATE})
    found = usual_properties(item) | {
        f"{DAV}displayname": escape(item.name),
        f"{OC}id": f"{node.id:08d}octac",
        f"{OC}fileid": str(node.id),
        f"{OC}size": str(node.size),
        f"{OC}owner-id": escape(node.owner),
        f"{OC}permissions": "".join(letter for letter, permission in letters.items() if item.allows(permission)),
    }
    if node.is_folder:
        found[f"{DAV}quota-available-bytes"] = str(drive.free_bytes)
    return found


def item_response(root: str, item: Item, by_status: dict[str, dict[str, str]]) -> str:
    href = quote(root + join_path(item.path), safe="/():@").rstrip("/") + ("/" if item.node.is_folder else "")
    groups = "".join(
        f"<d:propstat><d:prop>{''.join(_element(name, value) for name, value in properties.items())}</d:prop>"
        f"<d:status>HTTP/1.1 {status}</d:status></d:propstat>"
        for status, properties in by_status.items()
        if properties
    )
    return f"<d:response><d:href>{href}</d:href>{groups}</d:response>\n"


def multistatus(responses: Iterable[str]) -> Response:
    def batches() -> Iterator[bytes]:
        batch = f'{PROLOGUE}<d:multistatus xmlns:d="DAV:" xmlns:oc="http://owncloud.org/ns">\n'
        for response in responses:
            batch += response
            if len(batch) > BATCH:
                yield batch.encode()
                batch = ""
        yield f"{batch}</d:multistatus>\n".encode()

    return StreamingResponse(stream_cooperatively(batches()), 207, media_type=XML)


def dav_error(fault: Fault) -> Response:
    exception = "Sabre\\DAV\\Exception" + (f"\\{EXCEPTIONS[fault.status]}" if fault.status in EXCEPTIONS else "")
    body = (
        f'{PROLOGUE}<d:error xmlns:d="DAV:" xmlns:s="http://sabredav.org/ns">'
        f"<s:exception>{exception}</s:exception><s:message>{escape(fault.message)}</s:message></d:error>\n"
    )
    return Response(body, fault.status, media_type=XML)


def _element(name: str, xml: str) -> str:
    namespace, brace, local = name.rpartition("}")
    if prefix := PREFIXES.get(namespace + brace):
        return f"<{prefix}:{local}>{xml}</{prefix}:{local}>" if xml else f"<{prefix}:{local}/>"
    return f"<{local} xmlns={quoteattr(namespace[1:])}>{xml}</{local}>"
