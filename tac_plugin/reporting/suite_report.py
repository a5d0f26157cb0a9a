"""What a benchmark adds to the reports of a run."""


class SuiteReport:
    """The defaults add nothing."""
