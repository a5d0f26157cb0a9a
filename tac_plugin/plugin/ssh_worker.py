"""A worker that `--tx ssh=...` started: it works in a folder on its own host, and sends each case home."""

import os
import threading
import time
from collections.abc import Generator
from contextlib import suppress
from typing import Any

import pytest

from tac_plugin.plugin.collection import DECLARATION
from tac_plugin.plugin.configuration import RUNTIME
from tac_plugin.plugin.grader_digest import grader_digests
from tac_plugin.plugin.planning import COMPLAINT, record_of
from tac_plugin.plugin.selection import cases_of
from tac_plugin.remote import host_supervisor
from tac_plugin.remote.controller_channel import Greeting
from tac_plugin.remote.worker_channel import CutOff, Line
from tac_plugin.schema.records import Case
from tac_plugin.trial.runtime import RunPlace
from tac_plugin.util.private_folder import new_private_folder

COPY_SECONDS = 5.0
COPY_SHARE = 0.1
"""Of a running case's time, at most, goes to copying it."""


def join_run(config: pytest.Config, told: dict[str, Any]) -> None:
    """Before the worker learns its place, which on another host is not the one that it was told."""
    place, invitation = RunPlace.model_validate_json(told["tac_place"]), told["tac_host"]
    if name := invitation["folder"]:
        place.private_folder = new_private_folder().with_name(name)
        place.owner_pid = host_supervisor.join(place.private_folder)
        place.folder = place.private_folder / told["workerid"]
        place.folder.mkdir()
        told["tac_place"] = place.model_dump_json()
    line = Line(invitation["channel"], place.folder)
    config.pluginmanager.register(Greeter(line), "tac-greeter")
    if name:
        line.watch(invitation["timeout"])
        line.fetch_record()
        config.pluginmanager.register(Courier(line), "tac-courier")


class Greeter:
    """In each worker of such a run, those on the controlling host too."""

    def __init__(self, line: Line) -> None:
        self._line = line

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None]:
        """Before xdist hears of the collection, and hands out cases."""
        config, cases = session.config, cases_of(session.items)
        record = record_of(config, list(cases.values())) if cases else None
        complaint = config.stash.get(COMPLAINT, "")
        self._line.greet(Greeting(record=record, graders=grader_digests(cases), complaint=complaint))
        yield


class Courier:
    def __init__(self, line: Line) -> None:
        self._line = line
        self._case: Case | None = None
        self._interrupted = False

    def pytest_collection_finish(self, session: pytest.Session) -> None:
        runtime = session.config.stash[RUNTIME]
        if runtime.settings.services == "compose":
            host_supervisor.note_containers(runtime.private_folder)

    @pytest.hookimpl(wrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Generator[None, object, object]:
        self._case = item.stash[DECLARATION].case if DECLARATION in item.stash else None
        if self._case:
            self._line.fetch(self._case)
        outcome = yield
        self._case = None
        return outcome

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None]:
        """Should the host be lost, what the case has cost is then known, and work that was handed in is kept."""
        if not self._case:
            return (yield)
        ended = threading.Event()
        copier = threading.Thread(target=self._copy_until, args=(self._case, ended), name="tac copy", daemon=True)
        copier.start()
        try:
            return (yield)
        finally:
            ended.set()
            copier.join()

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self) -> None:
        if self._case:
            self._line.send_home(self._case)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._interrupted = excinfo.errisinstance(KeyboardInterrupt)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        """xdist stops the run for a worker that was interrupted, and goes on without one that died."""
        if self._interrupted:
            with suppress(CutOff):
                self.pytest_runtest_logreport()
            os._exit(pytest.ExitCode.INTERRUPTED)
        self._line.close()

    def _copy_until(self, case: Case, ended: threading.Event) -> None:
        pause = COPY_SECONDS
        with suppress(CutOff):
            while not ended.wait(pause):
                began = time.monotonic()
                self._line.send_home(case)
                pause = max(COPY_SECONDS, (time.monotonic() - began) / COPY_SHARE)
