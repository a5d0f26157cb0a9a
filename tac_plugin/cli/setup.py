"""`tac-eval setup`."""

from functools import partial

from tac_plugin.plugin.builtin import pytest_tac_sandboxes
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.suites.registry import BUILT_IN


def setup(kind: str, suite: str | None = None) -> int:
    progress = partial(print, flush=True)
    sandboxes = pytest_tac_sandboxes()[kind](progress)
    system = BUILT_IN[suite].build_system(sandboxes, progress) if suite else None
    with sandboxes.start(SandboxSpec(system=system)) as sandbox:
        caps = ", ".join(f"{name} {limit or 'not allowed by this host'}" for name, limit in sandbox.caps.items())
    print(f"The sandbox is ready. Caps: {caps}.")
    return 0
