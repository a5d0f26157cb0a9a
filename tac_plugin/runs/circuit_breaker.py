"""Stopping a run that meets one outage after another. A host's workers share the count through two files."""

from contextlib import suppress
from pathlib import Path

from tac_plugin.errors import EvidenceLacking
from tac_plugin.schema.records import Result
from tac_plugin.util.files import write_atomically

# These kinds of error may come from a bug in one task, which would repeat in each of its epochs.
COUNTED_ONCE_A_TASK = ("case", "grader", "harness")


class CircuitBreaker:
    def __init__(self, private_folder: Path, limit: int) -> None:
        self._streak = private_folder / "outages"
        self._reason = private_folder / "stop"
        self._limit = limit

    def reason(self) -> str | None:
        """Why no further case should begin."""
        return self._reason.read_text() if self._reason.exists() else None

    def record(self, result: Result) -> None:
        fault = result.not_regraded or result.error
        if result.status == "skipped" or (fault and fault.kind in ("skipped", *EvidenceLacking.KINDS)):
            return
        with suppress(OSError):  # the fault may be a full disk
            if not fault:
                self._streak.unlink(missing_ok=True)
            elif fault.stops_run:
                write_atomically(self._reason, fault.message)
            else:
                with self._streak.open("a+") as streak:
                    epoch = "" if fault.kind in COUNTED_ONCE_A_TASK else result.epoch
                    print(result.suite, result.task, epoch, file=streak, flush=True)
                    streak.seek(0)
                    count = len(set(streak))
                if 0 < self._limit <= count:
                    write_atomically(
                        self._reason,
                        f"{count} outages in a row (--tac-max-outages). The last was this {fault.kind} error: "
                        f"{fault.message.partition(chr(10))[0]}",
                    )
