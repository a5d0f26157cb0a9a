"""Intervals, differences and reasons, in the words that the terminal and the files share."""

from tac_plugin.reporting.comparison import Comparison, Pair, Side, SuiteComparison
from tac_plugin.reporting.intervals import Interval
from tac_plugin.reporting.summary import Estimate, Figures
from tac_plugin.reporting.table import percent
from tac_plugin.schema.records import Result
from tac_plugin.util.text import printable

Cells = tuple[str, ...]

LEGEND = "Brackets hold 95% intervals, with the task as the unit."


def with_interval(value: float | None, interval: Interval | None) -> str:
    return percent(value) + (f" ({percent(interval[0])} to {percent(interval[1])})" if interval else "")


def in_points(difference: Estimate | None) -> str:
    if not difference:
        return "-"
    ends = " to ".join(f"{100 * end:+.2f}" for end in difference.interval or ())
    return f"{100 * difference.value:+z.2f} points" + (f" ({ends})" if ends else "")


def intervals_line(figures: Figures) -> str | None:
    if not (figures.score_interval and figures.resolved_interval):
        return None
    score, resolved = (" to ".join(map(percent, ends)) for ends in (figures.score_interval, figures.resolved_interval))
    return f"95% intervals over {figures.tasks} tasks: score {score}, resolved {resolved}"


def pass_table(figures: Figures) -> list[Cells]:
    """With its heading. Empty for one epoch, where both figures are `resolved`."""
    rows = [
        (str(k), *(with_interval(each.value, each.interval) for each in (any_of, figures.pass_hat_k[k])))
        for k, any_of in figures.pass_at_k.items()
    ]
    return [("k", "pass@k", "pass^k"), *rows] if len(rows) > 1 else []


def difference_table(suite: SuiteComparison, a: str = "A", b: str = "B") -> list[Cells]:
    sides = suite.a, suite.b
    return [
        ("", a, b, "Difference"),
        ("Score", *(with_interval(s.score, s.score_interval) for s in sides), in_points(suite.difference)),
        (
            "Resolved",
            *(with_interval(s.resolved, s.resolved_interval) for s in sides),
            in_points(suite.resolved_difference),
        ),
        ("Cases scored", *(f"{side.scored} of {side.planned}" for side in sides), ""),
    ]


def finding(suite: SuiteComparison) -> str:
    if not suite.difference:
        return "no difference is given, since a run is incomplete"
    if not (ends := suite.difference.interval):
        return f"the score differs by {in_points(suite.difference)}, on one task, which gives no interval"
    side = "lower by more than noise" if ends[1] < 0 else "higher by more than noise" if ends[0] > 0 else "within noise"
    return f"the score is {side}: {in_points(suite.difference)} over {len(suite.pairs)} paired tasks"


def flips(suite: SuiteComparison) -> dict[str, list[Pair]]:
    """The largest first."""
    pairs = sorted(suite.pairs, key=lambda pair: -abs(pair.difference or 0))
    ways = {"Lost": suite.lost, "Gained": suite.gained}
    return {way: [pair for pair in pairs if pair.task in tasks] for way, tasks in ways.items() if tasks}


def flip(pair: Pair) -> str:
    resolved = f"resolved {pair.resolved_a:.0%} to {pair.resolved_b:.0%}"
    return f"{resolved}, score {percent(pair.score_a)} to {percent(pair.score_b)}"


def who(side: Side) -> str:
    return f"{side.folder} ({', '.join(filter(None, (side.agent, side.model)))})"


def caveats(comparison: Comparison) -> list[str]:
    return [
        *(f"Warning: forced, despite a difference in {mismatch}" for mismatch in comparison.forced),
        *(f"Differs in {mismatch}" for mismatch in comparison.allowed),
        *comparison.notes,
    ]


def comparison_lines(comparison: Comparison, a: str = "A", b: str = "B") -> list[str]:
    lines = [f"{a}: {who(comparison.a)}", f"{b}: {who(comparison.b)}"]
    for name, suite in comparison.suites.items():
        lines += ["", *aligned(difference_table(suite, a, b)), f"{name}: {finding(suite)}"]
        for way, pairs in flips(suite).items():
            lines += [f"{way} ({len(pairs)}):", *(f"  {pair.task}: {flip(pair)}" for pair in pairs)]
    return list(map(printable, lines))


def aligned(rows: list[Cells]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ["  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip() for name, *cells in rows]


def reason(result: Result, first_lines: bool = False) -> str:
    """Why the case has no score, or less than full marks. Below a checkpoint's first line stands pytest's diff."""
    if result.error:
        return f"{result.error.kind} error in {result.error.phase}: {result.error.message}"
    lost = [check for check in result.checkpoints if not check.full and not result.passed]
    told = ((check.name, check.reason.partition("\n")[0] if first_lines else check.reason) for check in lost)
    return result.skip_reason or " | ".join(": ".join(filter(None, words)) for words in told)
