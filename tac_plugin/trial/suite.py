"""A benchmark, as the rest of the harness sees it."""

from tac_plugin.reporting.suite_report import SuiteReport


class Suite:
    """Subclass it, and return an instance from `pytest_tac_suites`. The defaults suit a user's own cases."""

    report = SuiteReport()
