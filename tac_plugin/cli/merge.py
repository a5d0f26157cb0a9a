"""`tac-eval merge`."""

from pathlib import Path

from tac_plugin.reporting.table import headline
from tac_plugin.runs import merging


def merge(shards: list[str], out: str) -> int:
    run = merging.merge([Path(shard) for shard in shards], Path(out))
    for suite, figures in run.summary.suites.items():
        print(f"{suite}: {headline(figures)}")
    print(*run.summary.notes, f"Report: {run.folder / 'report.html'}", sep="\n")
    return 0
