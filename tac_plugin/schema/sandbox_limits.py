"""What a sandbox may use and reach."""

from dataclasses import dataclass
from typing import Literal

Network = Literal["none", "packages", "open"]


@dataclass(frozen=True)
class Limits:
    memory_mb: int = 8192
    """Includes the files that the sandbox writes, where those are held in memory."""
    disk_mb: int = 4096
    processes: int = 1024
    cpus: float = 2
    """Held by the Docker sandbox only."""
