"""What a provider of sandboxes offers."""

from collections.abc import Callable
from typing import Protocol

from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import SandboxSpec


class SandboxProvider(Protocol):
    def prepare(self) -> None:
        """Check that isolation works and build what is missing, or raise `Refusal` with the remedy."""

    def start(self, spec: SandboxSpec) -> Sandbox: ...

    def derive(self, spec: SandboxSpec, recipe: str, build: Callable[[Sandbox], None]) -> str:
        """Name the system that `build` leaves behind in a sandbox made from `spec`. It is cached under `recipe`."""
