"""A service that gives a grader the answers which the first grader got, and nothing else."""

from collections import defaultdict
from pathlib import Path

from starlette.requests import Request
from starlette.types import Receive, Scope, Send

from tac_plugin.errors import EvidenceLacking
from tac_plugin.stacks.definition import ServiceDefinition
from tac_plugin.stacks.reads import Reads, RecordedCall, reads_file
from tac_plugin.stacks.service import Service

FRAMING_HEADERS = {"transfer-encoding", "connection", "keep-alive", "date"}


class ReplayedService(Service):
    """A recorded answer is valid only after the same writes, so writes must keep their order. Reads need not."""

    def __init__(self, definition: ServiceDefinition, path: Path, case_folder: Path) -> None:
        from tac_plugin.util.background_server import BackgroundServer

        name = self.name = definition.name
        try:
            reads = Reads.model_validate_json(reads_file(case_folder, name).read_bytes())
        except (OSError, ValueError):
            raise EvidenceLacking(f"neither the state of {name} nor its answers to a grader were saved") from None
        self._answers: dict[tuple[int, str], list[RecordedCall]] = defaultdict(list)
        writes = 0
        for call in reads.exchanges:
            self._answers[writes, call.key].append(call)
            writes += call.may_write
        self._writes = 0
        self._unrecorded: list[RecordedCall] = []
        self._server = BackgroundServer(self._answer, path).__enter__()
        self.client = definition.client(self._server.endpoint)
        self.client.http.event_hooks = {
            "request": [lambda request: request.headers.pop("cookie", None)],  # they were recorded without
            "response": [lambda _: self.check_crashes()],
        }

    def check_crashes(self) -> None:
        for asked in self._unrecorded:
            raise EvidenceLacking(f"its grader asks {self.name} for what was not recorded: {asked.method} {asked.path}")
        for crash in self._server.crashes:
            raise EvidenceLacking(f"an answer of {self.name} could not be given again: {crash}")

    def check(self) -> None:
        self.check_crashes()

    def close(self) -> None:
        self.client.close()
        self._server.__exit__(None, None, None)

    async def _answer(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope, receive)
        target = (scope["raw_path"] + b"?" + scope["query_string"]).decode("latin-1")
        asked = RecordedCall.from_request(request.method, target, request.headers.items(), await request.body())
        # A read that was repeated gets its answers in turn, and then the last.
        answers = self._answers.get((self._writes, asked.key), [asked])
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        self._writes += asked.may_write
        if answer.status is None:
            self._unrecorded.append(asked)
        headers = [(name.lower(), value) for name, value in answer.headers if name.lower() not in FRAMING_HEADERS]
        if request.method != "HEAD":
            headers = [
                *(each for each in headers if each[0] != "content-length"),
                ("content-length", f"{len(answer.body)}"),
            ]
        kept = [(name.encode(), value.encode("latin-1")) for name, value in headers]
        await send({"type": "http.response.start", "status": answer.status or 502, "headers": kept})
        await send({"type": "http.response.body", "body": answer.body})
