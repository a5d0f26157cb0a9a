"""Each worker reports its progress to the controlling process on an xdist channel, which works across hosts."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import pytest

from tac_plugin.plugin.configuration import RUNTIME
from tac_plugin.plugin.item_hooks import OPEN_TRIAL
from tac_plugin.plugin.selection import cases_of
from tac_plugin.reporting.progress import Activity, Heartbeat, Progress
from tac_plugin.runs.store import load_stored_run
from tac_plugin.schema.records import Result
from tac_plugin.schema.usage import Usage
from tac_plugin.trial.trial import Trial

HEARTBEAT_SECONDS = 1.0
THIS_HOST = ""

_PROGRESS = pytest.StashKey[Progress]()


def progress_of(config: pytest.Config) -> Progress:
    """For the controlling process. The first call must come before any case runs."""
    if _PROGRESS not in config.stash:
        folder = config.stash[RUNTIME].place.folder
        config.stash[_PROGRESS] = Progress(load_stored_run(folder).results if (folder / "run.json").exists() else [])
    return config.stash[_PROGRESS]


def host_of(node: Any) -> str:
    return str(node.gateway.spec.ssh or THIS_HOST)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    progress, worker, host = progress_of(node.config), node.gateway.id, host_of(node)
    channel = node.workerinput["tac_heartbeats"] = node.gateway.newchannel()
    channel.setcallback(lambda heartbeat: progress.receive(worker, host, Heartbeat.model_validate_json(heartbeat)))


@pytest.hookimpl(optionalhook=True)
def pytest_testnodedown(node: Any) -> None:
    progress_of(node.config).forget(node.gateway.id)


def pytest_tac_result(config: pytest.Config, result: Result) -> None:
    progress_of(config).finish(result)


@pytest.hookimpl(wrapper=True)
def pytest_runtestloop(session: pytest.Session) -> Generator[None, object, object]:
    ended = threading.Event()
    if (planned := len(cases_of(session.items))) and not session.config.option.collectonly:
        arguments = (session, planned, _sender(session.config), ended)
        threading.Thread(target=_send_heartbeats, args=arguments, name="tac heartbeat", daemon=True).start()
    try:
        return (yield)
    finally:
        ended.set()


def _sender(config: pytest.Config) -> Callable[[Heartbeat], None]:
    if channel := getattr(config, "workerinput", {}).get("tac_heartbeats"):
        return lambda heartbeat: channel.send(heartbeat.model_dump_json())
    progress = progress_of(config)
    return lambda heartbeat: progress.receive("main", THIS_HOST, heartbeat)


def _send_heartbeats(
    session: pytest.Session, planned: int, send: Callable[[Heartbeat], None], ended: threading.Event
) -> None:
    runtime = session.config.stash[RUNTIME]
    watched, since = None, 0.0
    while not ended.wait(HEARTBEAT_SECONDS):
        # Under -W error, pytest would blame the running case for whatever is raised here.
        with suppress(Exception):
            trial = session.stash.get(OPEN_TRIAL, None)
            if trial and trial.case != watched:
                watched, since = trial.case, time.monotonic() - HEARTBEAT_SECONDS / 2
            if watched:
                activity = _activity(trial, time.monotonic() - since) if trial else None
                spending = runtime.gateway.spending(HEARTBEAT_SECONDS)
                send(Heartbeat(planned=planned, activity=activity, spending=spending))


def _activity(trial: Trial, seconds: float) -> Activity:
    case, usage = trial.case, trial.sessions.usage()
    return Activity(
        key=case.key,
        name=case.task + (f" #{case.epoch}" if trial.runtime.settings.epochs > 1 else ""),
        phase=trial.timer.phase,
        turns=usage["agent"].turns if "agent" in usage else None,
        usage=sum(usage.values(), Usage()),
        seconds=seconds,
        time_left=trial.time_left(),
    )
