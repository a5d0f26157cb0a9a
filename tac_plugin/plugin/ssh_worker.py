"""A worker that `--tx ssh=...` started: it works in a folder on its own host, and uploads each case."""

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
from tac_plugin.remote.controller_channel import Handshake
from tac_plugin.remote.worker_channel import ConnectionLost, WorkerChannel
from tac_plugin.schema.records import Case
from tac_plugin.trial.runtime import RunPlace
from tac_plugin.util.private_folder import new_private_folder

COPY_SECONDS = 5.0
COPY_SHARE = 0.1
"""The largest share of a running case's time that is spent on uploading it."""


def join_run(config: pytest.Config, worker_input: dict[str, Any]) -> None:
    """Runs before the `Runtime` is built, since a worker on another host needs folders of its own."""
    place, host = RunPlace.model_validate_json(worker_input["tac_place"]), worker_input["tac_host"]
    if name := host["folder"]:
        place.private_folder = new_private_folder().with_name(name)
        place.owner_pid = host_supervisor.join(place.private_folder)
        place.folder = place.private_folder / worker_input["workerid"]
        place.folder.mkdir()
        worker_input["tac_place"] = place.model_dump_json()
    channel = WorkerChannel(host["channel"], place.folder)
    config.pluginmanager.register(HandshakePlugin(channel), "tac-handshake")
    if name:
        channel.watch(host["timeout"])
        channel.fetch_record()
        config.pluginmanager.register(CaseSyncPlugin(channel), "tac-case-sync")


class HandshakePlugin:
    """Tells the controller what this worker would run. Workers on the controlling host do so too."""

    def __init__(self, channel: WorkerChannel) -> None:
        self._channel = channel

    @pytest.hookimpl(wrapper=True)
    def pytest_collection_finish(self, session: pytest.Session) -> Generator[None]:
        """Runs before xdist learns of the collection and hands out cases."""
        config, cases = session.config, cases_of(session.items)
        record = record_of(config, list(cases.values())) if cases else None
        complaint = config.stash.get(COMPLAINT, "")
        self._channel.send_handshake(Handshake(record=record, graders=grader_digests(cases), complaint=complaint))
        yield


class CaseSyncPlugin:
    def __init__(self, channel: WorkerChannel) -> None:
        self._channel = channel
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
            self._channel.fetch(self._case)
        outcome = yield
        self._case = None
        return outcome

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self) -> Generator[None]:
        """Uploads while the case runs, so that its cost and its submitted work survive the loss of this host."""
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
            self._channel.upload(self._case)

    def pytest_keyboard_interrupt(self, excinfo: pytest.ExceptionInfo[BaseException]) -> None:
        self._interrupted = excinfo.errisinstance(KeyboardInterrupt)

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        """xdist stops the run for a worker that was interrupted, and goes on without one that died."""
        if self._interrupted:
            with suppress(ConnectionLost):
                self.pytest_runtest_logreport()
            os._exit(pytest.ExitCode.INTERRUPTED)
        self._channel.close()

    def _copy_until(self, case: Case, ended: threading.Event) -> None:
        pause = COPY_SECONDS
        with suppress(ConnectionLost):
            while not ended.wait(pause):
                began = time.monotonic()
                self._channel.upload(case)
                pause = max(COPY_SECONDS, (time.monotonic() - began) / COPY_SHARE)
