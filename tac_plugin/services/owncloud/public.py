"""The pages and downloads of public links."""

from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from tac_plugin.services.owncloud.actions import store_uploads
from tac_plugin.services.owncloud.downloads import download, send_file
from tac_plugin.services.owncloud.incoming import drive_of, link_url, read_form
from tac_plugin.services.owncloud.records import CREATE, READ, Share, password_digest
from tac_plugin.services.owncloud.rendering import Listing, redirect, render
from tac_plugin.services.owncloud.rules import Fault, Parts, join_path, split_path
from tac_plugin.services.owncloud.sharing import link_with_token
from tac_plugin.services.owncloud.space import Space

LINKS = "/index.php/s"


async def show(request: Request) -> Response:
    share = _share(request)
    if _is_locked(request, share):
        return _ask_for_password(share)
    return await _page(request, share)


async def upload(request: Request) -> Response:
    share = _share(request)
    if _is_locked(request, share):
        return _ask_for_password(share)
    Space.of_link(drive_of(request), share).top.require(CREATE)
    form = await read_form(request, drive_of(request).limits.upload_bytes)
    share = _share(request)  # It may have been removed while the files arrived.
    space = Space.of_link(drive_of(request), share)
    folder = space.get(_path(request, space))
    try:
        report = store_uploads(space, folder, form)
    except Fault as fault:
        return await _page(request, share, fault)
    return redirect(f"{LINKS}/{share.token}?" + urlencode({"path": join_path(folder.path)}), report)


async def download_shared(request: Request) -> Response:
    share = _share(request)
    if _is_locked(request, share):
        return _ask_for_password(share)
    space = Space.of_link(drive_of(request), share)
    return (
        download(request, space, _path(request, space)) if space.top.node.is_folder else send_file(request, space.top)
    )


async def authenticate(request: Request) -> Response:
    share = _share(request)
    if request.method != "POST":
        return render(request, "link_password.html")
    digest = password_digest((await read_form(request)).fields.get("password", ""))
    if share.password_digest not in ("", digest):
        return render(request, "link_password.html", Fault(403, "The password is wrong."))
    response = redirect(f"{LINKS}/{share.token}")
    response.set_cookie(_cookie_name(share), digest, httponly=True)
    return response


def _share(request: Request) -> Share:
    if share := link_with_token(drive_of(request), request.path_params["token"]):
        return share
    raise Fault(404, "This link does not exist, has expired or was removed.")


def _cookie_name(share: Share) -> str:
    return f"oc_tac_link_{share.id}"


def _is_locked(request: Request, share: Share) -> bool:
    return share.password_digest not in ("", request.cookies.get(_cookie_name(share)))


def _ask_for_password(share: Share) -> Response:
    return redirect(f"{LINKS}/{share.token}/authenticate")


def _path(request: Request, space: Space) -> Parts:
    can_browse = space.top.node.is_folder and space.top.allows(READ)
    return split_path(request.query_params.get("path", "")) if can_browse else ()


async def _page(request: Request, share: Share, fault: Fault | None = None) -> Response:
    space = Space.of_link(drive_of(request), share)
    place = space.get(_path(request, space))
    return render(
        request,
        "public.html",
        fault,
        link=link_url(request, share),
        owner=space.drive.user(place.node.owner),
        top=space.top,
        place=place,
        listing=Listing.of(request, space.children(place)),
        preview=await request.state.previewer.preview(place.node),
    )


ROUTES = [
    Route(LINKS + "/{token}", show),
    Route(LINKS + "/{token}", upload, methods=["POST"]),
    Route(LINKS + "/{token}/download", download_shared),
    Route(LINKS + "/{token}/authenticate", authenticate, methods=["GET", "POST"]),
]
