"""Merge requests."""

from typing import Any

from tac_plugin.services.gitlab.api import item_params, item_shapes, shapes
from tac_plugin.services.gitlab.api.call import Call, Endpoints, Json
from tac_plugin.services.gitlab.model import mentions, merge_requests, merging, protection
from tac_plugin.services.gitlab.model.records import DEVELOPER, MergeRequest
from tac_plugin.services.gitlab.model.rules import Conflict, Unsupported

endpoints = Endpoints()
ONE = "P/merge_requests/:merge_request_iid"


@endpoints.get("merge_requests", "P/merge_requests")
def listed(call: Call) -> list[Json]:
    if "project" in call.path:
        call.access.require_feature("merge_requests")
        call.access.require_code()
    every = (request for access in item_params.projects_in_scope(call) for request in access.merge_requests())
    chosen = item_params.chosen(call, every, ("opened", "closed", "merged", "locked"))
    return item_shapes.merge_requests(call, call.page(chosen))


@endpoints.get(ONE)
def one(call: Call) -> Json:
    return _detailed(call, _request(call))


@endpoints.post("P/merge_requests")
def create(call: Call) -> Json:
    for name in ("title", "target_branch"):
        call.params.required(name)
    if call.params.number("target_project_id") not in (None, call.project.id):
        raise Unsupported("merge requests between projects")
    return _detailed(call, merge_requests.create(call.access, call.params.required("source_branch"), **_changes(call)))


@endpoints.put(ONE)
def update(call: Call) -> Json:
    request, changes = _request(call), _changes(call)
    item_params.require_some(changes, call)
    merge_requests.update(call.access, request, **changes)
    return _detailed(call, request)


@endpoints.delete(ONE)
def delete(call: Call) -> None:
    merge_requests.delete(call.access, _request(call))


@endpoints.put(f"{ONE}/merge")
def merge(call: Call) -> Json:
    request, params = _request(call), call.params
    try:
        merging.merge(
            call.access,
            request,
            squash=params.flag("squash"),
            remove_source_branch=params.flag("should_remove_source_branch"),
            message=params.text("merge_commit_message"),
            squash_message=params.text("squash_commit_message"),
            expected_sha=params.text("sha"),
        )
    except merging.MergeForbidden as refusal:
        call.status = 401
        return {"message": f"401 Unauthorized - {refusal.reason}"}
    return _detailed(call, request)


@endpoints.get(f"{ONE}/diffs")
def diffs(call: Call) -> list[Json]:
    return [shapes.diff(call, each) for each in call.page(merge_requests.diffs(call.access, _request(call)))]


@endpoints.get(f"{ONE}/changes")
def changes(call: Call) -> Json:
    changed = [shapes.diff(call, each) for each in merge_requests.diffs(call.access, _request(call))]
    return _detailed(call, _request(call)) | {"changes": changed, "overflow": False}


@endpoints.get(f"{ONE}/commits")
def commits(call: Call) -> list[Json]:
    request = _request(call)
    added = call.access.repository.history([request.head_sha], [request.start_sha])
    return [shapes.commit(call, call.project, commit) for commit in call.page(added)]


@endpoints.get(f"{ONE}/closes_issues")
def closes_issues(call: Call) -> list[Json]:
    closed = mentions.closed_by_request(call.access, _request(call))
    return [item_shapes.issue(call, issue) for issue in call.page(closed)]


@endpoints.get(f"{ONE}/reviewers")
def reviewers(call: Call) -> list[Json]:
    request = _request(call)
    return [
        {"user": shapes.person(call, each), "state": "approved" if each in request.approver_ids else "unreviewed"}
        for each in call.page(request.reviewer_ids)
    ]


@endpoints.get(f"{ONE}/pipelines")
def pipelines(call: Call) -> list[Json]:
    _request(call)
    return list(call.page([]))


@endpoints.get(f"{ONE}/approvals")
def approvals(call: Call) -> Json:
    approvers = _request(call).approver_ids
    own = call.visitor is not None and call.visitor.id in approvers
    return {
        "user_has_approved": own,
        "user_can_approve": not own and call.access.can(DEVELOPER),
        "approved": bool(approvers),
        "approved_by": [{"user": shapes.person(call, user_id)} for user_id in approvers],
    }


@endpoints.post(f"{ONE}/approve")
def approve(call: Call) -> Any:
    request = _request(call)
    if call.params.text("sha") not in ("", request.head_sha):
        raise Conflict(f"SHA does not match HEAD of source branch: {request.head_sha}")
    merge_requests.set_approved(call.access, request, True)
    return approvals(call)


@endpoints.post(f"{ONE}/unapprove")
def unapprove(call: Call) -> Any:
    merge_requests.set_approved(call.access, _request(call), False)
    return approvals(call)


def _request(call: Call) -> MergeRequest:
    return call.access.merge_request(call.path.required_number("merge_request_iid"))


def _changes(call: Call) -> Any:
    own = call.changes(target_branch=call.params.text, squash=call.switch, remove_source_branch=call.switch)
    return item_params.changes(call) | own | call.clearable(reviewer_ids=lambda name: item_params.people(call, name))


def _detailed(call: Call, request: MergeRequest) -> Json:
    repository = call.access.repository
    ends = {"head_sha": request.head_sha, "start_sha": request.start_sha}
    detailed = item_shapes.merge_request(call, request) | {
        "changes_count": str(merge_requests.changed_files(call.access, request)),
        "diff_refs": {"base_sha": repository.merge_base(request.start_sha, request.head_sha), **ends},
        "pipeline": None,
        "head_pipeline": None,
        "merge_error": None,
        "user": {"can_merge": protection.can_merge(call.access, request.target_branch)},
    }
    if call.switch("include_diverged_commits_count"):
        detailed["diverged_commits_count"] = len(repository.history([request.start_sha], [request.head_sha]))
    return detailed
