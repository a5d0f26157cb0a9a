"""Opening, editing and approving merge requests."""

from typing import Unpack

from tac_plugin.services.gitlab.model import items, refs, rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.diffs import FileDiff
from tac_plugin.services.gitlab.model.following import open_requests
from tac_plugin.services.gitlab.model.items import ItemChanges
from tac_plugin.services.gitlab.model.records import DEVELOPER, DRAFT_PREFIX, OWNER, MergeRequest
from tac_plugin.services.gitlab.model.rules import Conflict, Invalid, NotFound, NotPossible, Unprocessable


class RequestChanges(ItemChanges, total=False):
    target_branch: str
    reviewer_ids: list[int]
    squash: bool
    remove_source_branch: bool


def titled_as(title: str, draft: bool) -> str:
    """A draft is known by its title."""
    return ("Draft: " if draft else "") + DRAFT_PREFIX.sub("", title)


def diffs(access: Access, request: MergeRequest) -> list[FileDiff]:
    return access.repository.diff(_base(access, request), request.head_sha)


def changed_files(access: Access, request: MergeRequest) -> int:
    return access.repository.count_changes(_base(access, request), request.head_sha)


def create(access: Access, source_branch: str, **changes: Unpack[RequestChanges]) -> MergeRequest:
    """Its target is the default branch unless `target_branch` is given."""
    access.require(DEVELOPER)
    access.require_feature("merge_requests")
    project, now = access.project, access.now()
    rules.check_capacity("merge requests in a project", len(project.merge_requests))
    target = changes.get("target_branch", project.default_branch)
    _check_branches(access, source_branch, target, None)
    request = MergeRequest(
        id=0,
        iid=project.next_iid("merge_requests"),
        project_id=project.id,
        author_id=access.actor.id,
        created_at=now,
        updated_at=now,
        source_branch=source_branch,
        target_branch=target,
        head_sha=project.branches[source_branch].sha,
        start_sha=project.branches[target].sha,
    )
    items.edit(access, request, changes, may_plan=True)
    request.id = access.store.next_id("merge_request")
    project.merge_requests[request.iid], project.last_iids["merge_requests"] = request, request.iid
    return request


def update(access: Access, request: MergeRequest, **changes: Unpack[RequestChanges]) -> None:
    items.require_editor(access, request)
    target = changes.get("target_branch", request.target_branch)
    if request.state == "merged" and ("state" in changes or target != request.target_branch):
        raise Unprocessable("A merged merge request cannot be closed, reopened or given another target")
    realigned = target != request.target_branch or (request.state, changes.get("state")) == ("closed", "opened")
    if realigned:
        _check_branches(access, request.source_branch, target, request)
    items.edit(access, request, changes, may_plan=items.can_plan(access, request))
    if realigned:
        request.head_sha = refs.branch(access, request.source_branch).sha
        request.start_sha = refs.branch(access, target).sha


def delete(access: Access, request: MergeRequest) -> None:
    access.require(OWNER)
    del access.project.merge_requests[request.iid]


def set_approved(access: Access, request: MergeRequest, approved: bool) -> None:
    """Approvals are optional, and never block a merge."""
    access.require(DEVELOPER)
    if request.state == "merged":
        raise NotPossible("The merge request is merged already")
    if approved == (access.actor.id in request.approver_ids):
        raise Conflict("You have approved it already") if approved else NotFound()
    request.approver_ids = sorted(set(request.approver_ids) ^ {access.actor.id})
    items.add_system_note(access, request, f"{'approved' if approved else 'unapproved'} this merge request")


def _base(access: Access, request: MergeRequest) -> str:
    return access.repository.merge_base(request.start_sha, request.head_sha) or request.start_sha


def _check_branches(access: Access, source: str, target: str, request: MergeRequest | None) -> None:
    for field, name in (("source_branch", source), ("target_branch", target)):
        if name not in access.project.branches:
            raise Invalid(field, "does not exist")
    if source == target:
        raise Invalid("target_branch", "cannot be the same as the source branch")
    for other in open_requests(access):
        if other is not request and (other.source_branch, other.target_branch) == (source, target):
            raise Conflict(f"Another open merge request already exists for this source branch: {other.reference}")
