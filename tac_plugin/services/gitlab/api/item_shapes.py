"""The JSON forms of issues, merge requests and what belongs to them."""

from collections.abc import Sequence

from tac_plugin.services.gitlab.api.call import Call, Json
from tac_plugin.services.gitlab.api.shapes import day, link, moment, person
from tac_plugin.services.gitlab.model import labels, merging
from tac_plugin.services.gitlab.model.records import Issue, Item, Label, MergeRequest, Milestone, Note

NO_TIME = {"time_estimate": 0, "total_time_spent": 0, "human_time_estimate": None, "human_total_time_spent": None}


def label(each: Label) -> Json:
    return {
        "id": each.id,
        "name": each.name,
        "description": each.description or None,
        "text_color": labels.text_color(each),
        "color": each.color,
    }


def milestone(call: Call, each: Milestone) -> Json:
    return {
        "id": each.id,
        "iid": each.iid,
        "project_id": each.project_id,
        "title": each.title,
        "description": each.description or None,
        "state": each.state,
        "created_at": moment(each.created_at),
        "updated_at": moment(each.updated_at),
        "due_date": day(each.due_date),
        "start_date": day(each.start_date),
        "expired": bool(each.due_date and each.due_date < call.store.today()),
        "web_url": link(call, call.store.state.projects[each.project_id], "milestones", each.iid),
    }


def note(call: Call, item: Item, each: Note) -> Json:
    return {
        "id": each.id,
        "type": None if each.thread == each.id else "DiscussionNote",
        "body": each.body,
        "attachment": None,
        "author": person(call, each.author_id),
        "created_at": moment(each.created_at),
        "updated_at": moment(each.updated_at),
        "system": each.system,
        "noteable_id": item.id,
        "noteable_type": type(item).__name__,
        "noteable_iid": item.iid,
        "project_id": item.project_id,
        "resolvable": False,
        "confidential": each.internal,
        "internal": each.internal,
    }


def issue(call: Call, each: Issue) -> Json:
    return _item(call, each) | {
        "type": each.issue_type.upper(),
        "issue_type": each.issue_type,
        "due_date": day(each.due_date),
        "confidential": each.confidential,
        "moved_to_id": None,
    }


def merge_requests(call: Call, requests: Sequence[MergeRequest]) -> list[Json]:
    # One run of git for each project fills the cache of conflicts for all its merge requests.
    for project_id in {request.project_id for request in requests}:
        merging.conflicting(call.access_to(project_id), [each for each in requests if each.project_id == project_id])
    return [merge_request(call, request) for request in requests]


def merge_request(call: Call, each: MergeRequest) -> Json:
    access = call.access_to(each.project_id)
    status, conflicts = merging.status(access, each), bool(merging.conflicting(access, [each]))
    return _item(call, each) | {
        "merged_by": person(call, each.merged_by_id),
        "merge_user": person(call, each.merged_by_id),
        "merged_at": moment(each.merged_at),
        "target_branch": each.target_branch,
        "source_branch": each.source_branch,
        "reviewers": [person(call, user_id) for user_id in each.reviewer_ids],
        "source_project_id": each.project_id,
        "target_project_id": each.project_id,
        "draft": each.draft,
        "work_in_progress": each.draft,
        "merge_when_pipeline_succeeds": False,
        "merge_status": "cannot_be_merged" if conflicts or status == "commits_status" else "can_be_merged",
        "detailed_merge_status": status,
        "has_conflicts": conflicts,
        "blocking_discussions_resolved": True,
        "sha": each.head_sha,
        "merge_commit_sha": each.merge_commit_sha,
        "squash_commit_sha": each.squash_commit_sha,
        "should_remove_source_branch": None,
        "force_remove_source_branch": each.remove_source_branch,
        "reference": each.reference,
        "squash": each.squash,
        "squash_on_merge": each.squash,
    }


def _item(call: Call, item: Item) -> Json:
    project = call.store.state.projects[item.project_id]
    full_reference = call.store.full_path(project) + item.reference
    planned, assignees = project.milestone_of(item), [person(call, user_id) for user_id in item.assignee_ids]
    detailed = call.method == "GET" and call.switch("with_labels_details")
    return {
        "id": item.id,
        "iid": item.iid,
        "project_id": item.project_id,
        "title": item.title,
        "description": item.description or None,
        "state": item.state,
        "created_at": moment(item.created_at),
        "updated_at": moment(item.updated_at),
        "closed_at": moment(item.closed_at),
        "closed_by": person(call, item.closed_by_id),
        "labels": [label(each) if detailed else each.name for each in project.labels_of(item)],
        "milestone": milestone(call, planned) if planned else None,
        "assignees": assignees,
        "assignee": next(iter(assignees), None),
        "author": person(call, item.author_id),
        "user_notes_count": len(item.comments),
        "upvotes": 0,
        "downvotes": 0,
        "discussion_locked": item.discussion_locked or None,
        "web_url": link(call, project, item.collection, item.iid),
        "time_stats": NO_TIME,
        "references": {
            "short": item.reference,
            "relative": item.reference if "project" in call.path else full_reference,
            "full": full_reference,
        },
    }
