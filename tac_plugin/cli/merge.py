"""`tac-eval merge`."""

from pathlib import Path

from tac_plugin.reporting.outputs import write_outputs
from tac_plugin.reporting.run import Run
from tac_plugin.reporting.table import headline
from tac_plugin.runs import merging
from tac_plugin.suites.registry import REPORTS
from tac_plugin.util.new_folder import new_folder


def merge(shards: list[str], out: str) -> int:
    parts = merging.load_shards([Path(shard) for shard in shards], Path(out))
    with new_folder(Path(out)) as draft:
        merging.write_merged(parts, draft)
        write_outputs(Run.load(draft, REPORTS))
    run = Run.load(out, REPORTS)
    for suite, figures in run.summary.suites.items():
        print(f"{suite}: {headline(figures)}")
    print(*run.summary.notes, f"Report: {run.folder / 'report.html'}", sep="\n")
    return 0
