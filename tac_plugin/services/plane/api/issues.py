"""Issues, with their comments, links and activities."""

from operator import attrgetter

from tac_plugin.services.plane.api import shapes
from tac_plugin.services.plane.api.call import Call, Endpoints
from tac_plugin.services.plane.api.shapes import Json
from tac_plugin.services.plane.model import issues, search
from tac_plugin.services.plane.model.rules import Missing, Unsupported, found

endpoints = Endpoints()
ISSUES = "projects/{project}/issues"
ISSUE = f"{ISSUES}/{{issue}}"


@endpoints.on("GET", "issues/search")
def search_issues(call: Call) -> Json:
    only = call.query.get("project_id") if call.query.get("workspace_search", "false") == "false" else None
    projects = [project for project in call.store.live_projects() if not only or project.id == only]
    hits = search.find(projects, call.query.get("search") or call.query.get("q", ""))
    return {"issues": [shapes.search_hit(*hit) for hit in hits[: call.count("limit", 10)]]}


@endpoints.on("GET", "issues/{identifier}-{number}")
def get_by_key(call: Call) -> Json:
    project, issue = call.store.issue_by_key("{identifier}-{number}".format_map(call.ids))
    return call.show(issue, project)


@endpoints.on("GET", ISSUES)
def list_issues(call: Call) -> Json:
    held = call.project.issues.values()
    if not all(wanted := (call.query.get("external_source"), call.query.get("external_id"))):
        return call.page(held, keys=search.issue_keys(call.store, call.project))
    for issue in held:
        if (issue.external_source, issue.external_id) == wanted:
            return call.show(issue)
    raise Missing("issue")


@endpoints.on("POST", ISSUES, status=201)
def create_issue(call: Call) -> Json:
    return call.show(issues.create(call.store, call.project, call.body))


@endpoints.on("PUT", ISSUES)
def upsert_issue(call: Call) -> None:
    raise Unsupported("creating or updating an issue by its external id")


@endpoints.on("GET", ISSUE)
def get_issue(call: Call) -> Json:
    return call.show(call.issue)


@endpoints.on("PATCH", ISSUE)
def update_issue(call: Call) -> Json:
    issues.update(call.store, call.project, call.issue, call.body)
    return call.show(call.issue)


@endpoints.on("DELETE", ISSUE)
def delete_issue(call: Call) -> None:
    issues.delete(call.project, call.issue)


@endpoints.on("GET", f"{ISSUE}/activities")
def list_activities(call: Call) -> Json:
    return call.page(call.issue.activities, "created_at")


@endpoints.on("GET", f"{ISSUE}/activities/{{activity}}")
def get_activity(call: Call) -> Json:
    return call.show(found("activity", {each.id: each for each in call.issue.activities}, call.ids["activity"]))


_issue = attrgetter("issue")
endpoints.collection(ISSUE, "comment", _issue, issues.add_comment, issues.update_comment, issues.delete_comment)
endpoints.collection(ISSUE, "link", _issue, issues.add_link, issues.update_link, issues.delete_link)
