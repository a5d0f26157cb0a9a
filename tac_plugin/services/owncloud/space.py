"""The files that one user or one public link reaches, and what it may do with them."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Self

from tac_plugin.services.owncloud.model import Drive
from tac_plugin.services.owncloud.records import CREATE, DELETE, EVERYTHING, READ, UPDATE, Node, Share, User
from tac_plugin.services.owncloud.rules import Fault, Parts, join_path

VERBS = {READ: "read", UPDATE: "change", CREATE: "add to", DELETE: "delete or move"}


@dataclass(frozen=True)
class Item:
    """A node as a space shows it. `received` is the share that put it into the top folder."""

    path: Parts
    node: Node
    permissions: int
    received: Share | None = None

    @property
    def name(self) -> str:
        return self.path[-1] if self.path else self.node.name

    def allows(self, permission: int) -> bool:
        return bool(self.permissions & permission)

    def require(self, permission: int) -> Self:
        if not self.allows(permission):
            raise Fault(403, f'You are not allowed to {VERBS[permission]} "{self.name}".')
        return self


@dataclass(frozen=True)
class Space:
    drive: Drive
    top: Item
    mounts: dict[str, Item] = field(default_factory=dict)

    @classmethod
    def of_user(cls, drive: Drive, user: User) -> Self:
        home = drive.home(user)
        mounts: dict[str, Item] = {}
        for share in drive.live_shares():
            if share.recipient == user.name:
                node = drive.nodes[share.node_id]
                names = (node.name if number == 1 else f"({number}) {node.name}" for number in count(1))
                name = next(name for name in names if name not in mounts and name not in home.children)
                mounts[name] = Item((name,), node, share.permissions, share)
        return cls(drive, Item((), home, EVERYTHING), mounts)

    @classmethod
    def of_link(cls, drive: Drive, share: Share) -> Self:
        return cls(drive, Item((), drive.nodes[share.node_id], share.permissions))

    def find(self, path: Parts) -> Item | None:
        start = self.mounts.get(path[0], self.top) if path else self.top
        node = start.node
        for name in path[len(start.path) :]:
            if name not in node.children:
                return None
            node = node.children[name]
        return start if path == start.path else Item(path, node, start.permissions)

    def get(self, path: Parts) -> Item:
        if item := self.find(path):
            return item
        raise Fault(404, f"There is no file or folder {join_path(path)}.")

    def get_by_id(self, node_id: int) -> Item:
        lineage = self.drive.nodes[node_id].lineage() if node_id in self.drive.nodes else []
        for start in (self.top, *self.mounts.values()):
            if start.node in lineage:
                return self.get(start.path + tuple(node.name for node in lineage[lineage.index(start.node) + 1 :]))
        raise Fault(404, f"There is no file or folder with the id {node_id}.")

    def children(self, folder: Item) -> list[Item]:
        """Folders first, then by name. Empty where the space may not read."""
        if not folder.allows(READ):
            return []
        items = [Item((*folder.path, name), node, folder.permissions) for name, node in folder.node.children.items()]
        if not folder.path:
            items += self.mounts.values()
        return sorted(items, key=lambda item: (not item.node.is_folder, item.name.casefold(), item.name))

    def walk(self, start: Item) -> Iterator[Item]:
        pending = [start]
        for _ in range(self.drive.limits.items):
            item = pending.pop()
            yield item
            pending += reversed(self.children(item))
            if not pending:
                return
        raise Fault(507, "Shares that lie inside each other make this list too long.")

    def make_folder(self, path: Parts) -> Node:
        if self.find(path):
            raise Fault(405, f"{join_path(path)} already exists.")
        return self.drive.make_folder(self._receiving_folder(path), path[-1])

    def write(self, path: Parts, content: bytes, modified: int | None = None) -> Node:
        existing = self.find(path)
        if not existing:
            return self.drive.write(self._receiving_folder(path), path[-1], content, modified)
        node = existing.require(UPDATE).node
        if node.is_folder or not node.parent:
            raise Fault(409, f"{join_path(path)} is a folder.")
        return self.drive.write(node.parent, node.name, content, modified)

    def remove(self, item: Item) -> None:
        if item.received:
            self.drive.remove_share(item.received)
        else:
            self.drive.remove(self._removable(item))

    def transfer(self, source: Item, target: Parts, *, keep: bool, overwrite: bool = False, deep: bool = True) -> None:
        """Move `source` to the path `target`, or with `keep` copy it."""
        source.require(READ)
        if existing := self.find(target):
            if not overwrite:
                raise Fault(412, f"{join_path(target)} already exists.")
            if self._removable(existing) in source.node.lineage():
                raise Fault(403, "An item cannot replace itself or a folder that holds it.")
        folder = self._receiving_folder(target)
        if source.node in folder.lineage():
            raise Fault(409, "A folder cannot be put inside itself.")
        if keep:
            self.drive.copy(source.node, folder, target[-1], deep=deep)
        else:
            self.drive.move(self._removable(source), folder, target[-1])

    def _receiving_folder(self, path: Parts) -> Node:
        folder = self.find(path[:-1])
        if not folder or not folder.node.is_folder:
            raise Fault(409, f"There is no folder {join_path(path[:-1])}.")
        return folder.require(CREATE).node

    def _removable(self, item: Item) -> Node:
        if not item.path or item.received:
            raise Fault(403, "The top folder and received shares cannot be deleted, moved or replaced.")
        return item.require(DELETE).node
