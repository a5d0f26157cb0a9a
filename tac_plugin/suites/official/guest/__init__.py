"""Programs that a task's own Python runs, in its sandbox. They use the standard library only."""

from pathlib import Path


def program(module: str, function: str, *arguments: object) -> str:
    """Python that calls the function, in a namespace of its own."""
    source = Path(__file__).with_name(f"{module}.py").read_text()
    return f"\nexec({source!r}, _guest := {{}})\n_guest[{function!r}](*{arguments!r})\n"
