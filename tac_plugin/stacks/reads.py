"""reads/<service>.json: what a grader asked of a service that has no snapshot, and what it was told."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from pydantic import BaseModel

from tac_plugin.schema.records import FORMAT_VERSION
from tac_plugin.services.rocketchat.client import DATABASE_FAULT
from tac_plugin.stacks.outage_watch import is_outage

READING_METHODS = {"GET", "HEAD", "OPTIONS", "PROPFIND", "REPORT", "SEARCH"}
# They differ between clients and connections, and do not choose the answer.
INCIDENTAL_HEADERS = {"user-agent", "connection", "content-length", "accept-encoding"}


class RecordedCall(BaseModel, ser_json_bytes="base64", val_json_bytes="base64"):
    method: str
    path: str
    """Used in messages. It has no query, which may hold a token."""
    key: str
    status: int | None = None
    """None where the service failed."""
    headers: list[tuple[str, str]] = []
    body: bytes = b""

    @classmethod
    def from_request(cls, method: str, target: str, headers: Iterable[tuple[str, str]], body: bytes) -> "RecordedCall":
        chosen = sorted((name.lower(), value) for name, value in headers if name.lower() not in INCIDENTAL_HEADERS)
        key = hashlib.sha256(json.dumps([method, target.removesuffix("?"), chosen]).encode() + body).hexdigest()
        return cls(method=method, path=target.partition("?")[0], key=key)

    @property
    def may_write(self) -> bool:
        return self.method not in READING_METHODS

    def with_response(self, status: int, headers: Iterable[tuple[str, str]], body: bytes) -> "RecordedCall":
        if is_outage(status, lambda: body, DATABASE_FAULT.pattern):
            return self
        return self.model_copy(update={"status": status, "headers": list(headers), "body": body})


class Reads(BaseModel):
    format_version: int = FORMAT_VERSION
    exchanges: list[RecordedCall]
    """In the order in which they were asked."""


def reads_file(case_folder: Path, service: str) -> Path:
    return case_folder / "reads" / f"{service}.json"
