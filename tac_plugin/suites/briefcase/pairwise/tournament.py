"""Playing all the matches: this thread converts files while others wait for the judge."""

import os
import shutil
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from tac_plugin.errors import Outage
from tac_plugin.gateway.client import Gateway
from tac_plugin.gateway.protocol import Unanswered
from tac_plugin.schema.briefcase_settings import JudgeSettings
from tac_plugin.schema.models import GatewayConfig
from tac_plugin.suites.briefcase.pairwise.match_judge import judge_match
from tac_plugin.suites.briefcase.pairwise.schedule import Pairing
from tac_plugin.suites.briefcase.pairwise.shown_files import Converter, ShownFile
from tac_plugin.util.private_folder import hold, new_private_folder
from tac_plugin.util.surrogates import encodable


class Tournament:
    """`match_ended` is called after each match, by one thread at a time."""

    def __init__(
        self, config: GatewayConfig, settings: JudgeSettings, out: Path, match_ended: Callable[[], None]
    ) -> None:
        self._private_folder = new_private_folder()
        self._gateway = Gateway(self._private_folder, os.getpid(), config)
        self._settings = settings
        self._out = out
        self._match_ended = match_ended
        self._lock = threading.Lock()
        self._fatal: Outage | None = None

    def play(self, pairings: Sequence[Pairing], converter: Converter) -> None:
        hold(self._private_folder, os.getpid())
        with ExitStack() as stack:
            stack.callback(shutil.rmtree, self._private_folder, ignore_errors=True)
            pool = stack.enter_context(ThreadPoolExecutor(self._settings.concurrency))
            # After Ctrl-C, the gateway's end is what releases the threads that are in a call.
            stack.callback(self._gateway.stop)
            stack.callback(pool.shutdown, wait=False, cancel_futures=True)
            playing = []
            for number, pairing in enumerate(pairings, 1):
                try:
                    self._stop_if_rejected()
                    first, second = ([converter.convert(path) for path in paths] for paths in pairing.files)
                except Outage as outage:
                    pairing.match.error = str(outage)
                    self._announce()
                else:
                    playing.append(pool.submit(self._play_one, pairing, f"calls/{number:04}.jsonl", first, second))
            for future in playing:
                future.result()

    def _play_one(self, pairing: Pairing, log: str, first: list[ShownFile], second: list[ShownFile]) -> None:
        match = pairing.match
        try:
            self._stop_if_rejected()
            session = self._gateway.open("judge", self._out / log)
            match.log = log
            try:
                judge_match(session, pairing, first, second, self._settings.retries)
            finally:
                match.usage = session.close().usage
        except (Outage, Unanswered) as fault:
            match.error = encodable(str(fault))
            if isinstance(fault, Outage) and fault.stops_run:
                self._fatal = fault
        self._announce()

    def _stop_if_rejected(self) -> None:
        if self._fatal:
            raise self._fatal

    def _announce(self) -> None:
        with self._lock:
            self._match_ended()
