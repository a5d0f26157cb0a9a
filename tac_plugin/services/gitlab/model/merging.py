"""Whether a merge request can be merged, and merging it."""

from collections.abc import Iterable

from tac_plugin.services.gitlab.model import commits, following, mentions, protection, refs, rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.objects import Signature
from tac_plugin.services.gitlab.model.records import DEVELOPER, MergeRequest
from tac_plugin.services.gitlab.model.rules import Conflict, Forbidden, NotPossible

BLOCKERS = {
    "not_open": "it is not open",
    "commits_status": "its target branch is missing, or its source branch adds no commits",
    "draft_status": "it is a draft",
    "conflict": "it has conflicts with its target branch",
}


class MergeForbidden(Forbidden):
    pass


def conflicting(access: Access, requests: Iterable[MergeRequest]) -> set[int]:
    """The iids of the open ones that conflict with their targets. One run of git checks them all."""
    opened = [request for request in requests if request.state == "opened"]
    trees = access.repository.merged_trees([(request.start_sha, request.head_sha) for request in opened])
    return {request.iid for request, tree in zip(opened, trees, strict=True) if tree is None}


def status(access: Access, request: MergeRequest) -> str:
    """`mergeable`, or a key of `BLOCKERS`."""
    if request.state != "opened":
        return "not_open"
    if request.target_branch not in access.project.branches:
        return "commits_status"
    [tree] = access.repository.merged_trees([(request.start_sha, request.head_sha)])
    changes_nothing = tree == access.project.branches[request.target_branch].tree
    if changes_nothing and access.repository.is_ancestor(request.head_sha, request.start_sha):
        return "commits_status"
    return "draft_status" if request.draft else "mergeable" if tree else "conflict"


def merge(
    access: Access,
    request: MergeRequest,
    *,
    squash: bool | None = None,
    remove_source_branch: bool | None = None,
    message: str = "",
    squash_message: str = "",
    expected_sha: str = "",
) -> None:
    """With a merge commit. Options left out are taken from the request."""
    access.require(DEVELOPER)
    if not protection.can_merge(access, request.target_branch):
        raise MergeForbidden(f"You are not allowed to merge into the protected branch {request.target_branch}")
    if obstacle := BLOCKERS.get(status(access, request)):
        raise NotPossible(f"The merge request cannot be merged: {obstacle}")
    if expected_sha and expected_sha != request.head_sha:
        raise Conflict(f"SHA does not match HEAD of source branch: {request.head_sha}")
    rules.checked_text("commit_message", message + squash_message)
    [tree] = access.repository.merged_trees([(request.start_sha, request.head_sha)])
    assert tree
    access.repository.storage.keep_new_files()
    squash = request.squash if squash is None else squash
    source = _squashed(access, request, squash_message.strip() or request.title) if squash else request.head_sha
    commit = commits.write(access, tree, [request.start_sha, source], message.strip() or _message(access, request))
    request.squash, request.squash_commit_sha, request.merge_commit_sha = squash, source if squash else None, commit.sha
    following.mark_merged(access, request)
    refs.move_branch(access, request.target_branch, commit)
    if request.remove_source_branch if remove_source_branch is None else remove_source_branch:
        _remove_source(access, request)


def _squashed(access: Access, request: MergeRequest, message: str) -> str:
    repository, writer = access.repository, access.store.person(request.author_id)
    base = repository.merge_base(request.start_sha, request.head_sha)
    author = Signature(writer.name, writer.email, access.now())
    return commits.write(access, repository.commit(request.head_sha).tree, [base] if base else [], message, author).sha


def _message(access: Access, request: MergeRequest) -> str:
    closed = ", ".join(issue.reference for issue in mentions.closed_by_request(access, request))
    paragraphs = [
        f"Merge branch '{request.source_branch}' into '{request.target_branch}'",
        request.title,
        closed and f"Closes {closed}",
        f"See merge request {access.full_path}{request.reference}",
    ]
    return "\n\n".join(filter(None, paragraphs))


def _remove_source(access: Access, request: MergeRequest) -> None:
    """A protected or default branch stays. Requests that aimed at the branch aim at its target from now on."""
    project, source = access.project, request.source_branch
    if source == project.default_branch or protection.matching(project, source):
        return
    for other in following.open_requests(access):
        if other.target_branch == source and other.source_branch != request.target_branch:
            other.target_branch, other.start_sha = request.target_branch, project.branches[request.target_branch].sha
    refs.delete_branch(access, source)
