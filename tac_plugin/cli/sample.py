"""`tac-eval data sample`."""

import shlex
from pathlib import Path

from tac_plugin.suites.briefcase.sample import write_sample
from tac_plugin.util.new_folder import new_folder


def sample(folder: str) -> int:
    with new_folder(Path(folder)) as draft:
        write_sample(draft)
    print(f"{folder}: an invented week of four tasks, in the layout of AA-Briefcase-Lite")
    print(f"Use it with: --tac-suite briefcase --tac-briefcase-data {shlex.quote(folder)}")
    return 0
