"""`tac-eval compare` and `tac-eval gate`."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tac_plugin.errors import Refusal
from tac_plugin.reporting import comparison, wording
from tac_plugin.reporting.gate import ExitStatus, Gate, load_baseline
from tac_plugin.reporting.markdown import comparison_markdown
from tac_plugin.reporting.outputs import write_markdown
from tac_plugin.reporting.page import write_comparison
from tac_plugin.reporting.run import Run
from tac_plugin.suites.registry import REPORTS
from tac_plugin.util.ranges import SCORE
from tac_plugin.util.text import printable


def compare(a: str, b: str, force: bool, as_json: bool, as_markdown: bool, html: str | None) -> int:
    compared = comparison.compare(Run.load(a, REPORTS), Run.load(b, REPORTS), force)
    if as_json:
        print(compared.model_dump_json(indent=2))
    elif as_markdown:
        print(comparison_markdown(compared), end="")
    else:
        print(*wording.comparison_lines(compared), "", *map(printable, wording.caveats(compared)), sep="\n")
        print(wording.LEGEND)
    page = Path(b, "comparison.html") if html is None else Path(html)
    with _writing(page, asked_for=html is not None):
        write_comparison(compared, page)
        print(f"Page: {page}", file=sys.stderr if as_json or as_markdown else sys.stdout)
    return ExitStatus.PASSED if all(suite.difference for suite in compared.suites.values()) else ExitStatus.INCOMPLETE


def gate(run: str, fail_under: str | None, baseline: str | None) -> int:
    floor = None if fail_under is None else SCORE.read("--fail-under", fail_under)
    loaded = Run.load(run, REPORTS)
    decision = Gate(floor, None if baseline is None else load_baseline(Path(baseline), REPORTS)).decide(loaded)
    print(*map(printable, loaded.summary.notes), *decision.lines(), sep="\n")
    with _writing(loaded.folder / "summary.md"):
        write_markdown(loaded, decision)
    return decision.status


@contextmanager
def _writing(path: Path, asked_for: bool = False) -> Iterator[None]:
    """A stored run may well be read-only, and can still be gated."""
    try:
        yield
    except OSError as error:
        if asked_for:
            raise Refusal(f"{path} cannot be written: {error.strerror}.") from None
        print(f"tac-eval: {path} was not written: {error.strerror}.", file=sys.stderr)
