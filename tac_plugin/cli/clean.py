"""`tac-eval clean`: removing what killed runs left on this machine and in the Docker engine."""

import re
import shutil
import socket
import sys

from tac_plugin.errors import EngineOutage
from tac_plugin.sandbox.engine import OWNER_LABEL, require_engine
from tac_plugin.sandbox.leftovers import remove_leftovers
from tac_plugin.stacks.compose.removal import owners, remove_labelled
from tac_plugin.util.private_folder import has_ended, remove_abandoned


def clean() -> int:
    remove_leftovers()
    for folder in (folders := remove_abandoned()):
        print(f"Removed {folder}")
    status, abandoned = 0, _dead_owners()
    for owner in abandoned:
        try:
            removed = remove_labelled(f"{OWNER_LABEL}={owner}")
        except EngineOutage as outage:
            print(f"tac-eval: not all that {owner} left could be removed: {outage}", file=sys.stderr)
            status = 1
        else:
            counts = ", ".join(f"{count} {kind}{'s' * (count != 1)}" for kind, count in removed.items())
            print(f"Removed what {owner} left: {counts}")
    if not (folders or abandoned):
        print("Nothing to remove.")
    return status


def _dead_owners() -> list[str]:
    if not shutil.which("docker"):
        return []
    require_engine()
    return sorted(filter(_is_dead, owners()))


def _is_dead(owner: str) -> bool:
    """Nothing can be known about a process of another host."""
    match = re.fullmatch(rf"{re.escape(socket.gethostname())}/([1-9][0-9]{{0,8}})", owner)
    return bool(match and has_ended(int(match[1])))
