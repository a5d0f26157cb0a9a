"""Taking in a push: its objects, then each change of a ref that the rules allow."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tac_plugin.services.gitlab.model import following, merge_requests, protection, refs
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.objects import NO_SHA, Commit, StoredObject
from tac_plugin.services.gitlab.model.records import DEVELOPER, MAINTAINER, MergeRequest
from tac_plugin.services.gitlab.model.rules import Forbidden, GitLabError, Unsupported

HEADS, TAGS = "refs/heads/", "refs/tags/"


@dataclass(frozen=True)
class RefUpdate:
    old: str
    new: str
    ref: str

    @property
    def name(self) -> str:
        return self.ref.split("/", 2)[-1]


def receive(access: Access, updates: Sequence[RefUpdate], pack: bytes, atomic: bool = False) -> dict[str, str]:
    """Returns the refs that git itself would decline, with the reasons. A broken rule refuses the whole push."""
    access.require(DEVELOPER)
    repository = access.repository
    with repository.storage.quarantine(pack):
        try:
            targets = _targets(access, updates)
            declined = _check(access, updates, targets)
            if declined and atomic:
                declined = {update.ref: declined.get(update.ref, "atomic push failure") for update in updates}
            if accepted := [update for update in updates if update.ref not in declined]:
                repository.storage.keep_new_files()
        finally:
            repository.forget_commits()
    for update in sorted(accepted, key=lambda update: _apply_order(access, update)):
        _apply(access, update, targets)
    return declined


def follow_options(access: Access, branch: str, options: Sequence[str]) -> MergeRequest | None:
    """Acts on `git push -o merge_request.NAME`. Returns the branch's open merge request, if it has one."""
    request = next((each for each in following.open_requests(access) if each.source_branch == branch), None)
    changes: dict[str, Any] = {}
    for option in options:
        family, _, rest = option.partition(".")
        name, _, value = rest.partition("=")
        match name if family in ("merge_request", "mr") else None:
            case None:
                pass
            case "create" | "draft" | "squash" | "remove_source_branch":
                changes[name] = True
            case "title" | "description" | "target":
                changes["target_branch" if name == "target" else name] = value.replace("\\n", "\n")
            case "label" | "unlabel":
                changes.setdefault("add_labels" if name == "label" else "remove_labels", []).append(value)
            case "assign":
                changes.setdefault("assignee_ids", []).append(access.store.user(value.removeprefix("@")).id)
            case _:
                raise Unsupported(f"the push option {family}.{name}")
    if not changes or not (changes.pop("create", False) or request):
        return request
    title = changes.get("title") or (request.title if request else access.project.branches[branch].subject)
    changes["title"] = merge_requests.titled_as(title, draft=True) if changes.pop("draft", False) else title
    if request is None:
        return merge_requests.create(access, branch, **changes)
    merge_requests.update(access, request, **changes)
    return request


def _targets(access: Access, updates: Sequence[RefUpdate]) -> dict[str, tuple[StoredObject, Commit]]:
    """For each new value, the object itself and the commit that it leads to."""
    shas = sorted({update.new for update in updates} - {NO_SHA})
    found = access.repository.storage.read([*shas, *(f"{sha}^{{commit}}" for sha in shas)])
    triples = zip(shas, found, found[len(shas) :], strict=False)
    return {sha: (own, Commit.parse(peeled.sha, peeled.content)) for sha, own, peeled in triples if own and peeled}


def _check(
    access: Access, updates: Sequence[RefUpdate], targets: dict[str, tuple[StoredObject, Commit]]
) -> dict[str, str]:
    if len({update.ref for update in updates}) < len(updates):
        raise GitLabError("A push may name each ref only once.")
    present, declined = access.project.git_refs(), {}
    taken = {HEADS: set(access.project.branches), TAGS: set(access.project.tags)}
    for update in updates:
        if not update.ref.startswith((HEADS, TAGS)):
            declined[update.ref] = "deny updating a hidden ref"
        elif update.old != present.get(update.ref, NO_SHA):
            declined[update.ref] = "failed to update ref"
        elif update.new != NO_SHA and update.new not in targets:
            declined[update.ref] = "missing necessary objects, or not a commit"
        elif update.ref.startswith(HEADS) and update.new != NO_SHA and targets[update.new][0].kind != "commit":
            declined[update.ref] = "a branch must point at a commit"
        elif update.new != update.old:
            _check_rules(access, update, taken)
    return declined


def _check_rules(access: Access, update: RefUpdate, taken: dict[str, set[str]]) -> None:
    is_branch = update.ref.startswith(HEADS)
    if update.old == NO_SHA:
        names = taken[HEADS if is_branch else TAGS]
        refs.check_new_name("Branch" if is_branch else "Tag", update.name, names)
        names.add(update.name)
    if not is_branch:
        if update.old != NO_SHA and not access.can(MAINTAINER):
            raise Forbidden("You are not allowed to change existing tags on this project.")
    elif update.new == NO_SHA:
        refs.check_may_delete(access, update.name)
        if protection.matching(access.project, update.name):
            raise Forbidden("You can only delete protected branches using the web interface.")
    else:
        if update.old != NO_SHA and refs.is_forbidden_rewrite(access, update.name, update.new):
            raise Forbidden(refs.NO_FORCE_PUSH)
        refs.check_may_write(access, update.name)


def _apply_order(access: Access, update: RefUpdate) -> int:
    """An empty project's likeliest default branch goes first. Otherwise a merge request's source goes before its
    target, so that pushing both merges it, and deletions go last."""
    default = update.ref == HEADS + access.project.default_branch
    if not access.project.branches:
        return 0 if default else 1 if update.ref == f"{HEADS}master" else 2
    return 2 if update.new == NO_SHA else int(default)


def _apply(access: Access, update: RefUpdate, targets: dict[str, tuple[StoredObject, Commit]]) -> None:
    is_branch = update.ref.startswith(HEADS)
    if update.new == update.old:
        return
    if update.new == NO_SHA:
        (refs.delete_branch if is_branch else refs.delete_tag)(access, update.name)
    elif is_branch:
        refs.move_branch(access, update.name, targets[update.new][1])
    else:
        stored, commit = targets[update.new]
        message = stored.content.partition(b"\n\n")[2].decode(errors="replace") if stored.kind == "tag" else ""
        refs.move_tag(access, update.name, commit, update.new, message.strip())
