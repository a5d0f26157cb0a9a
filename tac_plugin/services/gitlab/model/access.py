"""A project as one user, or an anonymous visitor, may see and change it."""

from dataclasses import dataclass, replace
from datetime import datetime

from tac_plugin.services.gitlab.model.objects import Signature
from tac_plugin.services.gitlab.model.records import (
    GUEST,
    NO_ONE,
    OWNER,
    REPORTER,
    ROLES,
    Issue,
    Item,
    MergeRequest,
    Note,
    Project,
    User,
)
from tac_plugin.services.gitlab.model.repository import Repository
from tac_plugin.services.gitlab.model.rules import Forbidden, NotFound, NotSignedIn, or_not_found
from tac_plugin.services.gitlab.model.store import Store


@dataclass(frozen=True)
class Access:
    store: Store
    project: Project
    visitor: User | None
    backdated: datetime | None = None
    """If set, changes are recorded with this time instead of the current one."""

    @property
    def actor(self) -> User:
        return signed_in(self.visitor)

    @property
    def full_path(self) -> str:
        return self.store.full_path(self.project)

    @property
    def membership(self) -> int:
        """The visitor's role as a member, whether an admin or not."""
        member = self.project.members.get(self.visitor.id) if self.visitor else None
        expired = member and member.expires_at and member.expires_at <= self.store.today()
        return member.level if member and not expired else NO_ONE

    @property
    def level(self) -> int:
        return OWNER if self.visitor and self.visitor.admin else self.membership

    @property
    def open_to_visitor(self) -> bool:
        return self.project.visibility == "public" or (self.project.visibility == "internal" and bool(self.visitor))

    @property
    def sees_project(self) -> bool:
        return self.open_to_visitor or self.level >= GUEST

    @property
    def sees_code(self) -> bool:
        return self.open_to_visitor or self.level >= REPORTER

    @property
    def repository(self) -> Repository:
        self.require_code()
        return self.store.repository(self.project)

    def of(self, user: User) -> "Access":
        return replace(self, visitor=user)

    def now(self) -> datetime:
        return self.backdated or self.store.now()

    def signature(self) -> Signature:
        return Signature(self.actor.name, self.actor.email, self.now())

    def can(self, level: int) -> bool:
        """Whether the visitor may make a change that takes this role."""
        return bool(self.visitor) and self.level >= level and not self.project.archived

    def require(self, level: int, even_if_archived: bool = False) -> None:
        """Before a change. `NO_ONE` admits whoever is signed in."""
        signed_in(self.visitor)
        if self.level < level:
            raise Forbidden(f"This takes at least the {ROLES[level]} role in the project")
        if self.project.archived and not even_if_archived:
            raise Forbidden("The project is archived, and so is read-only")

    def require_code(self) -> None:
        if not self.sees_code:
            raise Forbidden("Guests of a private project cannot read its code")

    def require_feature(self, feature: str) -> None:
        """`feature` is issues, merge_requests or wiki."""
        if not self.project.switches[f"{feature}_enabled"]:
            raise Forbidden(f"The project has its {feature.replace('_', ' ')} turned off")

    def record_activity(self) -> None:
        self.project.last_activity_at = max(self.project.last_activity_at, self.now())

    def wrote(self, record: Item | Note) -> bool:
        return self.visitor is not None and self.visitor.id == record.author_id

    def takes_part_in(self, item: Item) -> bool:
        return self.visitor is not None and self.visitor.id in (item.author_id, *item.assignee_ids)

    def sees(self, item: Item) -> bool:
        if not self.project.switches[f"{item.collection}_enabled"]:
            return False
        if isinstance(item, Issue):
            return not item.confidential or self.level >= REPORTER or self.takes_part_in(item)
        return self.sees_code

    def issues(self) -> list[Issue]:
        return [issue for issue in self.project.issues.values() if self.sees(issue)]

    def merge_requests(self) -> list[MergeRequest]:
        return [request for request in self.project.merge_requests.values() if self.sees(request)]

    def issue(self, iid: int) -> Issue:
        self.require_feature("issues")
        if (issue := self.project.issues.get(iid)) and self.sees(issue):
            return issue
        raise NotFound

    def merge_request(self, iid: int) -> MergeRequest:
        self.require_feature("merge_requests")
        self.require_code()
        return or_not_found(self.project.merge_requests.get(iid))


def open_project(store: Store, key: int | str, visitor: User | None) -> Access:
    """By id or full path. A project that the visitor may not see is reported as missing."""
    project = store.find_project(key)
    if project and (access := Access(store, project, visitor)).sees_project:
        return access
    raise NotFound("Project")


def visible_projects(store: Store, visitor: User | None) -> list[Access]:
    """Oldest first."""
    every = (Access(store, project, visitor) for project in store.state.projects.values())
    return [access for access in every if access.sees_project]


def signed_in(visitor: User | None) -> User:
    if visitor is None:
        raise NotSignedIn
    return visitor


def require_admin(visitor: User | None) -> None:
    if not signed_in(visitor).admin:
        raise Forbidden("This takes an administrator")
