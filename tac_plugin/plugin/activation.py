"""Switched on by `pytest_plugins = ["tac_plugin.fixtures"]`, or by any --tac option."""

import sys

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.plugin.configuration import RUNTIME, hold
from tac_plugin.plugin.controller import Controller
from tac_plugin.plugin.regrade import Regrader
from tac_plugin.plugin.resume import recast_colleagues
from tac_plugin.plugin.runtime_setup import build_runtime
from tac_plugin.runs.lock import exclusive_lock
from tac_plugin.runs.tries import save_interrupted_cases


def pytest_configure(config: pytest.Config) -> None:
    if sys.flags.optimize:
        raise pytest.UsageError("Python's -O removes assertions, and so hands out points. Unset PYTHONOPTIMIZE.")
    if not hasattr(config.option, "tac_suite"):
        raise pytest.UsageError("pytest-tac's options are not loaded. Add: -p tac_plugin.plugin.entry")
    try:
        config.stash[RUNTIME] = build_runtime(config)
        if not hasattr(config, "workerinput"):
            _take_control(config)
    except Refusal as refusal:
        raise pytest.UsageError(str(refusal)) from None


def _take_control(config: pytest.Config) -> None:
    option, folder = config.option, config.stash[RUNTIME].place.folder
    if config.getoption("--tac-out"):
        hold(config, exclusive_lock(folder))
    continues = config.getoption("--tac-resume") or config.getoption("--tac-regrade")
    if not continues or not (folder / "run.json").exists():
        if any((folder / name).exists() for name in ("run.json", "cases")):
            raise Refusal(
                f"{folder} already holds a run, or other files in its place. "
                "Give --tac-out a new folder, or go on with a run by --tac-resume."
            )
    elif option.setuponly or option.setupplan:
        raise Refusal("--setup-only and --setup-plan cannot be tried on a stored run.")
    else:
        try:
            save_interrupted_cases(folder)
            if not (config.getoption("--tac-regrade") or option.collectonly):
                recast_colleagues(folder, config.stash[RUNTIME])
        except OSError as error:
            raise Refusal(f"The run's folder cannot be written to: {error}") from None
    config.pluginmanager.register(Controller(config), "tac-controller")
    if config.getoption("--tac-regrade"):
        config.pluginmanager.register(Regrader(config), "tac-regrader")
