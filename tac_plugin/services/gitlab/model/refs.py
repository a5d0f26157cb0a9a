"""Branches and tags: who may move them, and what follows when they move."""

import re
from collections.abc import Collection

from tac_plugin.services.gitlab.model import following, protection, rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.objects import Commit, tag_content
from tac_plugin.services.gitlab.model.records import DEVELOPER, MAINTAINER, Protection, Tag, Tip
from tac_plugin.services.gitlab.model.rules import Forbidden, GitLabError, or_not_found

NO_FORCE_PUSH = "You are not allowed to force push code to a protected branch on this project."

_BAD_NAME = re.compile(
    r"[\x00-\x20\x7f~^:?*\[\\\ufffd]|\.\.|@\{|//|(^|/)\.|\.lock(/|$)|^[-/]|[./]$|^(@|HEAD|[0-9a-f]{40})?$"
    r"|^refs/(heads|tags|remotes)/"
)


def is_valid_name(name: str) -> bool:
    return len(name) <= rules.MAX_TITLE and not _BAD_NAME.search(name)


def check_new_name(kind: str, name: str, taken: Collection[str]) -> None:
    """`kind` is Branch or Tag."""
    if not is_valid_name(name):
        raise GitLabError(f"{kind} name is invalid")
    if name in taken:
        raise GitLabError("Branch already exists" if kind == "Branch" else f"Tag {name} already exists")
    rules.check_capacity("branches, and as many tags, in a project", len(taken), rules.MAX_REFS)
    for other in taken:
        if other.startswith(f"{name}/") or name.startswith(f"{other}/"):
            raise GitLabError(f"{kind} '{name}' cannot exist beside '{other}'")


def branch(access: Access, name: str) -> Tip:
    access.require_code()
    return or_not_found(access.project.branches.get(name), "Branch")


def tag(access: Access, name: str) -> Tag:
    access.require_code()
    return or_not_found(access.project.tags.get(name), "Tag")


def merged_branches(access: Access) -> set[str]:
    """The branches whose tip is an ancestor of the default branch, and not its tip."""
    branches = access.project.branches
    if not (default := branches.get(access.project.default_branch)):
        return set()
    ahead = {commit.sha for commit in access.repository.history([tip.sha for tip in branches.values()], [default.sha])}
    return {name for name, tip in branches.items() if tip.sha not in ahead and tip.sha != default.sha}


def check_may_write(access: Access, name: str) -> None:
    """Before a branch is made or moved, other than by a merge."""
    access.require(DEVELOPER)
    if name not in access.project.branches:
        check_new_name("Branch", name, access.project.branches)
    if not access.project.branches and not access.can(MAINTAINER):
        raise Forbidden("The project has no default branch yet. Ask a maintainer to create it.")
    if not protection.can_push(access, name):
        raise Forbidden("You are not allowed to push code to protected branches on this project.")


def is_forbidden_rewrite(access: Access, name: str, sha: str) -> bool:
    """Whether moving a branch there would drop commits that its protection keeps."""
    applying = protection.matching(access.project, name)
    guarded = bool(applying) and not any(rule.allow_force_push for rule in applying)
    return guarded and not access.repository.is_ancestor(access.project.branches[name].sha, sha)


def check_may_delete(access: Access, name: str) -> None:
    access.require(DEVELOPER)
    if name == access.project.default_branch:
        raise GitLabError("The default branch of a project cannot be deleted.")
    if protection.matching(access.project, name) and not access.can(MAINTAINER):
        raise Forbidden("You are not allowed to delete protected branches from this project.")


def move_branch(access: Access, name: str, commit: Commit) -> None:
    """Checks no permissions. A project's first branch becomes its default one, and is protected."""
    project = access.project
    if not project.branches:
        project.default_branch = name
        if not protection.matching(project, name):
            project.protections[name] = Protection(access.store.next_id("protection"), name)
    before = project.branches.get(name)
    project.branches[name] = commit.tip()
    access.record_activity()
    following.branch_moved(access, name, before.sha if before else None, commit.sha)


def create_branch(access: Access, name: str, ref: str) -> None:
    access.require(DEVELOPER)
    check_new_name("Branch", name, access.project.branches)
    check_may_write(access, name)
    if not (commit := access.repository.find(ref)):
        raise GitLabError(f"Invalid reference name: {ref}")
    move_branch(access, name, commit)


def delete_branch(access: Access, name: str) -> None:
    branch(access, name)
    check_may_delete(access, name)
    del access.project.branches[name]
    access.record_activity()
    following.branch_deleted(access, name)


def delete_merged_branches(access: Access) -> None:
    """Spares protected branches, and those of open merge requests."""
    access.require(DEVELOPER)
    requests = following.open_requests(access)
    in_use = {name for request in requests for name in (request.source_branch, request.target_branch)}
    for name in merged_branches(access) - in_use:
        if not protection.matching(access.project, name):
            delete_branch(access, name)


def create_tag(access: Access, name: str, ref: str, message: str = "") -> Tag:
    """A message makes it an annotated tag."""
    access.require(DEVELOPER)
    check_new_name("Tag", name, access.project.tags)
    if not (commit := access.repository.find(ref)):
        raise GitLabError(f"Target {ref} is invalid")
    target = commit.sha
    if message := rules.checked_text("message", message).strip():
        target = access.repository.storage.write("tag", tag_content(commit.sha, name, access.signature(), message))
    return move_tag(access, name, commit, target, message)


def move_tag(access: Access, name: str, commit: Commit, target: str, message: str) -> Tag:
    """The caller must have checked the permissions."""
    made = access.project.tags[name] = Tag(commit.sha, commit.tree, commit.title, target, message)
    access.record_activity()
    return made


def delete_tag(access: Access, name: str) -> None:
    """Its release goes with it."""
    access.require(DEVELOPER)
    tag(access, name)
    del access.project.tags[name]
    access.project.releases.pop(name, None)
