"""A worker's end of its line to the controlling process. Its own folder holds one case at a time."""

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
from tac_plugin.remote.controller_channel import Greeting
from tac_plugin.remote.transfer import Inbox, Listing, Name, listing, post
from tac_plugin.runs.blobs import BLOB_NAME, blobs_named_in
from tac_plugin.runs.tries import SUBMISSION
from tac_plugin.schema.records import Case

CLEAN_UP_SECONDS = 30


class CutOff(KeyboardInterrupt):
    """Work that cannot go home is not worth paying for, so the worker ends."""


class Line:
    def __init__(self, channel: Channel, folder: Path) -> None:
        self._channel = channel
        self._folder = folder
        self._inbox = Inbox(folder)
        self._answers: SimpleQueue[tuple[str, Any]] = SimpleQueue()
        self._heard = time.monotonic()
        self._dead = threading.Event()
        self._closed = threading.Event()
        self._busy = threading.Lock()
        self._at_home: Listing = {}
        self._blobs_at_home: set[str] = set()
        channel.setcallback(self._hear, endmarker=None)

    def watch(self, timeout: float) -> None:
        """End this process when the line does. sshd may not notice a network that has fallen silent for hours."""

        def wait() -> None:
            while not self._dead.wait(1) and time.monotonic() - self._heard < timeout:
                pass
            self._hang_up()
            self._interrupt()
            time.sleep(CLEAN_UP_SECONDS)
            os._exit(1)

        threading.Thread(target=wait, name="tac line", daemon=True).start()

    def close(self) -> None:
        """Once nothing is left to send."""
        self._closed.set()
        with suppress(OSError):
            self._channel.close()

    def fetch_record(self) -> None:
        self._ask("record")
        self._inbox.commit(PurePosixPath())

    def greet(self, greeting: Greeting) -> None:
        self._ask("greet", greeting.model_dump_json())

    def fetch(self, case: Case) -> None:
        """Whatever earlier tries have left of it."""
        shutil.rmtree(self._folder / "cases", ignore_errors=True)
        self._ask("case", case.key)
        self._inbox.commit(case.folder)
        with suppress(Refusal):  # grading then says which evidence is damaged
            if wanted := blobs_named_in(self._folder / case.folder) - self._blobs():
                self._ask("blobs", list(wanted))
                self._inbox.commit(case.folder)
        self._at_home = listing(self._folder, case.folder)

    def send_home(self, case: Case) -> None:
        """What has changed since the last time. The case may be running."""
        with self._busy:
            submission = os.fsencode(case.folder / SUBMISSION)
            before, present = listing(self._folder, case.folder), listing(self._folder, case.folder)
            if present == self._at_home:
                return
            self._send_blobs()
            changed = [name for name in present if present[name] != self._at_home.get(name) and name != submission]
            gone = post(self._folder, changed, self._send_chunk)
            # It vouches for the other files, so it goes only if it was there all the while that they were read.
            stamps = {each.get(submission) for each in (before, present, listing(self._folder, case.folder))}
            if len(stamps) > 1:
                gone.add(submission)
            elif present.get(submission) not in (None, self._at_home.get(submission)):
                gone |= post(self._folder, [submission], self._send_chunk)
            present = {name: stamp for name, stamp in present.items() if name not in gone}
            self._ask("store", list(self._at_home.keys() - present.keys()))
            self._at_home = present

    def _blobs(self) -> set[str]:
        return {path.name for path in self._folder.glob("blobs/*") if BLOB_NAME.fullmatch(path.name)}

    def _send_blobs(self) -> None:
        if new := self._blobs() - self._blobs_at_home:
            post(self._folder, (f"blobs/{each}".encode() for each in self._ask("lacking", list(new))), self._send_chunk)
            self._blobs_at_home |= new

    def _send_chunk(self, name: Name, chunk: bytes) -> None:
        self._send("chunk", name, chunk)

    def _send(self, *message: object) -> None:
        try:
            if self._dead.is_set():
                raise OSError("the line is closed")
            self._channel.send(message)
        except OSError:
            self._hang_up()
            raise CutOff from None

    def _ask(self, *request: object) -> Any:
        outcome = "interrupted"
        try:
            self._send(*request)
            outcome, answer = self._answers.get()
        finally:
            if outcome != "done":  # a late answer must not be taken for that to another request
                self._hang_up()
        if outcome != "done":
            raise CutOff
        return answer

    def _hear(self, message: tuple[Any, ...] | None) -> None:
        self._heard = time.monotonic()
        if message is None:
            self._hang_up()
        elif message[0] == "chunk":
            self._inbox.receive(*message[1:])
        elif message[0] == "stop":
            self._interrupt()
        elif message[0] != "beat":
            self._answers.put(message)

    def _interrupt(self) -> None:
        if not self._closed.is_set():
            os.kill(os.getpid(), signal.SIGTERM)

    def _hang_up(self) -> None:
        self._dead.set()
        self._answers.put(("closed", None))
