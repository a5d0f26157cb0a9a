"""Which of a package index's failures are outages, and which are the agent's affair."""

import socket
from functools import partial

import pytest

from tac_plugin.errors import NetworkOutage
from tac_plugin.sandbox.network import failures, fetching, modes
from tac_plugin.sandbox.network.indexes import AptMirrors, PipIndexes
from tac_plugin.sandbox.network.modes import RELAY_URL
from tac_plugin.sandbox.network.proxy import Egress
from tac_plugin.sandbox.spec import SandboxSpec
from tests.sandbox.indexes import BREAK_OFF, HANG, HANG_MIDWAY, WHEEL, package_index
from tests.support.processes import wait_until

PAGE, FILE = "/simple/tiny-tool/", f"/files/{WHEEL}"
GET_PAGE = f"curl -fsS {RELAY_URL}{PAGE}"
FILE_URL = f"{RELAY_URL}$({GET_PAGE} | grep -o '/file/[^#]*')"
GET_FILE = f"curl -fsS -o file {FILE_URL}"
PIP = "pip download -q --no-cache-dir --retries 0 tiny-tool"
APT = "apt-get update -o Acquire::Retries=0"


@pytest.fixture
def index(monkeypatch):
    with package_index() as index:
        monkeypatch.setattr(modes, "host_pip", lambda: PipIndexes([f"{index.url}/simple/"]))
        monkeypatch.setattr(modes, "host_apt", lambda: AptMirrors({"": f"{index.url}/debian"}))
        monkeypatch.setattr(fetching, "RETRY_PAUSES", (0, 0))
        yield index


@pytest.fixture
def box(sandboxes, index):
    with sandboxes.start(SandboxSpec(network="packages")) as box:
        yield box


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(failures, "STALL_SECONDS", 0.5)


@pytest.mark.parametrize(
    ("fault", "where", "command"),
    [
        (HANG, PAGE, f"{PIP} --timeout 1"),
        (HANG_MIDWAY, FILE, f"{PIP} --timeout 1"),
        (HANG_MIDWAY, PAGE, f"{GET_PAGE} -m 1"),
        (HANG, "/debian/", f"{APT} -o Acquire::http::Timeout=1"),
        (BREAK_OFF, PAGE, GET_PAGE),
        (BREAK_OFF, FILE, GET_FILE),
        (408, PAGE, GET_PAGE),
        (403, "/", PIP),
        (403, "/files/", GET_FILE),
        (403, "/", APT),
        (401, "/", GET_PAGE),
    ],
    ids=lambda value: str(value).split(" -")[0],
)
def test_an_index_that_hangs_or_refuses_everything_is_an_outage(index, box, impatient, fault, where, command):
    index.fault = lambda path: fault if path.startswith(where) else None
    box.run(command)
    with pytest.raises(NetworkOutage, match=str(fault) if isinstance(fault, int) else "waiting|broke off"):
        box.check()


def test_a_hang_is_an_outage_when_the_commands_time_limit_ends_it(index, box, impatient):
    index.fault = {FILE: HANG_MIDWAY}.get
    assert box.run(GET_FILE, timeout=2).timed_out
    with pytest.raises(NetworkOutage, match="waiting"):
        box.check()


def test_a_hang_is_an_outage_when_our_own_timeout_ends_it(index, box, monkeypatch):
    monkeypatch.setattr("tac_plugin.sandbox.network.relay.TIMEOUT", 0.3)
    index.fault = {PAGE: HANG}.get
    assert "503" in box.run(GET_PAGE).output
    with pytest.raises(NetworkOutage, match="ReadTimeout"):
        box.check()


def test_an_answer_after_the_client_left_mends_nothing_but_a_retry_does(index, box, impatient):
    index.fault = {PAGE: HANG}.get
    box.run(f"{GET_PAGE} -m 1")
    index.release.set()
    box.run("sleep 0.5")
    with pytest.raises(NetworkOutage):
        box.check()
    assert box.run(GET_PAGE).ok
    box.check()


def test_a_retry_makes_good_a_request_that_still_hangs(index, box, impatient):
    index.fault = lambda path: HANG if len(index.paths) == 1 else None
    assert box.run(f"{PIP} --timeout 2 --retries 5").ok
    box.check()


def test_a_client_that_leaves_a_working_index_meets_no_outage(index, box):
    index.fault = {PAGE: HANG}.get
    assert not box.run(f"{GET_PAGE} -m 0.3").ok
    wait_until(lambda: index.paths)
    index.release.set()
    box.check()


@pytest.mark.parametrize("status", [403, 408])
def test_a_passing_refusal_is_retried_unseen(index, box, status):
    index.fault = lambda path: status if index.paths.count(path) <= 2 else None
    assert box.run(GET_FILE).ok
    box.check()


@pytest.mark.parametrize(
    ("refused", "command"),
    [
        ([], f"curl -fsS {RELAY_URL}/simple/no-such-thing/"),
        ([PAGE], GET_PAGE),
        (["/simple/pip/"], f"curl -fsS {RELAY_URL}/simple/pip/"),
        ([FILE], GET_FILE),
        ([f"{FILE}.metadata"], f"curl -fsS {FILE_URL}.metadata"),
        (["/debian/pool/made-up.deb"], f"curl -fsS {RELAY_URL}/debian/pool/made-up.deb"),
    ],
    ids=["no such project", "a project", "pip itself", "a file", "made-up metadata", "a made-up Debian file"],
)
def test_what_a_working_index_lacks_or_blocks_is_the_agents_affair(index, box, refused, command):
    index.fault = dict.fromkeys(refused, 403).get
    assert "error: 40" in box.run(command).output
    assert set(refused) <= set(index.paths)
    box.check()


def test_an_extra_index_may_refuse_what_the_first_one_has(sandboxes, index, monkeypatch):
    monkeypatch.setattr(modes, "host_pip", lambda: PipIndexes([f"{index.url}/simple/", f"{index.url}/extra/"]))
    index.fault = lambda path: 403 if path.startswith("/extra/") else None
    with sandboxes.start(SandboxSpec(network="packages")) as box:
        assert box.run(GET_FILE).ok
        box.check()


def test_through_the_proxy_only_an_indexs_own_address_has_outages(sandboxes, index, impatient, monkeypatch):
    monkeypatch.setattr(modes, "Egress", partial(Egress, lambda address: address == "127.0.0.1"))
    with socket.socket() as closed, sandboxes.start(SandboxSpec(network="open")) as box:
        closed.bind(("127.0.0.1", 0))
        addresses = {("127.0.0.1", index.server_port)}
        monkeypatch.setattr("tac_plugin.sandbox.network.proxy.index_addresses", lambda: addresses)
        curl = "curl -fs --noproxy '' -x $http_proxy --proxytunnel"
        to_closed_port = f"{curl} http://127.0.0.1:{closed.getsockname()[1]}"
        assert not box.run(to_closed_port).ok
        box.check()

        for fault in HANG, HANG_MIDWAY:
            index.fault = {PAGE: fault}.get
            box.run(f"{curl} -m 1 -o page {index.url}{PAGE}; sleep 0.2")
            with pytest.raises(NetworkOutage, match="waiting"):
                box.check()
            assert box.run(f"{curl} -o file {index.url}{FILE}").ok
            box.check()

        addresses.add(closed.getsockname())
        box.run(to_closed_port)
        with pytest.raises(NetworkOutage, match="cannot be reached"):
            box.check()
