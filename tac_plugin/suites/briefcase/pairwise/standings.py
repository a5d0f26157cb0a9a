"""From matches to figures."""

from collections import Counter
from collections.abc import Sequence

from tac_plugin.suites.briefcase.dataset import CHECK_TYPES
from tac_plugin.suites.briefcase.pairwise.ratings import fit
from tac_plugin.suites.briefcase.pairwise.records import Agreement, HeadToHead, Match, Standing

OVERALL = "Overall"
_FIRST_SHARE = {"first": 1.0, "tie": 0.5, "second": 0.0}


def standings(sides: Sequence[str], matches: Sequence[Match]) -> dict[str, list[Standing]]:
    types = sorted({match.type for match in matches})
    by_type = {CHECK_TYPES.get(kind, kind): [match for match in matches if match.type == kind] for kind in types}
    return {scope: _table(sides, played) for scope, played in ({OVERALL: matches} | by_type).items()}


def head_to_head(matches: Sequence[Match]) -> list[HeadToHead]:
    by_pair: dict[tuple[str, str], list[Match]] = {}
    for match in matches:
        by_pair.setdefault((match.first.side, match.second.side), []).append(match)
    return [HeadToHead(side=one, against=other, **_count(one, played)) for (one, other), played in by_pair.items()]


def agreement(matches: Sequence[Match]) -> Agreement:
    judged = [match.hearings for match in matches if match.hearings and match.outcome != "unjudged"]
    return Agreement(judged=len(judged), agreed=sum(one.preferred == other.preferred for one, other in judged))


def _table(sides: Sequence[str], matches: Sequence[Match]) -> list[Standing]:
    ratings = fit(
        (match.first.side, match.second.side, _FIRST_SHARE[match.outcome])
        for match in matches
        if match.outcome in _FIRST_SHARE
    )
    rounded = {side: round(rating, 2) for side, rating in ratings.items()}
    ranked = sorted(sides, key=lambda side: (side not in rounded, -rounded.get(side, 0)))
    return [Standing(side=side, rating=rounded.get(side), **_count(side, matches)) for side in ranked]


def _count(side: str, matches: Sequence[Match]) -> dict[str, int]:
    first = Counter(match.outcome for match in matches if match.first.side == side)
    second = Counter(match.outcome for match in matches if match.second.side == side)
    return {
        "wins": first["first"] + second["second"],
        "ties": first["tie"] + second["tie"],
        "losses": first["second"] + second["first"],
        "unjudged": first["unjudged"] + second["unjudged"],
    }
