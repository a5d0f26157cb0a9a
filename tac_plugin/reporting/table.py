"""The table of figures that the terminal and the page both show."""

from typing import Literal, NamedTuple

from tac_plugin.reporting.run import Run
from tac_plugin.reporting.summary import Figures, SuiteFigures, group
from tac_plugin.schema.records import Outcome
from tac_plugin.schema.usage import Usage

HEADINGS = ("Points", "Resolved", "Checkpoints", "Score", "Original", "Turns", "Cost", "Uncounted calls")

Level = Literal["task", "department", "suite"]


class Row(NamedTuple):
    level: Level
    name: str
    cells: tuple[str, ...]


def headings(run: Run, suite: str) -> tuple[str, ...]:
    optional = {
        "Original": suite == "official" and run.record.errata_version,
        "Uncounted calls": any(usage.uncounted_calls for usage in run.summary.suites[suite].usage.values()),
    }
    return tuple(name for name in HEADINGS if optional.get(name, True))


def suite_rows(run: Run, suite: str) -> list[Row]:
    outcomes = [(case, result) for case, result in run.outcomes if case.suite == suite]
    figures = run.summary.suites[suite]
    shown = headings(run, suite)
    return [
        *(
            _row("task", task, Figures.of(epochs), _points(epochs), shown)
            for task, epochs in group(outcomes, lambda case: case.task).items()
        ),
        *(_row("department", name, part, _coverage(part), shown) for name, part in figures.departments.items()),
        _row("suite", suite, figures, _coverage(figures), shown),
    ]


def headline(figures: SuiteFigures) -> str:
    if figures.score is not None:
        line = f"score {percent(figures.score)}, resolved {percent(figures.resolved)}, {_coverage(figures)}"
        if figures.pooled_rate is not None:
            kinds = ", ".join(f"{kind} {percent(rate)}" for kind, rate in figures.pooled_by_kind.items())
            return f"{line}; pooled over checks {percent(figures.pooled_rate)} ({kinds})"
        if figures.original_score is None:
            return line
        return (
            f"{line}; original score {percent(figures.original_score)}, resolved {percent(figures.original_resolved)}"
        )
    gaps = {"in error": figures.errors, "skipped": figures.skipped, "not run": figures.missing}
    low, high = map(percent, figures.score_bounds)
    return (
        f"incomplete, {_coverage(figures)} ({', '.join(f'{n} {gap}' for gap, n in gaps.items() if n)}); "
        f"the score lies between {low} and {high}"
    )


def percent(fraction: float | None) -> str:
    return "-" if fraction is None else f"{fraction:.2%}"


def _row(level: Level, name: str, figures: Figures, points: str, shown: tuple[str, ...]) -> Row:
    usage = sum(figures.usage.values(), Usage())
    cost = "unknown" if usage.cost_usd is None else usage.at_least(f"${usage.cost_usd:.4f}")
    shares = map(percent, (figures.resolved, figures.checkpoint_fraction, figures.score, figures.original_score))
    turns = figures.usage.get("agent", Usage()).turns
    cells = (points, *shares, str(turns), cost, str(usage.uncounted_calls))
    return Row(level, name, tuple(cell for heading, cell in zip(HEADINGS, cells, strict=True) if heading in shown))


def _coverage(figures: Figures) -> str:
    return f"{figures.scored} of {figures.planned} scored"


def _points(epochs: list[Outcome]) -> str:
    results = [result for _, result in epochs]
    if gaps := {result.status if result else "not run" for result in results} - {"scored"}:
        return ", ".join(sorted(gaps))
    scored = [result for result in results if result]
    return f"{sum(result.earned or 0 for result in scored) / len(scored):.3g}/{scored[0].total}"
