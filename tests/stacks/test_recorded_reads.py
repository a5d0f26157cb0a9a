"""Recording a real service's answers, and giving them again."""

import gzip
import select
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest
from starlette.responses import Response, StreamingResponse

from tac_plugin.errors import BadDeliverable, EvidenceLacking
from tac_plugin.sandbox.guest.wire import in_background
from tac_plugin.stacks.existing import SharedService
from tac_plugin.stacks.recording import RecordedService
from tac_plugin.stacks.registry import BUILT_IN_SERVICES
from tac_plugin.stacks.replaying import ReplayedService
from tac_plugin.stacks.upstream_address import USUAL_PORTS, UpstreamAddress

OWNCLOUD = BUILT_IN_SERVICES["owncloud"]


@pytest.fixture
def real(controller):
    async def with_oddities(scope, receive, send):
        oddities = {
            "/packed": StreamingResponse(iter([packed[:9], packed[9:]]), headers={"Content-Encoding": "gzip"}),
            "/busy": Response(status_code=429),
            "/poll": Response(str(len(polls))),
        }
        polls.extend([1] * (scope["path"] == "/poll"))
        await oddities.get(scope["path"], api)(scope, receive, send)

    drive, packed, polls = controller.services["owncloud"], gzip.compress(b"words"), []
    api, drive.app = drive.app, with_oddities
    ports = USUAL_PORTS | {"owncloud": controller.servers["owncloud"].endpoint.address[1]}
    with closing(RecordedService(SharedService(OWNCLOUD, UpstreamAddress("127.0.0.1", 0, ports), list))) as service:
        yield service


@pytest.fixture
def replay(tmp_path):
    with ExitStack() as stack:
        yield lambda: stack.enter_context(closing(ReplayedService(OWNCLOUD, tmp_path / "s", tmp_path)))


def relay(near, far):
    with near, far:
        while True:
            for source in select.select([near, far], [], [])[0]:
                if not (chunk := source.recv(65536)):
                    return
                (far if source is near else near).sendall(chunk)


def ask(service, *requests):
    """On one connection, relayed as a sandbox's are."""
    answers = []
    with closing(HTTPConnection("drive")) as connection:
        connection.sock, far = socket.socketpair()
        in_background(relay, far, service.ports[8092].connect())
        for request in requests:
            connection.request(*request.split())
            response = connection.getresponse()
            answers.append((response.status, response.getheader("Content-Encoding"), response.read()))
    return answers


def test_answers_come_again_as_they_were_and_a_repeated_read_in_turn(tmp_path, real, replay):
    requests = ["GET /packed", "HEAD /status.php", "GET /poll", "GET /poll"]
    with real.recording(tmp_path):
        answers = ask(real, *requests)
    assert (gzip.decompress(answers[0][2]), answers[2][2], answers[3][2]) == (b"words", b"0", b"1")
    replayed = replay()
    assert ask(replayed, *requests, "GET /poll") == [*answers, answers[-1]]
    replayed.check()


def test_an_answer_that_followed_a_write_is_not_given_before_it(tmp_path, real, replay):
    with real.recording(tmp_path):
        with pytest.raises(BadDeliverable):
            real.client.get("a.txt")
        real.client.put("a.txt", "new")
        real.client.get("a.txt")
        real.client.list("Documents")
    with pytest.raises(BadDeliverable):
        (drive := replay().client).get("a.txt")
    drive.put("a.txt", "new")
    assert drive.get("a.txt") == b"new"
    (tmp_path / "s").unlink()
    with pytest.raises(EvidenceLacking, match="not recorded: PROPFIND"):
        replay().client.list("Documents")


def test_a_passing_fault_is_no_answer(tmp_path, real, replay):
    with real.recording(tmp_path):
        ask(real, "GET /busy")
    ask(replayed := replay(), "GET /busy")
    with pytest.raises(EvidenceLacking, match="not recorded: GET /busy"):
        replayed.check()


def test_nothing_is_kept_of_a_service_that_has_failed(tmp_path, controller, real, replay):
    with real.recording(tmp_path):
        ask(real, "GET /poll")
        controller.down.add("owncloud")
    with pytest.raises(EvidenceLacking, match="neither the state of owncloud"):
        replay()
