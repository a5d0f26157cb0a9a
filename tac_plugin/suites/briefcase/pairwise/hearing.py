"""One match, put to the judge in both orders."""

from typing import Literal

from tac_plugin.errors import JudgeOutage
from tac_plugin.gateway.client import ContextFull, ModelSession
from tac_plugin.suites.briefcase.pairwise.evidence import ROOMS, Evidence, fitted
from tac_plugin.suites.briefcase.pairwise.prompt import Choice, build_request, read_choice
from tac_plugin.suites.briefcase.pairwise.records import Hearing, Preference
from tac_plugin.suites.briefcase.pairwise.schedule import Pairing

_ORDERS: dict[Literal["first", "second"], dict[str, Preference]] = {
    "first": {"a": "first", "b": "second", "tie": "tie"},
    "second": {"a": "second", "b": "first", "tie": "tie"},
}


def hear(session: ModelSession, pairing: Pairing, first: list[Evidence], second: list[Evidence], retries: int) -> None:
    """Fills in the pairing's match. Raises if an order is left without a verdict."""
    match, refused = pairing.match, None
    for room in ROOMS:
        ones, others = fitted(first, room), fitted(second, room)
        if (ones, others) == refused:
            continue
        # Both orders must see the same, so a smaller room begins the match again.
        match.hearings = []
        match.first.shown, match.second.shown = [file.shown for file in ones], [file.shown for file in others]
        try:
            for shown_as_a, meaning in _ORDERS.items():
                a, b = (ones, others) if shown_as_a == "first" else (others, ones)
                winner, reason = _ask(session, pairing, a, b, retries)
                match.hearings.append(Hearing(shown_as_a=shown_as_a, preferred=meaning[winner], reason=reason))
            return
        except ContextFull:
            refused = ones, others
    raise JudgeOutage(f"the two submissions do not fit the context of {session.model}, even when cut")


def _ask(session: ModelSession, pairing: Pairing, a: list[Evidence], b: list[Evidence], retries: int) -> Choice:
    exhibits_a, exhibits_b = [file.exhibit for file in a], [file.exhibit for file in b]
    for attempt in range(retries + 1):
        reply = session.complete(build_request(pairing.task, pairing.check, exhibits_a, exhibits_b, again=attempt > 0))
        if choice := read_choice(reply):
            return choice
    raise JudgeOutage(
        f"no readable verdict in {retries + 1} attempt(s); "
        f"the last ended with {reply.finish_reason!r} and began {reply.text[:200]!r}"
    )
