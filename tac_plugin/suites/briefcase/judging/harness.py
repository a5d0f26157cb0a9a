"""What a judge's harness is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from tac_plugin.agents.validation import Model, read_harness_settings
from tac_plugin.gateway.client import ModelSession
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.suites.briefcase.dataset import Check, Task
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.judging.verdicts import VerdictCollector
from tac_plugin.suites.briefcase.rendering import RenderedFile
from tac_plugin.util.clock import AgentClock


@dataclass(frozen=True)
class JudgeConversation:
    """One conversation, about one window of checks. Whoever opened its sandbox and session closes them."""

    task: Task
    checks: Sequence[Check]
    rendered_files: Mapping[str, RenderedFile]
    """The deliverables that these checks grade, by name."""
    sandbox: Sandbox
    """Fresh. Its working folder holds `deliverables/NAME`, and each one's text and pictures in `rendered/NAME/`."""
    session: ModelSession
    """Enforces the turn limit, and is closed when the time is up."""
    clock: AgentClock
    rules: str
    """How to judge. It suits a system prompt."""
    request: str
    """The brief, the checks and the files. Neither text names a tool or says how to give verdicts: add that."""
    collector: VerdictCollector
    """The harness adds the verdicts to this."""
    folder: Path
    """For the transcript and the pictures that the judge saw. It exists, and the session's log is `calls.jsonl`."""
    notes: list[str]
    """Add what the report should say was withheld from the judge."""


class Harness(ABC):
    """`run` is called from several threads at once."""

    def __init__(self, context: JudgeContext) -> None:
        """Must be quick. Raises `Refusal` for wrong settings; see `read_settings`."""
        self.context = context

    def prepare(self) -> None:  # noqa: B027
        """Before any token is spent, in each worker: install what is missing, or raise `Refusal` with the remedy."""

    def sandbox_spec(self, spec: SandboxSpec) -> SandboxSpec:
        """Override this to add software to a conversation's sandbox."""
        return spec

    @abstractmethod
    def run(self, conversation: JudgeConversation) -> None:
        """Let the judge work, and add its verdicts to `conversation.collector`, from the model's own words alone.

        To say why checks are left unjudged, raise an `Outage`, an `Unanswered` or `OutOfTime`. Verdicts added by
        then count, and the rest go to the next pass. `ModelRejected` stops the run, even if the harness caught it.
        """


def read_settings(kind: type[Model], context: JudgeContext) -> Model:
    """The harness's own settings. `kind` should forbid extra fields."""
    heading = f"Wrong settings for the judge `{context.settings.harness}`"
    return read_harness_settings(kind, context.settings.harness_settings, "It", heading)
