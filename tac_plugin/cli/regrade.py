"""`tac-eval regrade`."""

import argparse

from tac_plugin.cli.launcher import run_here
from tac_plugin.errors import Refusal

DESCRIPTION = """Grade a run's saved work again. No agent is called, and the earlier grades are kept.
The settings are the run's own, but for those that follow RUN: --tac-grader-model, --tac-judge or --tac-scoring.
Other arguments, such as -k, -n or --tac-task, go to pytest."""


def regrade(args: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tac-eval regrade", description=DESCRIPTION, allow_abbrev=False)
    parser.add_argument("run", metavar="RUN", help="the run's folder")
    run = parser.parse_args(args[:1]).run
    if any(arg.startswith("--tac-out") for arg in args):
        raise Refusal("A run is graded again in its own folder. To leave it as it is, regrade a copy.")
    return run_here(["--tac-regrade", f"--tac-out={run}", *args[1:]])
