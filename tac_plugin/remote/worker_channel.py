"""A worker's end of its channel to the controlling process. Its own folder holds one case at a time."""

import os
import shutil
import signal
import threading
import time
from contextlib import suppress
from pathlib import Path, PurePosixPath
from queue import SimpleQueue
from typing import Any

from execnet import Channel

from tac_plugin.errors import Refusal
from tac_plugin.remote.controller_channel import Handshake
from tac_plugin.remote.transfer import IncomingFiles, Listing, Name, listing, send_files
from tac_plugin.runs.blobs import BLOB_NAME, blobs_named_in
from tac_plugin.runs.tries import SUBMISSION
from tac_plugin.schema.records import Case

CLEAN_UP_SECONDS = 30


class ConnectionLost(KeyboardInterrupt):
    """Ends the worker, since results that cannot be uploaded are not worth paying for."""


class WorkerChannel:
    def __init__(self, channel: Channel, folder: Path) -> None:
        self._channel = channel
        self._folder = folder
        self._incoming = IncomingFiles(folder)
        self._answers: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._last_received = time.monotonic()
        self._dead = threading.Event()
        self._closed = threading.Event()
        self._busy = threading.Lock()
        self._uploaded: Listing = {}
        self._uploaded_blobs: set[str] = set()
        channel.setcallback(self._receive, endmarker=None)

    def watch(self, timeout: float) -> None:
        """Ends this process when the channel closes or times out. sshd can take hours to notice a dead network."""

        def wait() -> None:
            while not self._dead.wait(1) and time.monotonic() - self._last_received < timeout:
                pass
            self._disconnect()
            self._interrupt()
            time.sleep(CLEAN_UP_SECONDS)
            os._exit(1)

        threading.Thread(target=wait, name="tac channel", daemon=True).start()

    def close(self) -> None:
        """Call this once nothing is left to send."""
        self._closed.set()
        with suppress(OSError):
            self._channel.close()

    def fetch_record(self) -> None:
        self._ask("record")
        self._incoming.commit(PurePosixPath())

    def send_handshake(self, handshake: Handshake) -> None:
        self._ask("handshake", handshake.model_dump_json())

    def fetch(self, case: Case) -> None:
        """Downloads the files that earlier tries of the case left."""
        shutil.rmtree(self._folder / "cases", ignore_errors=True)
        self._ask("case", case.key)
        self._incoming.commit(case.folder)
        with suppress(Refusal):  # grading then says which evidence is damaged
            if wanted := blobs_named_in(self._folder / case.folder) - self._blobs():
                self._ask("blobs", list(wanted))
                self._incoming.commit(case.folder)
        self._uploaded = listing(self._folder, case.folder)

    def upload(self, case: Case) -> None:
        """Sends the files that changed since the last upload. The case may still be running."""
        with self._busy:
            submission = os.fsencode(case.folder / SUBMISSION)
            before, present = listing(self._folder, case.folder), listing(self._folder, case.folder)
            if present == self._uploaded:
                return
            self._send_blobs()
            changed = [name for name in present if present[name] != self._uploaded.get(name) and name != submission]
            gone = send_files(self._folder, changed, self._send_chunk)
            # The submission file says that the others are complete, so it is sent only if it did not change meanwhile.
            stamps = {each.get(submission) for each in (before, present, listing(self._folder, case.folder))}
            if len(stamps) > 1:
                gone.add(submission)
            elif present.get(submission) not in (None, self._uploaded.get(submission)):
                gone |= send_files(self._folder, [submission], self._send_chunk)
            present = {name: stamp for name, stamp in present.items() if name not in gone}
            self._ask("store", list(self._uploaded.keys() - present.keys()))
            self._uploaded = present

    def _blobs(self) -> set[str]:
        return {path.name for path in self._folder.glob("blobs/*") if BLOB_NAME.fullmatch(path.name)}

    def _send_blobs(self) -> None:
        if new := self._blobs() - self._uploaded_blobs:
            send_files(
                self._folder,
                (f"blobs/{each}".encode() for each in self._ask("missing blobs", list(new))),
                self._send_chunk,
            )
            self._uploaded_blobs |= new

    def _send_chunk(self, name: Name, chunk: bytes) -> None:
        self._send("chunk", name, chunk)

    def _send(self, *message: object) -> None:
        try:
            if self._dead.is_set():
                raise OSError("the channel is closed")
            self._channel.send(message)
        except OSError:
            self._disconnect()
            raise ConnectionLost from None

    def _ask(self, *request: object) -> Any:
        outcome = "interrupted"
        try:
            self._send(*request)
            outcome, answer = self._answers.get()
        finally:
            if outcome != "done":  # a late answer must not be taken for that to another request
                self._disconnect()
        if outcome != "done":
            raise ConnectionLost
        return answer

    def _receive(self, message: tuple[Any, ...] | None) -> None:
        self._last_received = time.monotonic()
        if message is None:
            self._disconnect()
        elif message[0] == "chunk":
            self._incoming.receive(*message[1:])
        elif message[0] == "stop":
            self._interrupt()
        elif message[0] != "keepalive":
            self._answers.put(message)

    def _interrupt(self) -> None:
        if not self._closed.is_set():
            os.kill(os.getpid(), signal.SIGTERM)

    def _disconnect(self) -> None:
        self._dead.set()
        self._answers.put(("closed", None))
