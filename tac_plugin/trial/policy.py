"""The one table that says whether an exception is the agent's doing, and so scored, or an outage."""

from typing import Literal, NamedTuple

from tac_plugin.errors import BadDeliverable, Outage
from tac_plugin.gateway.client import ContentRefused, ContextFull, OutOfDollars, OutOfTokens, OutOfTurns
from tac_plugin.util.clock import OutOfTime

Phase = Literal["setup", "agent", "grading"]


class Ruling(NamedTuple):
    status: Literal["scored", "error"]
    label: str
    """The stop reason, or the kind of error."""


# Whatever is not listed is an error, so that no new fault can pass for a weak agent.
SCORED: dict[Phase, dict[type[BaseException], str]] = {
    "setup": {},
    "agent": {
        OutOfTurns: "max_turns",
        OutOfTokens: "token_limit",
        OutOfDollars: "cost_limit",
        OutOfTime: "time_limit",
        ContextFull: "context_full",
        ContentRefused: "content_refused",
    },
    "grading": {AssertionError: "miss", BadDeliverable: "miss"},
}


def rule_on(error: BaseException, phase: Phase) -> Ruling:
    for kind, label in SCORED[phase].items():
        if isinstance(error, kind):
            return Ruling("scored", label)
    return Ruling("error", error.kind if isinstance(error, Outage) else "harness")
