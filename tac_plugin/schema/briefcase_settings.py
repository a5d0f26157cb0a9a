"""Where the suite's data comes from, and how it is judged."""

from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

REVISION = "4dec557b47d43867a1648c0974db1d8208c8b677"
PINNED_CHECK_COUNTS = {"w1_t1": 11, "w1_t2": 12, "w1_t3": 22, "w1_t4": 10}


class JudgeSettings(BaseModel, frozen=True, extra="forbid"):
    harness: Literal["agent", "openclaw", "none"] = "agent"
    window: int = Field(default=8, ge=0)
    """Checks in one conversation. 0 puts all of a task's in one."""
    retries: int = Field(default=2, ge=0)
    """Further passes over the checks that are still unjudged."""
    max_turns: int = Field(default=100, ge=1)
    timeout: float = Field(default=3600, gt=0)
    """Seconds for one conversation."""
    concurrency: int = Field(default=8, ge=1)
    """Conversations at once in a case. With no harness, calls at once in the whole run."""
    vision: bool = True
    harness_settings: dict[str, Any] = {}


class BriefcaseSettings(BaseModel, frozen=True):
    data: Path | None = None
    """A folder in place of the download."""
    revision: str = REVISION
    judge: JudgeSettings = JudgeSettings()
