"""Keeping the pictures that an agent saw. They are stored as they came, and never opened."""

import hashlib
from pathlib import Path

from tac_plugin.util.files import write_atomically

_SUFFIXES = {"image/jpeg": "jpg", "image/png": "png", "image/gif": "gif", "image/webp": "webp"}


def save_picture(folder: Path, content: bytes, media_type: str) -> dict[str, str]:
    """Returns its `source` in ATIF, which knows four formats only. Raises ValueError for another."""
    if media_type not in _SUFFIXES:
        raise ValueError(f"a trajectory cannot hold {media_type}")
    path = f"images/{hashlib.sha256(content).hexdigest()[:16]}.{_SUFFIXES[media_type]}"
    write_atomically(folder / path, content)
    return {"media_type": media_type, "path": path}
