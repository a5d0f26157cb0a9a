"""What must be said of figures that are not over exactly the benchmark's tasks."""

from collections.abc import Sequence

from tac_plugin.schema.records import Result
from tac_plugin.suites.official.manifest import manifest


def coverage_notes(results: Sequence[Result]) -> list[str]:
    official, totals = manifest(), {result.task: result.total for result in results}
    notes = []
    if (count := len(totals.keys() & official.keys())) < len(official):
        notes.append(
            f"Only {count} of the {len(official)} official tasks {'is' if count == 1 else 'are'} here. "
            "The figures are means over this subset, and are not comparable with the leaderboard."
        )
    if others := sorted(totals.keys() - official.keys()):
        notes.append(f"Warning: these are counted, but are not official tasks: {', '.join(others)}.")
    notes += [
        f"Warning: {task} is scored out of {total} points here, but the released task has {official[task].total}."
        for task, total in sorted(totals.items())
        if task in official and total != official[task].total
    ]
    return notes
