"""What counts as an outage among the answers that a grader gets."""

import gzip
import json
import subprocess
import sys

import pytest
from starlette.responses import Response, StreamingResponse

from tac_plugin.services.rocketchat.client import DATABASE_FAULT
from tac_plugin.stacks.outage_watch import watch
from tac_plugin.stacks.reads import RecordedCall
from tac_plugin.suites.official import guest
from tac_plugin.util.background_server import BackgroundServer

OUTAGES = {
    "locked": (423, "locked"),
    "busy": (429, ""),
    "broken": (502, ""),
    "database": (400, json.dumps({"success": False, "error": "Server selection timed out after 30000 ms"})),
    "login": (401, json.dumps({"status": "error", "message": "connection 3 to 10.0.0.2:27017 closed"})),
}
ANSWERS = {
    "found": (200, json.dumps({"message": "connection closed"})),
    "absent": (404, ""),
    "refused": (400, json.dumps({"success": False, "error": "The room does not exist: connection closed"})),
    "silent": (401, ""),
    "list": (400, "[]"),
}
GRADER = """
import json, requests, sys, urllib.request
def with_requests(url, session=requests.Session()):
    session.trust_env = False
    return session.get(url).text
def with_urllib(url):
    try:
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).read().decode()
    except urllib.error.HTTPError as error:
        return error.read().decode()
print(json.dumps([globals()[sys.argv[1]](url) for url in sys.argv[2:]]))
"""


async def service(scope, receive, send):
    _, form, name = scope["path"].split("/")
    status, text = (OUTAGES | ANSWERS)[name]
    body = gzip.compress(text.encode()) if form == "packed" else text.encode()
    headers = {"Content-Encoding": "gzip"} if form == "packed" else {}
    in_chunks = StreamingResponse(iter([body[:10], body[10:]]), status, headers)
    await (Response(body, status) if form == "whole" else in_chunks)(scope, receive, send)


@pytest.mark.parametrize(
    ("client", "form"), [("requests", "whole"), ("requests", "packed"), ("urllib", "whole"), ("urllib", "chunked")]
)
def test_outages_are_noted_and_the_grader_still_reads_every_answer(tmp_path, client, form):
    faults, every = tmp_path / "faults", OUTAGES | ANSWERS
    with BackgroundServer(service) as server:
        services = {server.endpoint.address[1]: "chat"}
        program = guest.program(watch, services, str(faults), DATABASE_FAULT.pattern) + GRADER
        urls = [f"{server.url}/{form}/{name}" for name in every]
        read = subprocess.check_output([sys.executable, "-c", program, f"with_{client}", *urls], timeout=120)
    assert json.loads(read) == [text for _, text in every.values()]
    assert faults.read_text().splitlines() == [
        f"chat answered {status} to the grader's GET /{form}/{name}" for name, (status, _) in OUTAGES.items()
    ]


def test_an_outage_is_never_recorded_as_an_answer():
    asked = RecordedCall.from_request("GET", "/", [], b"")
    every = (OUTAGES | ANSWERS).items()
    assert [name for name, (status, text) in every if asked.with_response(status, [], text.encode()).status] == [
        *ANSWERS
    ]
