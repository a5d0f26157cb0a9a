"""`tac-eval report`."""

from tac_plugin.errors import Refusal
from tac_plugin.reporting.gate import ExitStatus
from tac_plugin.reporting.outputs import write_outputs
from tac_plugin.reporting.run import Run
from tac_plugin.reporting.table import headline
from tac_plugin.suites.registry import REPORTS


def report(run: str) -> int:
    loaded = Run.load(run, REPORTS)
    try:
        write_outputs(loaded)
    except OSError as error:
        raise Refusal(f"The report could not be written in {run}: {error.strerror or error}.") from None
    for suite, figures in loaded.summary.suites.items():
        print(f"{suite}: {headline(figures)}")
    print(*loaded.summary.notes, f"Report: {loaded.folder / 'report.html'}", sep="\n")
    complete = all(figures.score is not None for figures in loaded.summary.suites.values())
    return ExitStatus.PASSED if complete else ExitStatus.INCOMPLETE
