"""Reading a request, and making its call for as long as the caller stays."""

import asyncio
import json
from collections.abc import AsyncIterator

from starlette.requests import Request

from tac_plugin.gateway.call import Answer, Call
from tac_plugin.gateway.protocol import ContextFull, InvalidRequest, Json, SessionClosed
from tac_plugin.gateway.session import Session

LARGEST_REQUEST = 48 * 1024 * 1024


async def read_json(request: Request) -> Json:
    body = bytearray()
    size = 0
    # The excess is read and dropped: a client that is cut off while sending never sees the reason.
    async for chunk in request.stream():
        size += len(chunk)
        if size <= LARGEST_REQUEST:
            body += chunk
    if size > LARGEST_REQUEST:
        raise ContextFull(f"the request is larger than {LARGEST_REQUEST >> 20} MiB")
    try:
        value = json.loads(body)
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, dict):
        raise InvalidRequest("the body is not a JSON object")
    return value


async def answer(request: Request, session: Session, call: Call) -> Answer:
    """The request's body has been read."""
    await anext(events_of(request, session, call, relayed=False), None)
    return result_of(call)


async def events_of(request: Request, session: Session, call: Call, *, relayed: bool) -> AsyncIterator[Json]:
    """Starts the call, and yields the events that it relays until it has ended or the caller has left."""
    events: asyncio.Queue[Json | None] = asyncio.Queue()
    call.relay = events.put_nowait if relayed else None
    session.start(call)
    hang_up = asyncio.ensure_future(request.receive())

    def end(_: object) -> None:
        session.abandon(call)
        hang_up.cancel()
        events.put_nowait(None)

    call.task.add_done_callback(end)
    hang_up.add_done_callback(end)
    while (event := await events.get()) is not None:
        yield event


def result_of(call: Call) -> Answer:
    if not call.task.done() or call.task.cancelled():
        raise SessionClosed("the model session was closed during the call")
    return call.task.result()
