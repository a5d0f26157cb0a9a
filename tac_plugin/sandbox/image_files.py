"""Copying a folder out of an image that is never run, and whose contents are not trusted."""

import shutil
import subprocess
import tarfile
import tempfile
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO

from tac_plugin.errors import EngineOutage, Refusal
from tac_plugin.sandbox.engine import OWNER_LABEL, docker, owner

COPY_SECONDS = 1800


@dataclass
class Copied:
    files: set[Path] = field(default_factory=set)
    left_out: list[str] = field(default_factory=list)
    """Links, devices and pipes."""


def copy_folder(image: str, path: str, destination: Path) -> Copied:
    """`destination` is an empty folder."""
    # Creating it fills the image's volumes, which takes time. The command is never run, but one must be named.
    options = ("--network=none", f"--label={OWNER_LABEL}={owner()}", "--entrypoint=/never-run")
    container = docker("create", *options, "--", image, timeout=COPY_SECONDS).strip()
    try:
        with tempfile.TemporaryFile(dir=destination.parent) as archive:
            command = ["docker", "cp", f"{container}:{path}", "-"]
            copying = subprocess.run(command, stdout=archive, stderr=subprocess.PIPE, text=True, timeout=COPY_SECONDS)
            if copying.returncode:
                raise Refusal(f"{path} could not be copied out of the image: {copying.stderr.strip()}")
            archive.seek(0)
            return unpack(archive, PurePosixPath(path).name, destination)
    except subprocess.TimeoutExpired:
        raise EngineOutage(f"`docker cp` did not end within {COPY_SECONDS} s") from None
    finally:
        docker("rm", "--volumes", container, timeout=COPY_SECONDS)


def unpack(archive: IO[bytes], top: str, destination: Path) -> Copied:
    """Only folders and plain files are made, without their modes, so no path can lead through a link."""

    def place(name: str) -> Path:
        parts = PurePosixPath(name).parts
        if parts[:1] != (top,) or ".." in parts:
            raise Refusal(f"The image's archive names a path outside its folder: {name!r}. Nothing was kept.")
        return destination.joinpath(*parts[1:])

    copied = Copied()
    try:
        with tarfile.open(fileobj=archive, mode="r:") as tar:
            for member in tar:
                target = place(member.name)
                if member.isdir():
                    target.mkdir(parents=True, exist_ok=True)
                # A hard link to a file of the folder is a second name for it, and becomes a copy.
                elif member.isfile() or (member.islnk() and place(member.linkname) in copied.files):
                    target.parent.mkdir(parents=True, exist_ok=True)
                    content = tar.extractfile(member) if member.isfile() else place(member.linkname).open("rb")
                    assert content
                    with content, target.open("xb") as file:
                        shutil.copyfileobj(content, file)
                    copied.files.add(target)
                else:
                    copied.left_out.append(member.name)
    except tarfile.TarError as error:
        raise Refusal(f"The image's archive is damaged: {error}") from None
    return copied
