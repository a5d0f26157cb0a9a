"""What a judge's harness is given, and what it must do."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from tac_plugin.errors import Refusal
from tac_plugin.gateway.client import ModelSession
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.suites.briefcase.court import Court
from tac_plugin.suites.briefcase.dataset import Check, Task
from tac_plugin.suites.briefcase.exhibits import Exhibit
from tac_plugin.suites.briefcase.judging.docket import Docket
from tac_plugin.util.clock import AgentClock

Model = TypeVar("Model", bound=BaseModel)


@dataclass(frozen=True)
class Hearing:
    """One conversation, about one window of checks. Whoever opened its sandbox and session closes them."""

    task: Task
    checks: Sequence[Check]
    exhibits: Mapping[str, Exhibit]
    """Of the deliverables that these checks grade, by name."""
    sandbox: Sandbox
    """Fresh. Its working folder holds `deliverables/NAME`, and each one's text and pictures in `rendered/NAME/`."""
    session: ModelSession
    """Enforces the turn limit, and is closed when the time is up."""
    clock: AgentClock
    rules: str
    """How to judge. It suits a system prompt."""
    request: str
    """The brief, the checks and the files. Neither text names a tool or says how to give verdicts: add that."""
    docket: Docket
    """Takes the verdicts."""
    folder: Path
    """For the transcript and the pictures that the judge saw. It exists, and the session's log is `calls.jsonl`."""
    notes: list[str]
    """Add what the report should say was withheld from the judge."""


class Harness(ABC):
    """`hear` is called from several threads at once."""

    def __init__(self, court: Court) -> None:
        """Must be quick. Raises `Refusal` for wrong settings; see `read_settings`."""
        self.court = court

    def prepare(self) -> None:  # noqa: B027
        """Before any token is spent, in each worker: install what is missing, or raise `Refusal` with the remedy."""

    def equip(self, spec: SandboxSpec) -> SandboxSpec:
        """What a hearing's sandbox is made from."""
        return spec

    @abstractmethod
    def hear(self, hearing: Hearing) -> None:
        """Let the judge work, and enter its verdicts in `hearing.docket`, from the model's own words alone.

        To say why checks are left unjudged, raise an `Outage`, an `Unanswered` or `OutOfTime`. Verdicts entered by
        then stand, and the rest go to the next pass. `ModelRejected` stops the run, also if only the session met it.
        """


def read_settings(kind: type[Model], court: Court) -> Model:
    """The harness's own settings. `kind` should forbid extra fields."""
    try:
        return kind.model_validate(court.settings.harness_settings)
    except ValidationError as error:
        faults = "; ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}" for fault in error.errors())
        known = ", ".join(kind.model_fields) or "no settings"
        raise Refusal(f"Wrong settings for the judge `{court.settings.harness}`: {faults}. It takes {known}.") from None
