"""`tac-eval setup`."""

from functools import partial

from tac_plugin.plugin.builtin import pytest_tac_sandboxes
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.suites.briefcase.system import briefcase_system


def setup(kind: str, briefcase: bool = False) -> int:
    progress = partial(print, flush=True)
    sandboxes = pytest_tac_sandboxes()[kind](progress)
    with sandboxes.start(SandboxSpec(system=briefcase_system(sandboxes, progress) if briefcase else None)) as sandbox:
        caps = ", ".join(f"{name} {limit or 'not allowed by this host'}" for name, limit in sandbox.caps.items())
    print(f"The sandbox is ready. Caps: {caps}.")
    return 0
