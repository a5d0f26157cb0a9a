"""What a sandbox is made from, and what a provider of sandboxes offers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from tac_plugin.schema.sandbox_limits import Limits, Network

if TYPE_CHECKING:
    from tac_plugin.sandbox.handle import Sandbox

WORKSPACE = "/workspace"
BRIEF_PATH = "/instruction/task.md"
PRISTINE = "/.system"


@dataclass(frozen=True)
class SandboxSpec:
    system: str | None = None
    """A name that the provider's `derive` returned, an image for a provider that runs those, or None for our own."""
    workdir: str = WORKSPACE
    env: Mapping[str, str] = field(default_factory=dict)
    read_only: Mapping[str, Path] = field(default_factory=dict)
    """Inputs: a path inside, and the folder that holds them."""
    pristine: bool = False
    """Also show the system as it started, read-only, at `PRISTINE`, for programs that the agent must not sway."""
    network: Network = "none"
    limits: Limits = field(default_factory=Limits)


class SandboxProvider(Protocol):
    def prepare(self) -> None:
        """Check that isolation works and build what is missing, or raise `Refusal` with the remedy."""

    def start(self, spec: SandboxSpec) -> "Sandbox": ...

    def derive(self, spec: SandboxSpec, recipe: str, build: Callable[["Sandbox"], None]) -> str:
        """Name the system that `build` leaves behind in a sandbox made from `spec`. It is cached under `recipe`."""
