"""The table at the end of a run."""

import pytest

from tac_plugin.reporting import collateral
from tac_plugin.reporting.notes import correction_of
from tac_plugin.reporting.run import Run
from tac_plugin.reporting.table import headings, headline, suite_rows
from tac_plugin.reporting.wording import aligned, intervals_line, pass_table


def write_summary(terminal: pytest.TerminalReporter, run: Run) -> None:
    for suite, figures in run.summary.suites.items():
        terminal.section(f"{suite} suite", bold=True)
        rows = suite_rows(run, suite)
        lines = [("Task", *headings(run, suite)), *((row.name, *row.cells) for row in rows)]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        levels = ["heading", *(row.level for row in rows)]
        for line, level, above in zip(aligned(lines), levels, ["heading", *levels], strict=False):
            if level != above:
                terminal.write_line("  ".join("-" * width for width in widths))
            terminal.write_line(line, bold=level in ("heading", "suite"))
        terminal.write_line(f"\n{suite}: {headline(figures)}", bold=True, yellow=figures.score is None)
        if intervals := intervals_line(figures):
            terminal.write_line(f"{suite}: {intervals}")
        for line in aligned(pass_table(figures)):
            terminal.write_line(f"  {line}")
        if damage := collateral.summary_line(figures):
            terminal.write_line(f"{suite}: {damage}", yellow=figures.collateral_cases > 0)
    for result in run.results:
        epoch = f", epoch {result.epoch}" if run.record.settings.epochs > 1 else ""
        for line in filter(None, [correction_of(result), *collateral.listing(result, limit=3)]):
            terminal.write_line(f"{result.task}{epoch}: {line}")
    for note in run.summary.notes:
        terminal.write_line(note, yellow=True)
    terminal.write_line(f"Report: {run.folder / 'report.html'}")
