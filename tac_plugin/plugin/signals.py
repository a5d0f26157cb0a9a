"""SIGTERM and SIGHUP, which end a run of cases as Ctrl-C does."""

import os
import select
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest

ENDING_SIGNALS = (signal.SIGTERM, signal.SIGHUP)
TAKEN = pytest.StashKey[list[signal.Signals]]()


def interrupt_on_signals(config: pytest.Config, runs_cases: Callable[[], bool]) -> None:
    """A signal that has a handler, or is ignored as under nohup, is left as it is."""
    if threading.current_thread() is not threading.main_thread():
        return
    pid, outputs = os.getpid(), _outputs()

    def interrupt(number: int, _: object) -> None:
        # Ordinary tests, and their forks, end as they would.
        if os.getpid() != pid or not runs_cases():
            signal.signal(number, signal.SIG_DFL)
            signal.raise_signal(number)
            return
        # A worker may be told twice, by the controller and with its process group, and must still clean up.
        ignore_signals(config)
        if number == signal.SIGHUP:
            _discard_lost_output(outputs)
        raise KeyboardInterrupt(signal.Signals(number).name)

    config.stash[TAKEN] = [each for each in ENDING_SIGNALS if signal.getsignal(each) == signal.SIG_DFL]
    for each in config.stash[TAKEN]:
        signal.signal(each, interrupt)
        config.add_cleanup(partial(_restore, each))


def ignore_signals(config: pytest.Config) -> None:
    """With a handler, since child processes would inherit SIG_IGN."""
    for each in config.stash.get(TAKEN, []):
        signal.signal(each, lambda *_: None)


def _restore(number: signal.Signals) -> None:
    signal.signal(number, signal.SIG_DFL)


def _outputs() -> list[os.stat_result]:
    found = []
    for descriptor in 1, 2:
        with suppress(OSError):
            found.append(os.fstat(descriptor))
    return found


def _discard_lost_output(outputs: list[os.stat_result]) -> None:
    """Writing to a closed terminal, or to a `tee` that ended with it, would raise before the reports are written."""
    watch = select.poll()
    for descriptor in [int(entry.name) for entry in Path("/dev/fd").iterdir()]:  # pytest keeps copies of both
        with suppress(OSError):
            if any(os.path.samestat(os.fstat(descriptor), output) for output in outputs):
                watch.register(descriptor, 0)
    with Path(os.devnull).open("wb") as nowhere:
        # The reader of a pipe may take a moment to end.
        while lost := watch.poll(200):
            for descriptor, _ in lost:
                watch.unregister(descriptor)
                os.dup2(nowhere.fileno(), descriptor, os.get_inheritable(descriptor))
