"""Programs that a task's own Python runs, in its sandbox. They use the standard library only."""

import inspect
from collections.abc import Callable
from pathlib import Path


def program(function: Callable[..., object], *arguments: object) -> str:
    """Python that runs the function's module in a namespace of its own, and calls the function."""
    source = Path(inspect.getfile(function)).read_text()
    return f"\nexec({source!r}, _guest := {{}})\n_guest[{function.__name__!r}](*{arguments!r})\n"
