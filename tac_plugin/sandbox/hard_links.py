"""Saving disk space where a derived system is a whole copy of its parent, by linking the unchanged files."""

import filecmp
import os
import stat
from contextlib import suppress
from operator import attrgetter
from pathlib import Path

_metadata = attrgetter("st_mode", "st_uid", "st_size", "st_mtime_ns")


def share_unchanged(copy: Path, original: Path) -> None:
    """Hard links are safe here, since no built system is written to again."""
    for folder, _, names in os.walk(copy):
        before = Path(folder).stat()
        for path in (Path(folder, name) for name in names):
            with suppress(OSError):  # a new file, or one that cannot be linked, stays as it is
                _link_if_same(path, original / path.relative_to(copy))
        os.utime(folder, ns=(before.st_atime_ns, before.st_mtime_ns))  # the font cache goes by these


def _link_if_same(path: Path, original: Path) -> None:
    found = path.lstat()
    looks_same = stat.S_ISREG(found.st_mode) and _metadata(found) == _metadata(original.lstat())
    if looks_same and filecmp.cmp(path, original, shallow=False):
        link = path.with_name(".tac-link")
        link.hardlink_to(original)
        link.replace(path)
