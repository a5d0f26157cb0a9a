"""Machines made of namespaces. Each host has its own network, processes and mounts, and a real sshd."""

import ctypes
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path

from tac_plugin.util.cache import cache_folder
from tests.support.model import ScriptedModel
from tests.support.processes import wait_until
from tests.support.project import Project

CLONE_NEWNET = 0x40000000
MORTAL = ["setpriv", "--pdeathsig=KILL"]  # so that not even a killed test leaves an sshd
SSHD_CONFIG = """
HostKey /run/host/host_key
AuthorizedKeysFile /run/host/user_key.pub
PasswordAuthentication no
StrictModes no
PidFile none
"""
# The lab's folder, with the controller's project and runs, is hidden. A host sees its own folder as /run/host.
BOOT = """
mount -t tmpfs run /run; mkdir -m 755 /run/host /run/sshd
mount --bind "$0" /run/host; mount -t tmpfs hidden "$0/.."; mount --bind /run/host/passwd /etc/passwd
mount -t tmpfs hidden /sys/fs/cgroup; ip link set lo up
exec /usr/sbin/sshd -D -e -f /run/host/sshd_config
"""


def run(*command):
    subprocess.run(list(map(str, command)), check=True)


def in_network(pid, function):
    """Sockets and processes that it makes belong to the network of the process `pid`."""

    def enter():
        with Path(f"/proc/{pid}/ns/net").open() as network:
            assert ctypes.CDLL(None).setns(network.fileno(), CLONE_NEWNET) == 0
        return function()

    with ThreadPoolExecutor(1) as thread:
        return thread.submit(enter).result()


class Host:
    def __init__(self, lab, name, subnet):
        self.name, self.folder, self.key = name, lab.folder / name, f"sk-{name}-7f3a9c51e0d24b68"
        self._lab = lab
        for part in "home", "tmp":
            (self.folder / part).mkdir(parents=True)
        for key in "host_key", "user_key.pub":
            shutil.copy(lab.folder / key, self.folder)
        (self.folder / "sshd_config").write_text(SSHD_CONFIG)
        (self.folder / "passwd").write_text("bench:*:0:0::/run/host/home:/bin/sh\nsshd:*:99:99::/run/sshd:/bin/false\n")

        log = self.folder / "sshd.log"
        alone = [*MORTAL, "unshare", "--net", "--mount", "--pid", "--mount-proc", "--kill-child"]
        with log.open("w") as output:
            self._machine = subprocess.Popen([*alone, "sh", "-ec", BOOT, self.folder], stderr=output)
        lab.stack.callback(self.switch_off)
        wait_until(lambda: "Server listening" in log.read_text() or self._machine.poll() is not None)
        assert self._machine.poll() is None, log.read_text()
        self._processes = Path(f"/proc/{self._machine.pid}/root/proc")

        lab.ip("link", "add", name, "type", "veth", "peer", "name", "eth0", "netns", self._machine.pid)
        lab.ip("address", "add", f"{subnet}.1/24", "dev", name)
        lab.ip("link", "set", name, "up")
        self._ip("address", "add", f"{subnet}.2/24", "dev", "eth0")
        self.plug("up")
        with lab.ssh_config.open("a") as config:
            config.write(f"Host {name}\nHostName {subnet}.2\n")

        self.model = lab.stack.enter_context(in_network(self._machine.pid, lambda: ScriptedModel(None)))
        (self.folder / "python").write_text(
            f"#!/bin/sh\nexport OPENAI_BASE_URL={self.model.url} OPENAI_API_KEY={self.key}\n"
            f'export TMPDIR=/run/host/tmp TAC_CACHE={cache_folder()}\nexec {sys.executable} -B "$@"\n'
        )
        (self.folder / "python").chmod(0o755)

    def tx(self, workers=1, python="/run/host/python"):
        return f"--tx={workers}*ssh={self.name}//ssh_config={self._lab.ssh_config}//python={python}//chdir=/run/host/project"

    def plug(self, state):
        """`down` loses packets, and neither end is told."""
        self._ip("link", "set", "eth0", state)

    def switch_off(self):
        """By its first process, which takes all others with it. `unshare` then reaps that one, and ends."""
        if self._machine.poll() is None:
            pid = self._machine.pid
            for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split():
                os.kill(int(child), signal.SIGKILL)
        self._machine.wait()

    def processes(self):
        """The command lines of all but sshd's."""
        found = []
        for path in self._processes.glob("[0-9]*/cmdline"):
            with suppress(OSError):
                found.append(path.read_text().replace("\0", " "))
        return [line for line in found if line and "sshd" not in line.split()[0]]

    def leftovers(self):
        files = [*self.folder.glob("tmp/*"), *self.folder.glob("home/*"), *self.folder.glob("project/*/")]
        return [*self.processes(), *files]

    def _ip(self, *words):
        in_network(self._machine.pid, lambda: run("ip", *words))


class Lab:
    """The controller has a network of its own too, so that nothing here touches this machine's."""

    def __init__(self, folder, files):
        self.folder, self.ssh_config, self._files = folder, folder / "ssh_config", files
        self.stack = ExitStack()

    def __enter__(self):
        for key in "host_key", "user_key":
            run("ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", self.folder / key)
        (self.folder / "known_hosts").write_text(f"* {(self.folder / 'host_key.pub').read_text()}")
        self.ssh_config.write_text(
            f"User bench\nBatchMode yes\nIdentityAgent none\nIdentityFile {self.folder}/user_key\n"
            f"UserKnownHostsFile {self.folder}/known_hosts\n"
        )
        with self.stack:
            holder = ["unshare", "--net", "sh", "-c", "echo; exec cat"]
            self._network = self.stack.enter_context(subprocess.Popen(holder, stdin=-1, stdout=-1))
            self._network.stdout.readline()
            self.north, self.south = Host(self, "north", "192.0.2"), Host(self, "south", "198.51.100")
            self.project = Project(self.folder, self._files)
            for host in self.north, self.south:
                host.project = Project(host.folder, self._files)
            self.stack = self.stack.pop_all()
        return self

    def __exit__(self, *fault):
        return self.stack.__exit__(*fault)

    def ip(self, *words):
        self.at_controller(lambda: run("ip", *words))

    def at_controller(self, function):
        return in_network(self._network.pid, function)

    def start(self, *args, **options):
        process, finish = self.at_controller(lambda: self.project.start("-d", "--tac-network=none", *args, **options))
        self.stack.callback(process.wait)
        self.stack.callback(process.kill)
        return process, finish

    def pytest(self, *args, **options):
        return self.start(*args, **options)[1]()
