"""Each worker tells the controlling process how it stands, on an xdist channel, so also from another host."""

import threading
import time
from collections.abc import Callable, Generator
from contextlib import suppress
from typing import Any

import pytest

from tac_plugin.plugin.configuration import RUNTIME
from tac_plugin.plugin.item_hooks import OPEN_TRIAL
from tac_plugin.plugin.selection import cases_of
from tac_plugin.reporting.progress import Activity, Progress, Pulse
from tac_plugin.runs.store import Run
from tac_plugin.schema.records import Result
from tac_plugin.schema.usage import Usage
from tac_plugin.trial.trial import Trial

BEAT_SECONDS = 1.0
THIS_HOST = ""

_PROGRESS = pytest.StashKey[Progress]()


def progress_of(config: pytest.Config) -> Progress:
    """In the controlling process. It must first be asked for before any case runs."""
    if _PROGRESS not in config.stash:
        folder = config.stash[RUNTIME].place.folder
        config.stash[_PROGRESS] = Progress(Run.load(folder).results if (folder / "run.json").exists() else [])
    return config.stash[_PROGRESS]


def host_of(node: Any) -> str:
    return str(node.gateway.spec.ssh or THIS_HOST)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    progress, worker, host = progress_of(node.config), node.gateway.id, host_of(node)
    channel = node.workerinput["tac_pulses"] = node.gateway.newchannel()
    channel.setcallback(lambda pulse: progress.hear(worker, host, Pulse.model_validate_json(pulse)))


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
        threading.Thread(target=_beat, args=arguments, name="tac pulse", daemon=True).start()
    try:
        return (yield)
    finally:
        ended.set()


def _sender(config: pytest.Config) -> Callable[[Pulse], None]:
    if channel := getattr(config, "workerinput", {}).get("tac_pulses"):
        return lambda pulse: channel.send(pulse.model_dump_json())
    progress = progress_of(config)
    return lambda pulse: progress.hear("main", THIS_HOST, pulse)


def _beat(session: pytest.Session, planned: int, send: Callable[[Pulse], None], ended: threading.Event) -> None:
    runtime = session.config.stash[RUNTIME]
    watched, since = None, 0.0
    while not ended.wait(BEAT_SECONDS):
        # Under -W error, pytest would blame the running case for whatever is raised here.
        with suppress(Exception):
            trial = session.stash.get(OPEN_TRIAL, None)
            if trial and trial.case != watched:
                watched, since = trial.case, time.monotonic() - BEAT_SECONDS / 2
            if watched:
                activity = _activity(trial, time.monotonic() - since) if trial else None
                send(Pulse(planned=planned, activity=activity, spending=runtime.gateway.spending(BEAT_SECONDS)))


def _activity(trial: Trial, seconds: float) -> Activity:
    case, usage = trial.case, trial.world.usage()
    return Activity(
        key=case.key,
        name=case.task + (f" #{case.epoch}" if trial.runtime.settings.epochs > 1 else ""),
        phase=trial.phase,
        turns=usage["agent"].turns if "agent" in usage else None,
        usage=sum(usage.values(), Usage()),
        seconds=seconds,
        time_left=trial.time_left(),
    )
