"""Removing containers, networks and volumes by label."""

import time
from collections import Counter

from tac_plugin.errors import EngineOutage
from tac_plugin.sandbox.engine import OWNER_LABEL, docker

PATIENCE_SECONDS = 30

# Containers come first, since they hold on to the others.
_LISTING = {"container": ("--all",), "network": (), "volume": ()}
_REMOVING = {"container": ("--force", "--volumes"), "network": (), "volume": ()}


def owners() -> set[str]:
    """The values of `OWNER_LABEL` that the engine has."""
    options = (f"--filter=label={OWNER_LABEL}", '--format={{.Label "' + OWNER_LABEL + '"}}')
    return {line for kind, more in _LISTING.items() for line in docker(kind, "ls", *more, *options).splitlines()}


def remove_labelled(label: str) -> Counter[str]:
    """`label` is KEY=VALUE. Returns how many of each kind there were."""
    return Counter({kind: _remove(kind, label) for kind in _LISTING})


def _remove(kind: str, label: str) -> int:
    def listed() -> list[str]:
        return docker(kind, "ls", "--quiet", *_LISTING[kind], f"--filter=label={label}").split()

    found = left = listed()
    deadline = time.monotonic() + PATIENCE_SECONDS
    while left:
        try:
            docker(kind, "rm", *_REMOVING[kind], "--", *left)
        except EngineOutage:
            # The engine refuses while it removes the same container by itself, as it does after `docker run --rm`.
            if time.monotonic() > deadline:
                raise
        if left := listed():
            time.sleep(0.2)
    return len(found)
