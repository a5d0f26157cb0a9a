"""The controlling process's end of a channel to a worker. A worker may write only to the case that it last fetched."""

import errno
import os
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from execnet import Channel
from pydantic import BaseModel

from tac_plugin.errors import Refusal
from tac_plugin.remote.transfer import IncomingFiles, Name, listing, send_files
from tac_plugin.runs.blobs import BLOB_NAME
from tac_plugin.runs.store import load_record, load_result
from tac_plugin.schema.records import Case, RunRecord

KEEPALIVES_PER_TIMEOUT = 6


class Handshake(BaseModel):
    """What a worker would run, or why it cannot."""

    record: RunRecord | None
    graders: dict[str, str]
    complaint: str


class ControllerChannel:
    """Its methods run on the thread that reads the worker's reports, so files are stored before a report is handled."""

    def __init__(self, channel: Channel, folder: Path, regrading: bool, warn: Callable[[str, bool], None]) -> None:
        """`warn` is told of each fault, and whether every later case would meet it too."""
        self.handshake: Handshake | None = None
        self._channel = channel
        self._folder = folder
        self._regrading = regrading
        self._warn = warn
        self._incoming = IncomingFiles(folder)
        self._plan: dict[str, Case] = {}
        self._case: Case | None = None
        self.closed = threading.Event()

    def open(self, timeout: float) -> None:
        self._channel.setcallback(self._receive, endmarker=None)
        threading.Thread(
            target=self._send_keepalives, args=(timeout / KEEPALIVES_PER_TIMEOUT,), name="tac keepalive", daemon=True
        ).start()

    def request_stop(self) -> None:
        """Tells the worker to interrupt its case, upload what it has, and exit."""
        with suppress(OSError):
            self._channel.send(("stop",))

    def _send_keepalives(self, seconds: float) -> None:
        with suppress(OSError):
            while not self.closed.wait(seconds):
                self._channel.send(("keepalive",))

    def _receive(self, message: tuple[Any, ...] | None) -> None:
        if message is None:
            self.closed.set()
            self._incoming.discard()
        elif message[0] == "chunk":
            self._incoming.receive(*message[1:])
        else:
            with suppress(OSError):
                self._channel.send(self._answer(*message))

    def _answer(self, request: str, *arguments: Any) -> tuple[str, object]:
        handlers: dict[str, Callable[..., object]] = {
            "record": self._send_record,
            "handshake": self._receive_handshake,
            "case": self._send_case,
            "blobs": self._send_blobs,
            "missing blobs": self._missing_blobs,
            "store": self._store,
        }
        try:
            return "done", handlers[request](*arguments)
        except (OSError, Refusal, ValueError, KeyError) as fault:
            permanent = isinstance(fault, OSError) and fault.errno in (errno.ENOSPC, errno.EDQUOT, errno.EROFS)
            self._warn(f"{self._case.key if self._case else 'the plan'} could not be copied: {fault}", permanent)
            return "failed", None

    def _send_record(self) -> None:
        """A regrade also needs the results, since it selects only the cases that have one."""
        self._send_files([b"run.json"])
        if self._regrading:
            self._send_files(map(_result_of, load_record(self._folder).plan))

    def _receive_handshake(self, handshake: str) -> None:
        self.handshake = Handshake.model_validate_json(handshake)

    def _send_case(self, key: str) -> None:
        self._plan = self._plan or {case.key: case for case in load_record(self._folder).plan}
        case = self._case = self._plan[key]
        result = load_result(self._folder, case)
        stands = result and result.status != "error" and not self._regrading
        self._send_files([_result_of(case)] if stands else listing(self._folder, case.folder))

    def _send_blobs(self, digests: list[str]) -> None:
        self._send_files(f"blobs/{digest}".encode() for digest in filter(BLOB_NAME.fullmatch, digests))

    def _missing_blobs(self, digests: list[str]) -> list[str]:
        return [each for each in filter(BLOB_NAME.fullmatch, digests) if not (self._folder / "blobs" / each).exists()]

    def _store(self, removed: list[Name]) -> None:
        if not self._case:
            raise Refusal("files came before their case")
        self._incoming.commit(self._case.folder, removed)

    def _send_files(self, names: Iterable[Name]) -> None:
        send_files(self._folder, names, lambda name, chunk: self._channel.send(("chunk", name, chunk)))


def _result_of(case: Case) -> Name:
    return os.fsencode(PurePosixPath(case.folder, "result.json"))
