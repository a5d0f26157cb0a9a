"""How issues and merge requests follow what happens to branches."""

from tac_plugin.services.gitlab.model import items, mentions
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import MergeRequest

COMMITS_READ = 100
"""Only this many of the newest commits of a push can close issues."""


def open_requests(access: Access) -> list[MergeRequest]:
    return [request for request in access.project.merge_requests.values() if request.state == "opened"]


def branch_moved(access: Access, name: str, before: str | None, after: str) -> None:
    targeting = []
    for request in open_requests(access):
        if request.source_branch == name:
            request.head_sha, request.updated_at = after, access.now()
        elif request.target_branch == name:
            targeting.append(request)
    closes_issues = name == access.project.default_branch and access.project.issues
    if not targeting and not closes_issues:
        return
    arrived = access.repository.history([after], [before] if before else [])
    shas = {commit.sha for commit in arrived}
    for request in targeting:
        if request.head_sha in shas:
            mark_merged(access, request)
        else:
            request.start_sha = after
    for commit in arrived[:COMMITS_READ] if closes_issues else []:
        _close_issues(access, commit.message, f"commit {commit.sha}")


def branch_deleted(access: Access, name: str) -> None:
    for request in open_requests(access):
        if request.source_branch == name:
            items.set_state(access, request, "closed")


def mark_merged(access: Access, request: MergeRequest) -> None:
    request.state, request.merged_by_id = "merged", access.actor.id
    request.merged_at = request.updated_at = access.now()
    if request.target_branch == access.project.default_branch:
        _close_issues(access, f"{request.title}\n{request.description}", f"merge request {request.reference}")


def _close_issues(access: Access, text: str, cause: str) -> None:
    if access.project.switches["autoclose_referenced_issues"]:
        for issue in mentions.closed_by_text(access, text):
            if issue.state == "opened":
                items.set_state(access, issue, "closed")
                items.add_system_note(access, issue, f"closed via {cause}")
