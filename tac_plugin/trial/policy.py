"""The one table that says whether an exception is the agent's doing, and so scored, or an outage."""

from typing import Literal

from tac_plugin.errors import BadDeliverable
from tac_plugin.gateway.client import ContentRefused, ContextFull, OutOfDollars, OutOfTokens, OutOfTurns
from tac_plugin.util.clock import OutOfTime

Phase = Literal["setup", "agent", "grading"]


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


def scored_as(error: BaseException, phase: Phase) -> str | None:
    """The stop reason, or "miss", if `error` is the agent's doing. None if it makes the case an error."""
    return next((label for kind, label in SCORED[phase].items() if isinstance(error, kind)), None)
