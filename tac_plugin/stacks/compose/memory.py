"""How many stacks an engine has the memory for."""

from collections.abc import Collection

from tac_plugin.sandbox.engine import require_engine
from tac_plugin.stacks.compose.blueprint import blueprints
from tac_plugin.suites.official.manifest import manifest

SANDBOX_MB = 1536
"""Allowed for what a sandbox with a browser uses, which is far below its limit."""


def worker_mb(kind: str, official_tasks: Collection[str]) -> int:
    """A worker runs the services of one case at a time, so its largest case counts."""
    memory = {name: blueprint.memory_mb for name, blueprint in blueprints(kind).items()}
    cases = [manifest()[name].services for name in official_tasks] or [tuple(blueprints("embedded"))]
    return SANDBOX_MB + max(sum(memory.get(name, 0) for name in services) for services in cases)


def engine_mb() -> int:
    return int(require_engine()["MemTotal"]) >> 20
