"""Telling an endpoint that hangs from one that is slow, after its caller has stopped waiting."""

import asyncio
import time

from tac_plugin.gateway.call import Call

PATIENCE = 10
"""The fewest seconds of silence, or of queueing, that count as an outage."""
PATIENCE_ONCE_BEGUN = 30
SILENCE_FACTOR = 3
_POLL_SECONDS = 0.05


async def hangs(call: Call, longest_silence: float) -> str | None:
    """Follows the running attempt until its next event. Says what is wrong if none comes.

    `longest_silence` is that of the calls which the model has answered in this run.
    """
    if not (progress := call.progress):
        return None
    events, failures = progress.events, len(call.failures)
    while not call.task.done() and (progress := call.progress or progress).events == events:
        patience = max(PATIENCE_ONCE_BEGUN if progress.has_begun else PATIENCE, SILENCE_FACTOR * longest_silence)
        if (silence := time.monotonic() - progress.last_sign) > patience:
            return f"it was silent for {silence:.0f} s"
        await asyncio.wait([call.task], timeout=_POLL_SECONDS)
    return call.failures[-1] if len(call.failures) > failures and progress.events == events else None
