"""What a copy of the workspace's regular files loses: folders, links, modes and times."""

import json
import os
import stat
from collections import deque
from pathlib import Path


def survey(root: str, limit: int, output: str) -> None:
    """Shallow entries first. A folder that would pass the limit is not listed at all, and is marked so."""
    entries, waiting = {}, deque([Path(root)])
    while waiting:
        path = waiting.popleft()
        status = path.lstat()
        described: dict[str, object] = {"mode": status.st_mode, "modified": status.st_mtime}
        entries[str(path)] = described
        if stat.S_ISLNK(status.st_mode):
            described["target"] = os.readlink(path)  # noqa: PTH115, since a Path would tidy it
        elif stat.S_ISDIR(status.st_mode):
            children = list(path.iterdir())
            described["listed"] = fits = len(entries) + len(waiting) + len(children) <= limit
            waiting += children if fits else []
    Path(output).write_text(json.dumps(entries))
