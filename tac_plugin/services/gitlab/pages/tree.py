"""A project's overview, and reading its folders and files."""

from starlette.responses import Response

from tac_plugin.services.gitlab import web
from tac_plugin.services.gitlab.model.repository import ARCHIVE_FORMATS
from tac_plugin.services.gitlab.model.rules import Unprocessable, or_not_found
from tac_plugin.services.gitlab.pages.places import RefPath, entry_at, file_at, ref_path_of, text_of
from tac_plugin.services.gitlab.pages.visit import IN_PROJECT, NAME, PROJECT, Page, Visit

FOLDER_PAGE = 100
MAX_DATED_ENTRIES = 40
"""Finding an entry's last commit takes a run of git."""
IMAGES = {"png": "image/png", "jpg": "image/jpeg", "jpeg": "image/jpeg", "gif": "image/gif", "webp": "image/webp"}


def overview(visit: Visit) -> Response:
    access = visit.access
    if not access.sees_code or access.project.default_branch not in access.project.branches:
        return visit.render("code/overview", place=None)
    commit_count = len(access.repository.history([ref_path_of(visit).commit.sha]))
    return visit.render("code/overview", commit_count=commit_count, **_folder(visit))


def folder(visit: Visit) -> Response:
    if not visit.access.project.branches:
        return visit.redirect(visit.url())
    place = ref_path_of(visit)
    return _redirect_if_other_kind(visit, place, "tree") or visit.render("code/tree", **_folder(visit))


def file(visit: Visit) -> Response:
    place = ref_path_of(visit)
    if redirection := _redirect_if_other_kind(visit, place, "blob"):
        return redirection
    entry, latest = file_at(visit, place), visit.access.repository.last_change(place.commit, place.path)
    is_image = bool(_image_type(entry.name))
    return visit.render(
        "code/blob", place=place, entry=entry, text=text_of(visit, entry), latest=latest, is_image=is_image
    )


def raw(visit: Visit) -> Response:
    entry = file_at(visit, ref_path_of(visit))
    saved = visit.params.text("inline") == "false"
    media_type = "application/octet-stream" if saved else _image_type(entry.name)
    return web.download(visit.access.repository.blob(entry.sha), entry.name, media_type)


def blame(visit: Visit) -> Response:
    place = ref_path_of(visit)
    if redirection := _redirect_if_other_kind(visit, place, "blob"):
        return redirection
    entry = file_at(visit, place)
    if text_of(visit, entry) is None:
        raise Unprocessable("The file is binary or too large, so it has no blame view")
    return visit.render("code/blame", place=place, runs=visit.access.repository.blame(place.commit, entry))


def archive(visit: Visit) -> Response:
    place, repository = ref_path_of(visit), visit.access.repository
    kind = or_not_found(next((kind for kind in ARCHIVE_FORMATS if place.path.endswith(f".{kind}")), None), "Archive")
    name = f"{visit.access.project.path}-{place.ref.replace('/', '-')}"
    content = repository.archive(place.commit, kind, name, visit.params.text("path"))
    return web.download(content, f"{name}.{kind}", ARCHIVE_FORMATS[kind])


def _redirect_if_other_kind(visit: Visit, place: RefPath, expected: str) -> Response | None:
    """Where to go if the path is not of the expected kind, as happens after switching branches."""
    entry = entry_at(visit, place)
    if place.path and (entry is None or entry.kind == "commit"):
        return visit.redirect(visit.url("tree", place.ref), f'"{place.path}" does not exist on {place.ref}.')
    kind = entry.kind if entry else "tree"
    return None if kind == expected else visit.redirect(visit.url(kind, place.ref, place.path))


def _folder(visit: Visit) -> dict[str, object]:
    place, repository = ref_path_of(visit), visit.access.repository
    listed = visit.paged(repository.tree(place.commit, place.path), FOLDER_PAGE)
    dated = listed.rows if listed.total <= MAX_DATED_ENTRIES else []
    readme = repository.readme(place.commit, place.path)
    return {
        "place": place,
        "listed": listed,
        "latest": repository.last_change(place.commit, place.path) if place.path else place.commit,
        "changes": {entry.path: repository.last_change(place.commit, entry.path) for entry in dated},
        "readme": readme,
        "readme_text": readme and text_of(visit, readme),
    }


def _image_type(name: str) -> str:
    return IMAGES.get(name.rpartition(".")[2].lower(), "")


PAGES = [
    Page(PROJECT, overview),
    Page(f"{IN_PROJECT}/tree(?:/{NAME})?", folder),
    Page(f"{IN_PROJECT}/raw/{NAME}", raw),
    Page(f"{IN_PROJECT}/blame/{NAME}", blame),
    Page(f"{IN_PROJECT}/archive/{NAME}", archive),
]
