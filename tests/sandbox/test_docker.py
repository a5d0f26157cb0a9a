"""What is particular to the Docker backend."""

import json
import os
import socket
import socketserver
import subprocess
import sys
import threading
import uuid
from contextlib import suppress

import pytest

from tac_plugin.errors import EngineOutage, SandboxOutage
from tac_plugin.sandbox.docker import DockerSandboxes
from tac_plugin.sandbox.engine import OWNER_LABEL, docker, owner
from tac_plugin.sandbox.network import modes
from tac_plugin.sandbox.network.indexes import AptMirrors
from tac_plugin.sandbox.spec import PRISTINE, SandboxSpec
from tac_plugin.schema.sandbox_limits import Limits

from ..support.processes import wait_until
from ..support.web import web_server
from .images import image_from

pytestmark = pytest.mark.docker


def owned_by(name):
    """The containers and the volumes."""
    selection = ["--quiet", f"--filter=label={OWNER_LABEL}={name}"]
    return docker("ps", "--all", *selection).split(), docker("volume", "ls", *selection).split()


def test_the_container_has_its_limits_and_nothing_of_the_host(containers, engine):
    limits = Limits(memory_mb=500, processes=99, cpus=0.5)
    with containers.start(SandboxSpec(system=engine, network="open", limits=limits)) as box:
        (details,) = json.loads(docker("inspect", *owned_by(owner())[0]))
        assert box.run("df --output=size -BM /dev/shm").output.split()[-1] == "1024M"
    host = details["HostConfig"]
    assert (host["Memory"], host["MemorySwap"], host["PidsLimit"], host["NanoCpus"]) == (500 << 20, 500 << 20, 99, 5e8)
    assert (host["NetworkMode"], host["Privileged"], details["Mounts"]) == ("none", False, [])
    assert "SYS_ADMIN" not in str(host["CapAdd"])
    assert box.caps == {"memory_mb": 500, "disk_mb": None, "processes": 99, "cpus": 0.5, "shared_memory_mb": 1024}
    assert box.images == {engine: details["Image"]}
    assert owned_by(owner()) == ([], [])


def test_more_cpus_than_the_engine_has_are_recorded_as_those_it_has(containers, engine):
    with containers.start(SandboxSpec(system=engine, limits=Limits(cpus=9999))) as box:
        assert box.caps["cpus"] == int(docker("info", "--format={{.NCPU}}"))


@pytest.mark.parametrize("pristine", [False, True])
def test_an_image_keeps_its_variables_and_volumes_but_not_its_user_or_entrypoint(
    containers, engine, tmp_path, pristine
):
    instructions = [
        "RUN mkdir -p /opt/bin /data && mv /usr/bin/python3 /usr/bin/snake && ln -s /usr/bin/snake /opt/bin/python3"
        " && echo kept > /data/file && rm -r /etc/os-release /etc/apt",
        "ENV PATH=/opt/bin:/usr/bin COLOUR=green SHAPE=round",
        "VOLUME /data",
        "USER nobody",
        'ENTRYPOINT ["false"]',
    ]
    with image_from(engine, *instructions) as image:
        spec = SandboxSpec(image, "/new", {"SHAPE": "flat"}, {"/given, too": tmp_path}, pristine, network="packages")
        with containers.start(spec) as box:
            seen = box.run("echo $(id -u) $PWD $PATH $COLOUR $SHAPE; echo more >> /data/file; cat /data/file").output
    assert seen == "0 /new /opt/bin:/usr/bin green flat\nkept\nmore\n"
    assert owned_by(owner()) == ([], [])


@pytest.mark.parametrize("program", ["bash", "python3"])
def test_an_image_without_bash_or_python_is_named(containers, engine, program):
    with image_from(engine, f"RUN rm /usr/bin/{program}") as image, pytest.raises(SandboxOutage) as outage:
        containers.start(SandboxSpec(system=image))
    assert f"{image} must have bash, and python3" in str(outage.value)
    assert owned_by(owner()) == ([], [])


def test_an_image_that_cannot_be_pulled_is_an_outage(containers):
    with web_server(lambda _: (404, "")) as registry, pytest.raises(EngineOutage, match="could not be pulled"):
        containers.start(SandboxSpec(system=f"127.0.0.1:{registry.server_port}/absent:1"))


def test_on_a_host_with_no_debian_mirror_apt_uses_the_images_own(containers, engine, monkeypatch):
    monkeypatch.setattr(modes, "host_apt", AptMirrors)
    with web_server(lambda _: (404, "")) as mirror:
        sources = rf"Types: deb\nURIs: {mirror.url}/own\nSuites: trixie\nComponents: main\n"
        move = f"RUN rm /etc/apt/sources.list && printf '{sources}' > {modes.IMAGE_SOURCES}"
        with image_from(engine, move) as image, containers.start(SandboxSpec(image, network="packages")) as box:
            assert f":{mirror.server_port}" not in box.run("apt-get update").output
    assert "/own/dists/trixie/InRelease" in mirror.paths


def test_a_derived_image_is_built_once_and_holds_nothing_of_the_host(containers, engine, monkeypatch, tmp_path):
    (tmp_path / "config.json").write_text('{"proxies": {"default": {"httpProxy": "http://me:secret@127.0.0.1:9"}}}')
    monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
    spec, recipe = SandboxSpec(system=engine, network="open"), uuid.uuid4().hex
    with pytest.raises(ZeroDivisionError):
        containers.derive(spec, recipe, lambda box: box.run("touch /half") and 1 / 0)
    image = containers.derive(spec, recipe, lambda box: box.run("echo built > /made"))
    try:
        assert containers.derive(spec, recipe, lambda box: pytest.fail("built again")) == image
        config = docker("image", "inspect", image)
        assert "secret" not in config and OWNER_LABEL not in config
        survey = "find /etc/apt /etc/ssl /etc/pip.conf /half -type f -exec sha256sum {} + 2> /dev/null | sort"
        before, after = (docker("run", "--rm", "--network=none", name, "sh", "-c", survey) for name in (engine, image))
        assert before == after != ""
        with containers.start(SandboxSpec(system=image, pristine=True)) as box:
            assert box.run(f"rm /made; cat {PRISTINE}/made; env | grep -i proxy").output == "built\n"
    finally:
        docker("rmi", image)


def test_nothing_outlives_a_killed_owner(engine, tmp_path):
    program = (
        "import sys; from tac_plugin.sandbox.docker import *\n"
        "spec = SandboxSpec(system=sys.argv[1], pristine=True, read_only={'/given': Path(sys.argv[2])})\n"
        "box = DockerSandboxes(len).start(spec); box.sidecar.sandbox()\n"
        "box.run('sleep 600 &'); print('ready', flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, engine, tmp_path], **pipes) as process:
        assert process.stdout.readline() == b"ready\n"
        name = f"{socket.gethostname()}/{process.pid}"
        assert [len(found) for found in owned_by(name)] == [2, 2]
        process.kill()
    wait_until(lambda: owned_by(name) == ([], []))


def test_a_container_that_is_killed_is_an_outage(containers, engine):
    with containers.start(SandboxSpec(system=engine)) as box:
        docker("kill", *owned_by(owner())[0])
        with pytest.raises(SandboxOutage, match="stopped: exit status 137"):
            box.check()


@pytest.fixture
def engine_over_tcp(engine, monkeypatch):
    """Points DOCKER_HOST at a loopback port that leads to the tests' engine. Returns the connections so far."""
    address = os.environ.get("DOCKER_HOST") or docker("context", "inspect", "--format={{.Endpoints.docker.Host}}")
    if not address.startswith("unix://"):
        pytest.skip("the engine is a remote one already")
    connections = []

    def copy(source, target):
        with suppress(OSError):
            while chunk := source.recv(1 << 16):
                target.sendall(chunk)
            target.shutdown(socket.SHUT_WR)

    class Forwarder(socketserver.BaseRequestHandler):
        def handle(self):
            connections.append(self.client_address)
            with socket.socket(socket.AF_UNIX) as upstream:
                upstream.connect(address.strip().removeprefix("unix://"))
                threading.Thread(target=copy, args=(self.request, upstream), daemon=True).start()
                copy(upstream, self.request)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Forwarder) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{server.server_address[1]}")
        yield connections
        server.shutdown()


def test_an_engine_behind_tcp_takes_inputs_and_forwards_ports(engine, engine_over_tcp, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep/given.bin").write_bytes(content := os.urandom(3_000_000))
    post = (
        "import sys, urllib.request as r; data = open('/given/deep/given.bin', 'rb').read();"
        "open('echo', 'wb').write(r.urlopen('http://the-agent-company.com:8092', data).read())"
    )
    spec = SandboxSpec(system=engine, read_only={"/given": tmp_path})
    with web_server(lambda request: request.body) as server, DockerSandboxes(print).start(spec) as box:
        box.forward(8092, lambda: socket.create_connection(server.server_address))
        assert box.run(["python3", "-c", post]).ok
        assert box.get("echo") == content
    assert engine_over_tcp and owned_by(owner()) == ([], [])
