"""The inputs and the result of judging a task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tac_plugin.gateway.client import ModelSession
from tac_plugin.judge.criterion import Verdict
from tac_plugin.sandbox.provider import SandboxProvider
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.schema.briefcase_settings import JudgeSettings
from tac_plugin.suites.briefcase.dataset import Dataset
from tac_plugin.util.endpoint import Endpoint


@dataclass(frozen=True)
class JudgeContext:
    dataset: Dataset
    settings: JudgeSettings
    sandboxes: SandboxProvider
    spec: SandboxSpec
    """For the judge's sandboxes: the briefcase system, with no network and no sources."""
    open_session: Callable[[Path, int | None], ModelSession]
    """Opens a session of the judge's model, given its log's path and its turn limit. The caller closes it."""
    gateway: Endpoint
    private_folder: Path
    """Shared by the run's workers."""
    progress: Callable[[str], None]


@dataclass(frozen=True)
class TaskVerdicts:
    verdicts: Mapping[str, Verdict]
    """One for every check that was asked about, by id."""
    notes: list[str] = field(default_factory=list)
    """For the report: what was cut or could not be shown."""
