"""Wiki pages. A page's slug is its title, with hyphens for spaces and slashes for folders."""

from tac_plugin.services.gitlab.model import rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import DEVELOPER, WikiPage
from tac_plugin.services.gitlab.model.repository import is_plain_path
from tac_plugin.services.gitlab.model.rules import Invalid, or_not_found

FORMATS = ("markdown", "rdoc", "asciidoc", "org")


def listed(access: Access) -> list[WikiPage]:
    access.require_feature("wiki")
    return sorted(access.project.wikis.values(), key=lambda page: page.slug.lower())


def lookup(access: Access, slug: str) -> WikiPage | None:
    """By slug or title, in any case."""
    wanted = slug.strip("/").replace(" ", "-").lower()
    return next((page for page in listed(access) if page.slug.lower() == wanted), None)


def find(access: Access, slug: str) -> WikiPage:
    return or_not_found(lookup(access, slug), "Wiki Page")


def save(access: Access, title: str, content: str, markup: str = "markdown", old: WikiPage | None = None) -> WikiPage:
    """A new page, or one in place of `old`."""
    access.require(DEVELOPER)
    rules.check_capacity("wiki pages in a project", len(access.project.wikis) - bool(old))
    slug = rules.checked_title("title", title).strip("/").replace(" ", "-")
    if not is_plain_path(slug):
        raise Invalid("title", "is invalid")
    if markup not in FORMATS:
        raise Invalid("format", "is invalid")
    if lookup(access, slug) not in (None, old):
        raise Invalid("title", "is taken: a page with that title already exists")
    page = WikiPage(slug, rules.checked_text("content", content), markup, access.actor.id, access.now())
    if old:
        del access.project.wikis[old.slug]
    access.project.wikis[slug] = page
    access.record_activity()
    return page


def delete(access: Access, page: WikiPage) -> None:
    access.require(DEVELOPER)
    del access.project.wikis[page.slug]
