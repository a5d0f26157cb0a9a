"""The contents of pairwise.json. `docs/reference/pairwise.md` describes them."""

from pathlib import Path
from typing import Literal

from pydantic import BaseModel, computed_field

from tac_plugin.schema.models import ModelConfig
from tac_plugin.schema.usage import Usage

FORMAT_VERSION = 1

Preference = Literal["first", "second", "tie"]
Outcome = Literal["first", "second", "tie", "unjudged", "no_match"]


class Shown(BaseModel):
    """A deliverable as the judge saw it. Paths start at the output folder."""

    name: str
    text: str
    pictures: list[str]
    notes: list[str]


class Player(BaseModel):
    side: str
    epoch: int | None
    missing: list[str]
    """The files that the check grades and this player did not deliver."""
    shown: list[Shown] = []


class OrderVerdict(BaseModel):
    """The judge's verdict on a match in one of its two orders."""

    shown_as_a: Literal["first", "second"]
    preferred: Preference
    reason: str


class Match(BaseModel):
    task: str
    check: str
    type: str
    first: Player
    second: Player
    by_default: Literal["first", "second", "no_match"] | None = None
    """Set when a missing deliverable decides the match without a model call."""
    hearings: list[OrderVerdict] = []
    error: str | None = None
    """Why it is unjudged."""
    log: str | None = None
    usage: Usage = Usage()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def outcome(self) -> Outcome:
        if self.by_default:
            return self.by_default
        if len(self.hearings) < 2:
            return "unjudged"
        one, other = (verdict.preferred for verdict in self.hearings)
        return one if one == other else "tie"


class Tally(BaseModel):
    side: str
    wins: int
    ties: int
    losses: int
    unjudged: int


class Standing(Tally):
    rating: float | None


class HeadToHead(Tally):
    against: str


class Agreement(BaseModel):
    judged: int
    """Matches with a verdict in both orders."""
    agreed: int


class Competitor(BaseModel):
    name: str
    folder: Path
    agent: str | None
    model: str | None


class PairwiseComparison(BaseModel):
    format_version: int = FORMAT_VERSION
    official: Literal[False] = False
    complete: bool
    dataset: Path
    judge: ModelConfig
    vision: bool
    sides: list[Competitor]
    standings: dict[str, list[Standing]]
    """Under `Overall`, and under each type of check."""
    head_to_head: list[HeadToHead]
    orders: Agreement
    usage: Usage
    notes: list[str]
    matches: list[Match]
