"""One match, put to the judge in both orders."""

from typing import Literal

from tac_plugin.errors import JudgeOutage
from tac_plugin.gateway.client import ContextFull, ModelSession
from tac_plugin.suites.briefcase.pairwise.prompt import PairwiseChoice, build_request, read_choice
from tac_plugin.suites.briefcase.pairwise.records import OrderVerdict, Preference
from tac_plugin.suites.briefcase.pairwise.schedule import Pairing
from tac_plugin.suites.briefcase.pairwise.shown_files import SIZE_LIMITS, ShownFile, fitted

_ORDERS: dict[Literal["first", "second"], dict[str, Preference]] = {
    "first": {"a": "first", "b": "second", "tie": "tie"},
    "second": {"a": "second", "b": "first", "tie": "tie"},
}


def judge_match(
    session: ModelSession, pairing: Pairing, first: list[ShownFile], second: list[ShownFile], retries: int
) -> None:
    """Fills in the pairing's match. Raises if an order is left without a verdict."""
    match, refused = pairing.match, None
    for limit in SIZE_LIMITS:
        ones, others = fitted(first, limit), fitted(second, limit)
        if (ones, others) == refused:
            continue
        # Both orders must see the same content, so a smaller limit restarts the match.
        match.hearings = []
        match.first.shown, match.second.shown = [file.shown for file in ones], [file.shown for file in others]
        try:
            for shown_as_a, meaning in _ORDERS.items():
                a, b = (ones, others) if shown_as_a == "first" else (others, ones)
                winner, reason = _ask(session, pairing, a, b, retries)
                match.hearings.append(OrderVerdict(shown_as_a=shown_as_a, preferred=meaning[winner], reason=reason))
            return
        except ContextFull:
            refused = ones, others
    raise JudgeOutage(f"the two submissions do not fit the context of {session.model}, even when cut")


def _ask(
    session: ModelSession, pairing: Pairing, a: list[ShownFile], b: list[ShownFile], retries: int
) -> PairwiseChoice:
    files_a, files_b = [file.rendered for file in a], [file.rendered for file in b]
    for attempt in range(retries + 1):
        reply = session.complete(build_request(pairing.task, pairing.check, files_a, files_b, is_retry=attempt > 0))
        if choice := read_choice(reply):
            return choice
    raise JudgeOutage(
        f"no readable verdict in {retries + 1} attempt(s); "
        f"the last ended with {reply.finish_reason!r} and began {reply.text[:200]!r}"
    )
