"""Ending on a signal, the containers of workers that died, and the number of workers that Compose stacks allow.

xdist asks for that number before the rest of the plugin may be loaded, so this module imports it late.
"""

import os
import signal
import sys
import warnings
from collections.abc import Generator
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import Any

import pytest

from tac_plugin.errors import EngineOutage, Refusal
from tac_plugin.plugin.signals import ignore_signals, interrupt_on_signals

WORKER_PIDS = pytest.StashKey[dict[str, int]]()


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> Generator[None, int, int]:
    wanted = yield
    option, official = config.option, _official_tasks(config)
    if option.tac_services != "compose" and (option.tac_services or option.tac_source or not official):
        return wanted
    from tac_plugin.stacks.compose.memory import engine_mb, worker_mb

    each = worker_mb(option.tac_stack_images or ("vendor" if official else "embedded"), official)
    try:
        total = engine_mb()
    except Refusal:
        return 1  # which is refused in its turn, with the remedy
    if (allowed := max(total // each, 1)) < wanted:
        print(f"tac: -n {allowed}, since a worker may need {each} MB and the engine has {total} MB", file=sys.stderr)
    return min(wanted, allowed)


def _official_tasks(config: pytest.Config) -> list[str]:
    """As far as the command line tells, since nothing has been collected yet."""
    from tac_plugin.plugin.bundled import argument_paths, suite_of
    from tac_plugin.suites.official.manifest import manifest

    suites = {*config.option.tac_suite, *filter(None, map(suite_of, argument_paths(config)))}
    named = [task for name in config.option.tac_task if (task := name.replace("_", "-")) in manifest()]
    if "official" in suites or (config.option.tac_source and not suites):
        return named or list(manifest())
    twins = {folder.name.replace("_", "-") for folder in Path(str(files("tac_plugin.cases"))).glob("company/*/*")}
    return [] if suites else [task for task in named if task not in twins]


@pytest.hookimpl(tryfirst=True)
def pytest_sessionstart(session: pytest.Session) -> None:
    from tac_plugin.plugin.configuration import RUNTIME

    config = session.config

    def runs_cases() -> bool:
        return config.stash[RUNTIME].place.private_folder.exists() or config.pluginmanager.has_plugin(
            "tac-ssh-controller"
        )

    interrupt_on_signals(config, runs_cases)


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, object, object]:
    """A signal may have come to this process alone. Whichever it was, no later one may cut the clean-up short."""
    try:
        return (yield)
    except KeyboardInterrupt:
        ignore_signals(session.config)
        for worker in session.config.stash.get(WORKER_PIDS, {}).values():
            with suppress(ProcessLookupError):
                os.kill(worker, signal.SIGTERM)
        raise


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    if node.gateway.spec.popen:
        pid = node.gateway.remote_exec("import os; channel.send(os.getpid())").receive()
        node.config.stash.setdefault(WORKER_PIDS, {})[node.gateway.id] = pid


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any, error: object) -> None:
    if (pid := node.config.stash.get(WORKER_PIDS, {}).pop(node.gateway.id, None)) and error:
        _remove_what_was_left(node.config, pid)


@pytest.hookimpl(wrapper=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None]:
    """xdist gives an interrupted worker ten seconds, which may be too few to remove a stack."""
    try:
        yield
    finally:
        workers = session.config.stash.get(WORKER_PIDS, {})
        while workers:
            _remove_what_was_left(session.config, workers.popitem()[1])


def _remove_what_was_left(config: pytest.Config, worker_pid: int) -> None:
    from tac_plugin.plugin.configuration import RUNTIME
    from tac_plugin.runs.store import load_record

    folder = config.stash[RUNTIME].place.folder
    record = load_record(folder) if (folder / "run.json").exists() else None
    if record and record.settings.services == "compose" and any(case.services for case in record.plan):
        from tac_plugin.sandbox.engine import OWNER_LABEL, owner
        from tac_plugin.stacks.compose.removal import remove_labelled

        try:
            remove_labelled(f"{OWNER_LABEL}={owner().rpartition('/')[0]}/{worker_pid}")
        except (EngineOutage, FileNotFoundError) as fault:
            warnings.warn(f"containers may be left, which `tac-eval clean` removes: {fault}", stacklevel=1)
