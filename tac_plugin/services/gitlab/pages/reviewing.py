"""What only merge requests have: branches, changes, approvals and the merge."""

from starlette.responses import Response

from tac_plugin.services.gitlab.model import mentions, merge_requests, merging, protection
from tac_plugin.services.gitlab.model.records import DEVELOPER
from tac_plugin.services.gitlab.pages import discussion
from tac_plugin.services.gitlab.pages.addresses import item_link
from tac_plugin.services.gitlab.pages.visit import IN_PROJECT, NUMBER, Page, Visit


def new_form(visit: Visit) -> Response:
    access, given = visit.access, visit.params.nested("merge_request")
    access.require(DEVELOPER)
    access.require_feature("merge_requests")
    branches = access.project.branches
    source, target = given.text("source_branch"), given.text("target_branch") or access.project.default_branch
    if source == target or not {source, target} <= branches.keys():
        return visit.render("items/choose_branches", source=source, target=target)
    comparison = access.repository.compare(branches[target].sha, branches[source].sha)
    title, description = source.replace("-", " ").replace("_", " ").capitalize(), ""
    if len(comparison.commits) == 1:
        title, _, description = comparison.commits[0].message.strip().partition("\n")
    draft = {
        "title": given.text("title") or title,
        "description": given.text("description") or description.strip(),
        "source_branch": source,
        "target_branch": target,
        "remove_source_branch": access.project.switches["remove_source_branch_after_merge"],
    }
    return discussion.render(visit, "items/form", None, draft=draft, comparison=comparison)


def create(visit: Visit) -> Response:
    changes = discussion.sent_changes(visit.params, "merge_requests")
    request = merge_requests.create(visit.access, visit.params.text("source_branch"), **changes)
    return visit.redirect(item_link(visit.access, request))


def show(visit: Visit) -> Response:
    access, request = visit.access, visit.access.merge_request(visit.number)
    return discussion.render(
        visit,
        "items/merge_request",
        request,
        tab=visit.parts["tab"],
        comparison=access.repository.compare(request.start_sha, request.head_sha),
        obstacle=merging.BLOCKERS.get(merging.status(access, request)),
        may_merge=protection.can_merge(access, request.target_branch),
        closes=mentions.closed_by_request(access, request),
    )


def merge(visit: Visit) -> Response:
    params = visit.params
    merging.merge(
        visit.access,
        visit.access.merge_request(visit.number),
        squash=params.flag("squash"),
        remove_source_branch=params.flag("remove_source_branch"),
        message=params.text("commit_message"),
        expected_sha=params.text("sha"),
    )
    return visit.redirect(visit.path)


def approve(visit: Visit) -> Response:
    merge_requests.set_approved(visit.access, visit.access.merge_request(visit.number), bool(visit.params.flag("on")))
    return visit.redirect(visit.path)


def mark_draft(visit: Visit) -> Response:
    request = visit.access.merge_request(visit.number)
    title = merge_requests.titled_as(request.title, bool(visit.params.flag("on")))
    merge_requests.update(visit.access, request, title=title)
    return visit.redirect(visit.path)


PAGES = [
    Page(f"{IN_PROJECT}/(?P<kind>merge_requests)/new", new_form, save=create),
    Page(
        f"{IN_PROJECT}/(?P<kind>merge_requests)/{NUMBER}(?:/(?P<tab>commits|diffs))?",
        show,
        merge=merge,
        approve=approve,
        mark_draft=mark_draft,
        **discussion.ACTIONS,
    ),
]
