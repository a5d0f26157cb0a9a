"""Reading a request's parameters, from its query, form or JSON body, with their types checked."""

import asyncio
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from python_multipart.exceptions import FormParserError
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import Message

from tac_plugin.services.rocketchat.model import rules
from tac_plugin.services.rocketchat.model.messages import File
from tac_plugin.services.rocketchat.model.rules import ChatError, TooLarge
from tac_plugin.services.serving import json_object

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
MAX_BODY = rules.MEGABYTE


def invalid(reason: str) -> ChatError:
    return ChatError("error-invalid-params", reason)


class Params:
    """Where a getter takes several names, they are spellings of one parameter."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values

    def __contains__(self, name: str) -> bool:
        return self.values.get(name) is not None

    def optional(self, name: str) -> str | None:
        return _text(name, self.values[name]) if name in self else None

    def text(self, *names: str) -> str:
        return next(filter(None, map(self.optional, names)), "")

    def required(self, *names: str) -> str:
        if value := self.text(*names):
            return value
        raise invalid("The parameter {} is required".format(" or ".join(f'"{name}"' for name in names)))

    def present(self, name: str) -> str:
        """Required, but may be empty."""
        return self.text(name) if name in self else self.required(name)

    def flag(self, name: str) -> bool | None:
        if name not in self:
            return None
        spelt = str(self.values[name]).lower()
        if spelt not in ("true", "false"):
            raise invalid(f'"{name}" must be true or false')
        return spelt == "true"

    def required_flag(self, name: str) -> bool:
        if name not in self:
            raise invalid(f'The parameter "{name}" is required')
        return bool(self.flag(name))

    def number(self, name: str, default: int) -> int:
        digits = str(self.values[name]) if name in self else str(default)
        if not (digits.isascii() and digits.isdigit() and len(digits) <= 15):
            raise invalid(f'"{name}" must be a whole number of at most 15 digits')
        return int(digits)

    def texts(self, name: str) -> list[str]:
        values = self.values[name] if name in self else []
        return [_text(name, value) for value in (values if isinstance(values, list) else [values])]

    def time(self, name: str) -> int | None:
        if not self.text(name):
            return None
        try:
            moment = datetime.fromisoformat(self.text(name))
            return (moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC) - EPOCH) // MILLISECOND
        except (ValueError, OverflowError):
            raise invalid(f'"{name}" must be a date such as 2024-10-01T00:00:00.000Z') from None

    def nested(self, name: str) -> "Params":
        """An object, which a query string carries as JSON text."""
        value = self.values[name] if name in self else {}
        return Params(
            value if isinstance(value, dict) else json_object(_text(name, value).encode(), f'"{name}"', invalid)
        )

    def file(self, name: str) -> File | None:
        value = self.values.get(name)
        return File(_text(name, value.name), value.content) if isinstance(value, File) else None


def query_of(request: Request) -> Params:
    return _collect(request.query_params.multi_items())


async def body_of(request: Request) -> Params:
    media_type = request.headers.get("content-type", "").lower()
    try:
        if media_type.startswith("multipart/form-data"):
            uploads: asyncio.Semaphore = request.app.state.uploads
            async with uploads:
                return await _read_form(_limited(request, "A file", rules.MAX_UPLOAD, slack=MAX_BODY))
        request = _limited(request, "A request", MAX_BODY)
        body = await request.body()
        # curl labels JSON as a form unless it is told otherwise.
        if media_type.startswith("application/x-www-form-urlencoded") and not body.startswith(b"{"):
            return await _read_form(request)
        return Params(json_object(body or b"{}", "The request's body", invalid))
    except (HTTPException, FormParserError, UnicodeError, ClientDisconnect) as error:
        raise invalid("The request's body is not a well-formed form") from error


def _limited(request: Request, what: str, limit: int, slack: int = 0) -> Request:
    received = 0

    async def receive() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit + slack:
            raise TooLarge(what, limit)
        return message

    return Request(request.scope, receive)


async def _read_form(request: Request) -> Params:
    items: list[tuple[str, str | File]] = []
    async with request.form(max_files=1) as form:
        for name, value in form.multi_items():
            if not isinstance(value, UploadFile):
                items.append((name, value.replace("\r\n", "\n")))  # Browsers send every line end as CRLF.
            elif value.filename:
                items.append((name, File(value.filename, await value.read())))
    return _collect(items)


def _collect(items: Iterable[tuple[str, str | File]]) -> Params:
    values: dict[str, Any] = {}
    for name, value in items:
        if name.endswith("[]"):
            if not isinstance(values.get(name[:-2]), list):
                values[name[:-2]] = []
            values[name[:-2]].append(value)
        else:
            values[name] = value
    return Params(values)


def _text(name: str, value: object) -> str:
    if not isinstance(value, str):
        raise invalid(f'"{name}" must be text')
    try:
        value.encode()
    except UnicodeEncodeError:
        raise invalid(f'"{name}" is not valid Unicode') from None
    return value
