"""The files that are made from a run's results."""

from tac_plugin.reporting.gate import GateDecision
from tac_plugin.reporting.markdown import run_markdown
from tac_plugin.reporting.page import write_report
from tac_plugin.reporting.run import Run
from tac_plugin.reporting.spreadsheet import results_csv
from tac_plugin.runs.store import save
from tac_plugin.util.files import write_atomically


def write_outputs(run: Run) -> None:
    save(run.folder / "summary.json", run.summary)
    write_atomically(run.folder / "results.csv", results_csv(run))
    write_markdown(run)
    write_report(run)


def write_markdown(run: Run, decision: GateDecision | None = None) -> None:
    write_atomically(run.folder / "summary.md", run_markdown(run, decision))
