"""Keeping a container's original root read-only, and running in a writable layer over it."""

import codecs
import os
from pathlib import Path

from .privilege import MS_RDONLY, checked, libc
from .wire import Json, Stream

MS_REMOUNT, MS_BIND, MS_MOVE, MS_REC = 32, 4096, 8192, 16384
_unescape = codecs.getdecoder("unicode_escape")  # looked up while the guest may still import


def set_aside(request: Json, stream: Stream) -> Json:
    """`scratch` is a volume, since a layer cannot be kept on the container's own overlay."""
    scratch = Path(request["scratch"])
    kept = [path for path in _outermost_mounts() if path != scratch and path.is_dir()]
    lower, upper, work, root = (scratch / name for name in ("lower", "upper", "work", "root"))
    for folder in lower, upper, work, root:
        folder.mkdir()
    _bind_read_only("/", lower)
    _mount("overlay", root, 0, f"lowerdir={lower},upperdir={upper},workdir={work}")
    (root / scratch.relative_to("/")).rmdir()
    for path in kept:
        _mount(path, root / path.relative_to("/"), MS_BIND | MS_REC)
    (shown := root / request["shown_at"].lstrip("/")).mkdir(exist_ok=True)
    _bind_read_only(lower, shown)
    _mount("", "/", MS_REMOUNT | MS_BIND | MS_RDONLY)
    # Docker's system call filter has no pivot_root. A mount on top of / hides the old root as well.
    os.chdir(root)
    _mount(".", "/", MS_MOVE)
    os.chroot(".")
    os.chdir("/")
    return {}


def _outermost_mounts() -> list[Path]:
    lines = Path("/proc/self/mountinfo").read_bytes().splitlines()
    points = {Path(os.fsdecode(_unescape(line.split()[4])[0].encode("latin-1"))) for line in lines}
    points.discard(Path("/"))
    return sorted(point for point in points if points.isdisjoint(point.parents))


def _bind_read_only(source: Path | str, target: Path) -> None:
    _mount(source, target, MS_BIND)
    _mount("", target, MS_REMOUNT | MS_BIND | MS_RDONLY)


def _mount(source: Path | str, target: Path | str, flags: int, options: str = "") -> None:
    checked(libc.mount(os.fsencode(source), os.fsencode(target), b"overlay", flags, options.encode()))
