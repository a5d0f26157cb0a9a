"""How many stacks an engine has the memory for."""

from collections.abc import Collection

from tac_plugin.sandbox.engine import require_engine
from tac_plugin.stacks.compose.compose_file import compose_files

SANDBOX_MB = 1536
"""Allowed for what a sandbox with a browser uses, which is far below its limit."""


def worker_mb(kind: str, needs: Collection[Collection[str] | None]) -> int:
    """A worker runs the services of one case at a time, so its largest case counts.

    `needs` holds each case's services, or None where they are unknown.
    """
    memory = {name: file.memory_mb for name, file in compose_files(kind).items()}
    cases = [compose_files("embedded") if services is None else services for services in needs or [None]]
    return SANDBOX_MB + max(sum(memory.get(name, 0) for name in services) for services in cases)


def engine_mb() -> int:
    return int(require_engine()["MemTotal"]) >> 20
