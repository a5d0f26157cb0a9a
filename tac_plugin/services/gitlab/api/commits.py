"""Commits, comparisons and contributors."""

import base64
from collections.abc import Mapping, Sequence

from tac_plugin.services.gitlab.api import item_shapes, shapes
from tac_plugin.services.gitlab.api.call import Call, Endpoints, Json
from tac_plugin.services.gitlab.model import commits
from tac_plugin.services.gitlab.model.commits import Action
from tac_plugin.services.gitlab.model.objects import Commit
from tac_plugin.services.gitlab.model.records import Tip
from tac_plugin.services.gitlab.model.rules import BadParameter, or_not_found
from tac_plugin.services.gitlab.params import Params

endpoints = Endpoints()
ONE = "P/repository/commits/:sha"


@endpoints.get("P/repository/commits")
def listed(call: Call) -> list[Json]:
    params = call.params
    params.refuse("trailers", "follow")
    topological = params.choice("order", ("default", "topo")) == "topo"
    history = call.access.repository.history(
        *_range(call), path=params.text("path"), first_parent=call.switch("first_parent"), topological=topological
    )
    since, until, author = params.time("since"), params.time("until"), params.text("author").lower()
    found = [
        commit
        for commit in history
        if (since or commit.committer.time) <= commit.committer.time <= (until or commit.committer.time)
        and author in f"{commit.author.name} <{commit.author.email}>".lower()
    ]
    return _shown(call, call.page(found), call.switch("with_stats"))


@endpoints.get(ONE)
def one(call: Call) -> Json:
    return _detailed(call, _commit(call))


@endpoints.get(f"{ONE}/diff")
def diff(call: Call) -> list[Json]:
    return [shapes.diff(call, change) for change in call.page(call.access.repository.changes(_commit(call)))]


@endpoints.get(f"{ONE}/refs")
def containing_refs(call: Call) -> Sequence[Json]:
    wanted, commit = call.params.choice("type", ("branch", "tag", "all"), "all"), _commit(call)
    kinds: dict[str, Mapping[str, Tip]] = {"branch": call.project.branches, "tag": call.project.tags}
    tips = [
        (kind, name, held[name].sha) for kind, held in kinds.items() if wanted in (kind, "all") for name in sorted(held)
    ]
    later = call.access.repository.descendants(commit.sha, [sha for _, _, sha in tips])
    return call.page([{"type": kind, "name": name} for kind, name, sha in tips if sha in later])


@endpoints.get(f"{ONE}/merge_requests")
def merge_requests(call: Call) -> list[Json]:
    sha, repository, requests = _commit(call).sha, call.access.repository, call.access.merge_requests()
    later = repository.descendants(sha, [end for each in requests for end in (each.head_sha, each.start_sha)])
    found = [
        each
        for each in requests
        if sha in (each.merge_commit_sha, each.squash_commit_sha)
        or (each.head_sha in later and each.start_sha not in later)
    ]
    return item_shapes.merge_requests(call, call.page(found))


@endpoints.post("P/repository/commits")
def create(call: Call) -> Json:
    if not (entries := call.params.objects("actions")):
        raise BadParameter("actions is missing")
    actions = []
    for entry in entries:
        entry.required("action")
        actions.append(action_of(entry, entry.choice("action", commits.ACTIONS), entry.required("file_path")))
    return _detailed(call, commit_actions(call, actions))


@endpoints.get("P/repository/compare")
def compare(call: Call) -> Json:
    repository, project = call.access.repository, call.project
    call.params.refuse("from_project_id")
    old, new = (repository.commit(call.params.required(end), "Ref").sha for end in ("from", "to"))
    comparison = repository.compare(old, new, call.switch("straight"))
    added = _shown(call, comparison.commits[::-1], with_stats=False)
    return {
        "commit": added[-1] if added else None,
        "commits": added,
        "diffs": [shapes.diff(call, change) for change in comparison.diffs],
        "compare_timeout": False,
        "compare_same_ref": old == new,
        "web_url": shapes.link(call, project, "compare", f"{old}...{new}"),
    }


@endpoints.get("P/repository/merge_base")
def merge_base(call: Call) -> Json:
    repository, names = call.access.repository, call.params.texts("refs", split=False)
    if len(names) != 2:
        raise BadParameter("refs must name two refs")
    base = or_not_found(repository.merge_base(*(repository.commit(name, "Ref").sha for name in names)), "Merge Base")
    return shapes.commit(call, call.project, repository.commit(base))


@endpoints.get("P/repository/contributors")
def contributors(call: Call) -> Sequence[Json]:
    tip = call.access.repository.find(call.params.text("ref"))
    rows: list[Json] = [
        {"name": each.name, "email": each.email, "commits": len(each.commits), "additions": 0, "deletions": 0}
        for each in (commits.contributors(call.access, tip) if tip else [])
    ]
    keys = {name: lambda row, name=name: row[name] for name in ("commits", "name", "email")}
    return call.page(call.ordered(rows, keys, sort="asc"))


def action_of(params: Params, kind: str, path: str) -> Action:
    content = params.content("content")
    if content is None and kind == "update":
        raise BadParameter("content is missing")
    if content and params.choice("encoding", ("text", "base64")) == "base64":
        try:
            content = base64.b64decode(content + b"==")
        except ValueError:
            raise BadParameter("content is not valid base64") from None
    if kind == "chmod":
        params.required("execute_filemode")
    previous = params.required("previous_path") if kind == "move" else ""
    return Action(kind, path, content, previous, params.flag("execute_filemode"), params.text("last_commit_id"))


def commit_actions(call: Call, actions: Sequence[Action]) -> Commit:
    params = call.params
    params.refuse("start_project")
    return commits.create(
        call.access,
        params.required("branch"),
        params.required("commit_message"),
        actions,
        start=params.text("start_sha") or params.text("start_branch"),
        force=call.switch("force"),
        author_name=params.text("author_name"),
        author_email=params.text("author_email"),
    )


def _commit(call: Call) -> Commit:
    return call.access.repository.commit(call.path.text("sha"))


def _range(call: Call) -> tuple[list[str], list[str]]:
    """The tips to list from, and those to leave out. `ref_name` may be `old..new` or `one...other`."""
    repository, project, name = call.access.repository, call.project, call.params.text("ref_name")
    if call.switch("all"):
        return [tip.sha for tip in (*project.branches.values(), *project.tags.values())], []
    ends = [repository.find(end) for end in name.replace("...", "..").split("..", 1)]
    shas = [end.sha for end in ends if end]
    if len(shas) < len(ends):
        return [], []
    if "..." in name:
        return shas, list(filter(None, [repository.merge_base(*shas)]))
    return shas[-1:], shas[:-1]


def _shown(call: Call, found: Sequence[Commit], with_stats: bool) -> list[Json]:
    shown = [shapes.commit(call, call.project, commit) for commit in found]
    counts = call.access.repository.line_counts(found) if with_stats else {}
    for row in shown if with_stats else ():
        added, deleted = counts[row["id"]]
        row["stats"] = {"additions": added, "deletions": deleted, "total": added + deleted}
    return shown


def _detailed(call: Call, commit: Commit) -> Json:
    [shown] = _shown(call, [commit], with_stats=call.params.flag("stats") is not False)
    return shown | {"status": None, "project_id": call.project.id, "last_pipeline": None}
