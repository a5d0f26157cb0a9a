"""Managing xdist's workers: how many fit in memory, stopping them on a signal, and removing their containers.

xdist asks for that number before the rest of the plugin may be loaded, so this module imports lazily.
"""

import os
import signal
import sys
import warnings
from collections import ChainMap
from collections.abc import Collection, Generator, Mapping
from contextlib import suppress
from itertools import chain
from typing import TYPE_CHECKING, Any

import pytest

from tac_plugin.errors import EngineOutage, Refusal
from tac_plugin.plugin.signals import ignore_signals, interrupt_on_signals

if TYPE_CHECKING:
    from tac_plugin.trial.suite import Suite

WORKER_PIDS = pytest.StashKey[dict[str, int]]()


@pytest.hookimpl(wrapper=True, optionalhook=True)
def pytest_xdist_auto_num_workers(config: pytest.Config) -> Generator[None, int, int]:
    wanted = yield
    from tac_plugin.plugin.backends import backends_for
    from tac_plugin.stacks.compose.memory import engine_mb, worker_mb
    from tac_plugin.suites.registry import BUILT_IN

    suites = dict(ChainMap(*config.hook.pytest_tac_suites(config=config), BUILT_IN))
    expected = _expected_services(config, suites)
    backends = backends_for(config, (suites[name] for name in expected))
    if (config.getoption("--tac-services") or backends.services) != "compose":
        return wanted
    each = worker_mb(config.getoption("--tac-stack-images") or backends.stack_images, [*chain(*expected.values())])
    try:
        total = engine_mb()
    except Refusal:
        return 1  # the run itself will refuse, and name the remedy
    if (allowed := max(total // each, 1)) < wanted:
        print(f"tac: -n {allowed}, since a worker may need {each} MB and the engine has {total} MB", file=sys.stderr)
    return min(wanted, allowed)


def _expected_services(config: pytest.Config, suites: Mapping[str, "Suite"]) -> dict[str, list[Collection[str] | None]]:
    """Each case's services, by suite, as far as the command line tells before collection. None means unknown."""
    from tac_plugin.plugin.discovery import named_suites
    from tac_plugin.plugin.selection import task_key

    listed = {name: {task_key(t): used for t, used in suite.listed_tasks().items()} for name, suite in suites.items()}
    tasks = set(map(task_key, config.getoption("--tac-task")))
    if not (chosen := named_suites(config, suites) & suites.keys()):
        defaults = {name for name, suite in suites.items() if suite.runs_by_default}
        tasks = tasks.difference(*(listed[name] for name in defaults))
        chosen = {name for name in suites if tasks & listed[name].keys()} or defaults
    return {name: [listed[name][t] for t in tasks & listed[name].keys() or listed[name]] or [None] for name in chosen}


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
    """Pass an interrupt on to the workers, and ignore later signals so that the clean-up can finish."""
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
