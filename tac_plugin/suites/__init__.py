"""The benchmarks, a package for each."""

from importlib.resources import files
from pathlib import Path

BUNDLED_CASES = Path(str(files("tac_plugin.cases")))
