"""The pages that open from disk: a run's report.html, and that of a comparison."""

import os
from pathlib import Path

from tac_plugin.reporting import collateral, notes, table
from tac_plugin.reporting.comparison import RunComparison
from tac_plugin.reporting.page import charts
from tac_plugin.reporting.page.evidence_files import name_scripts, write_scripts
from tac_plugin.reporting.page.rendering import url, write_page
from tac_plugin.reporting.run import Run
from tac_plugin.reporting.summary import group
from tac_plugin.util.text import some


def write_report(run: Run) -> None:
    """The page comes first, since it is of use without the evidence."""
    scripts = name_scripts(run)
    write_page(
        run.folder / "report.html",
        "report.html",
        ["table.js", "cases.js"],
        run=run,
        name=run.folder.resolve().name,
        suites=group(run.outcomes, lambda case: case.suite),
        evidence=scripts,
        charts=charts,
        collateral=collateral,
        notes=notes,
        some=some,
        table=table,
    )
    write_scripts(run, scripts)


def write_comparison(comparison: RunComparison, path: Path | str) -> None:
    """It links to the two runs' reports, where they exist."""
    path = Path(path)

    def link(folder: str) -> str | None:
        report = Path(folder, "report.html")
        return url(os.path.relpath(report, path.parent)) if report.is_file() else None

    reports = {"A": link(comparison.a.folder), "B": link(comparison.b.folder)}
    write_page(path, "comparison.html", ["table.js"], comparison=comparison, reports=reports, charts=charts)
