"""What a stack offers, and what a case holds of one service."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from tac_plugin.schema.records import Case
from tac_plugin.schema.settings import Settings
from tac_plugin.services.base import ServiceClient
from tac_plugin.util.endpoint import Endpoint


class Service(ABC):
    """One service, held by one case."""

    name: str
    client: ServiceClient
    unsupported: Sequence[str] = ()
    """The requests so far that a real server would have answered."""
    images: Mapping[str, str] = {}
    """The digest of each image that it runs."""
    notes: Sequence[str] = ()
    """What the case's result should say about it, such as a repair."""
    has_snapshot = False
    """Whether `save` keeps its whole state."""

    @property
    def ports(self) -> Mapping[int, Endpoint]:
        """What answers at each port of the company's host name."""
        return {self.client.port: self.client.endpoint}

    def check_crashes(self) -> None:  # noqa: B027
        """Raise `ServiceOutage` for a fault that is already known. Called after every tool call, so it asks nobody."""

    def check(self) -> None:
        """Raise `ServiceOutage` unless the service is well, and has been for the whole case."""
        self.check_crashes()
        self.client.probe()

    def contents(self) -> dict[str, str]:
        """As `EmbeddedService.contents`, or nothing where that cannot be known."""
        return {}

    def save(self, case_folder: Path, blob_folder: Path) -> None:  # noqa: B027
        """Keep its state as evidence, where that is possible."""

    @abstractmethod
    def close(self) -> None:
        """The case is over."""


class Stack(ABC):
    """One is made in each process that runs cases. Making it costs nothing."""

    def __init__(self, settings: Settings, private_folder: Path, progress: Callable[[str], None]) -> None:
        self.settings = settings
        self.private_folder = private_folder
        """Shared by the run's workers, and removed with the run."""
        self.progress = progress

    def prepare(self, plan: Sequence[Case]) -> None:  # noqa: B027
        """Before any case: raise `Refusal` or an `Outage` for a plan that cannot run here."""

    def position(self, case: Case) -> tuple[str, ...]:
        """Cases run in the order of these keys."""
        return ()

    def lack(self, case: Case) -> str | None:
        """Why the case is skipped here, if it is."""
        return None

    @abstractmethod
    def open(self, case: Case, name: str, case_folder: Path) -> Service:
        """One of `case.services`, proven to hold what the case's suite starts from. It sets its own deadlines."""

    def close(self) -> None:  # noqa: B027
        """The process has run its last case, or is being interrupted."""
