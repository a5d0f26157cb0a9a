"""Judging windows of checks in parallel. Each has its own session and deadline, and a fatal error cancels all."""

import json
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

from tac_plugin.errors import ModelOutage, ModelRejected, Outage
from tac_plugin.gateway.client import ModelSession
from tac_plugin.gateway.protocol import Unanswered
from tac_plugin.suites.briefcase.dataset import Check
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.judging.verdicts import VerdictCollector
from tac_plugin.util.clock import AgentClock, OutOfTime
from tac_plugin.util.files import write_atomically

WATCH_SECONDS = 0.5


class CheckWindow:
    """The checks that one conversation judges, and its verdicts. A retry gets a new window."""

    def __init__(self, context: JudgeContext, checks: Sequence[Check], folder: Path, *, is_retry: bool) -> None:
        self.checks = checks
        self.folder = folder
        self.is_retry = is_retry
        self.collector = VerdictCollector(check.id for check in checks)
        self.notes: list[str] = []
        self.failure: str | None = None
        """Why checks are left unjudged."""
        self.cancelled = threading.Event()
        self._context = context

    def run(self, work: Callable[["CheckWindow"], None]) -> None:
        self.folder.mkdir(parents=True, exist_ok=True)
        cause = "the judge ended without giving one"
        try:
            work(self)
        except ModelRejected:
            raise
        except (Outage, Unanswered, OutOfTime) as error:
            cause = str(error)
        self.failure = cause if self.collector.unjudged else None
        record = {
            "format_version": 1,
            "verdicts": {check_id: asdict(verdict) for check_id, verdict in self.collector.verdicts.items()},
            "unjudged": self.collector.unjudged,
            "failure": self.failure,
        }
        write_atomically(self.folder / "verdicts.json", json.dumps(record, indent=1, ensure_ascii=False))

    @contextmanager
    def in_session(self, interrupt: Callable[[], None] = lambda: None) -> Iterator[tuple[ModelSession, AgentClock]]:
        """Closes the session when the time is up. If the window is cancelled, it also calls `interrupt`."""
        if self.cancelled.is_set():
            raise CancelledError
        settings = self._context.settings
        session = self._context.open_session(self.folder / "calls.jsonl", settings.max_turns)
        clock = AgentClock(settings.timeout, lambda: _waited(session))
        earliest_end = time.monotonic() + settings.timeout  # until then, the gateway need not be asked for its waits
        done, late = threading.Event(), threading.Event()

        def watch() -> None:
            while not done.wait(WATCH_SECONDS):
                if self.cancelled.is_set():
                    session.close()
                    interrupt()
                    return
                if not late.is_set() and time.monotonic() > earliest_end and clock.remaining() <= 0:
                    late.set()
                    session.close()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield session, clock
        except (Outage, Unanswered) as error:
            if not late.is_set() or isinstance(error, ModelRejected):
                raise
        finally:
            done.set()
            watcher.join()
            session.close()
            _raise_rejection(session)
        if late.is_set():
            raise OutOfTime(f"the judge's {settings.timeout:g} s were up")
        session.check()


def run_windows(windows: Sequence[CheckWindow], work: Callable[[CheckWindow], None], concurrency: int) -> None:
    with ThreadPoolExecutor(concurrency, thread_name_prefix="judge") as pool:
        try:
            for future in as_completed([pool.submit(window.run, work) for window in windows]):
                future.result()
        except BaseException:  # also Ctrl-C, or the phase's deadline
            for window in windows:
                window.cancelled.set()
            pool.shutdown(cancel_futures=True)
            raise


def _waited(session: ModelSession) -> float:
    try:
        return session.status().waited
    except ModelOutage:  # the next model call will report the outage
        return 0


def _raise_rejection(session: ModelSession) -> None:
    """A harness that runs in the sandbox may have swallowed the `ModelRejected`."""
    try:
        session.check()
    except ModelRejected:
        raise
    except ModelOutage:
        pass
