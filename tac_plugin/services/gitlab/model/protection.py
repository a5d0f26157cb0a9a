"""Protected branches. Where several rules match a branch, the most permissive one counts."""

from fnmatch import fnmatchcase

from tac_plugin.services.gitlab.model import rules
from tac_plugin.services.gitlab.model.access import Access
from tac_plugin.services.gitlab.model.records import BRANCH_LEVELS, DEVELOPER, MAINTAINER, NO_ONE, Project, Protection
from tac_plugin.services.gitlab.model.rules import BadParameter, Conflict, or_not_found


def covers(pattern: str, branch: str) -> bool:
    """`*` is the only wildcard."""
    return fnmatchcase(branch, pattern.replace("[", "[[]").replace("?", "[?]"))


def matching(project: Project, branch: str) -> list[Protection]:
    return [rule for rule in project.protections.values() if covers(rule.name, branch)]


def can_push(access: Access, branch: str) -> bool:
    return _allows(access, [rule.push_level for rule in matching(access.project, branch)])


def can_merge(access: Access, branch: str) -> bool:
    """Whoever may push to a branch may merge into it, too."""
    levels = [rule.merge_level for rule in matching(access.project, branch)]
    return _allows(access, levels) or can_push(access, branch)


def find(access: Access, name: str) -> Protection:
    access.require_code()
    return or_not_found(access.project.protections.get(name))


def protect(
    access: Access, name: str, push_level: int = MAINTAINER, merge_level: int = MAINTAINER, force_push: bool = False
) -> Protection:
    _check(access, push_level, merge_level)
    rules.check_capacity("protected branches in a project", len(access.project.protections), rules.MAX_LIST)
    name = rules.checked_title("name", name)
    if name in access.project.protections:
        raise Conflict(f"Protected branch '{name}' already exists")
    rule = Protection(access.store.next_id("protection"), name, push_level, merge_level, force_push)
    access.project.protections[name] = rule
    return rule


def update(access: Access, rule: Protection, push_level: int, merge_level: int, force_push: bool) -> None:
    _check(access, push_level, merge_level)
    rule.push_level, rule.merge_level, rule.allow_force_push = push_level, merge_level, force_push


def unprotect(access: Access, name: str) -> None:
    access.require(MAINTAINER)
    del access.project.protections[find(access, name).name]


def _allows(access: Access, levels: list[int]) -> bool:
    return any(level != NO_ONE and access.can(level) for level in levels or [DEVELOPER])


def _check(access: Access, push_level: int, merge_level: int) -> None:
    access.require(MAINTAINER)
    for name, level in (("push", push_level), ("merge", merge_level)):
        if level not in BRANCH_LEVELS:
            raise BadParameter(f"{name}_access_level does not have a valid value")
