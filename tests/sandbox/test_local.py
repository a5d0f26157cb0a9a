"""What is particular to the bubblewrap backend."""

import os
import shutil
import subprocess
import sys
import uuid

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.sandbox import local
from tac_plugin.sandbox.isolation import Storage, overlay_works
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.sandbox.store import systems_folder
from tac_plugin.schema.sandbox_limits import Limits

from ..support.processes import running, wait_until
from ..support.tools import missing


def test_the_disk_is_capped(sandboxes):
    with sandboxes.start(SandboxSpec(limits=Limits(disk_mb=20))) as box:
        if box.caps["disk_mb"] is None:
            missing("this host does not allow the cap disk_mb")
        for path in "/workspace/fill", "/dev/shm/fill":
            assert "No space left" in box.run(f"head -c 50M /dev/zero > {path}; rm {path}").output


def test_a_derived_system_is_built_once_and_a_failed_build_is_not_kept(sandboxes):
    recipe = uuid.uuid4().hex
    with pytest.raises(ZeroDivisionError):
        sandboxes.derive(SandboxSpec(), recipe, lambda box: box.run("touch /half") and 1 / 0)
    system = sandboxes.derive(SandboxSpec(), recipe, lambda box: box.run("echo built > /made; rm /usr/bin/jq"))
    try:
        assert sandboxes.derive(SandboxSpec(), recipe, lambda box: pytest.fail("built again")) == system
        with sandboxes.start(SandboxSpec(system=system)) as box:
            assert box.run("cat /made").output == "built\n"
            assert box.run("test ! -e /half -a ! -e /usr/bin/jq").ok
    finally:
        shutil.rmtree(systems_folder() / system.split(":")[0])


def test_changes_can_be_kept_on_disk_and_are_removed(sandboxes, monkeypatch):
    if not overlay_works(Storage.DISK):
        missing("the cache is on a file system that cannot hold an overlay's changes, as a container's own is")
    monkeypatch.setattr(local, "best_storage", lambda *_: Storage.DISK)
    name = uuid.uuid4().hex
    with sandboxes.start(SandboxSpec()) as box:
        assert box.run(f"mkdir -p {name}/deep; chmod 0 {name}/deep").ok and box.caps["disk_mb"] is None
        (kept,) = systems_folder().glob(f"scratch/*/own/upper/workspace/{name}")
    assert not kept.parents[3].exists()


def test_the_copies_of_read_only_inputs_are_removed(sandboxes, tmp_path):
    (tmp_path / (name := uuid.uuid4().hex)).write_text("given")
    with sandboxes.start(SandboxSpec(read_only={"/given": tmp_path})):
        (copy,) = systems_folder().glob(f"scratch/*/input0/{name}")
    assert not copy.parents[1].exists()


@pytest.mark.slow
def test_without_overlays_each_sandbox_gets_a_private_copy(monkeypatch):
    monkeypatch.setenv("TAC_NO_OVERLAY", "1")
    copies = local.LocalSandboxes(print)
    with copies.start(SandboxSpec(pristine=True)) as box:
        assert "overlay" not in box.run("findmnt -n -o SOURCE /").output
        assert box.run("python -c 'import pandas' && echo spoilt > /usr/bin/jq").ok
        with copies.start(SandboxSpec()) as other:
            assert other.run("jq -n 1").output == "1\n"


@pytest.mark.slow
def test_without_overlays_a_derived_system_stores_only_what_it_changed(monkeypatch):
    monkeypatch.setenv("TAC_NO_OVERLAY", "1")
    copies = local.LocalSandboxes(print)
    # The first change keeps the file's size and time.
    build = (
        "cp -p /etc/debian_version /tmp/old; sed -i 's/[0-9]/x/g' /etc/debian_version;"
        "touch -r /tmp/old /etc/debian_version; chmod -x /usr/bin/curl; rm /usr/bin/jq"
    )
    system = copies.derive(SandboxSpec(), uuid.uuid4().hex, lambda box: box.run(build))
    derived, parent = systems_folder() / system, systems_folder() / copies.standard_system
    try:
        names = ["usr/bin/bash", "etc/debian_version", "usr/bin/curl"]
        assert [name for name in names if (derived / name).samefile(parent / name)] == ["usr/bin/bash"]
        assert (derived / "usr/share").stat().st_mtime_ns == (parent / "usr/share").stat().st_mtime_ns
        assert not (derived / "usr/bin/jq").exists() and (parent / "usr/bin/jq").exists()
        with copies.start(SandboxSpec(system=system)) as box:
            assert box.run("grep -q x /etc/debian_version && echo spoilt > /usr/bin/sed").ok
        assert (parent / "usr/bin/sed").read_bytes().startswith(b"\x7fELF")
    finally:
        shutil.rmtree(derived)


def test_nothing_outlives_a_killed_owner(sandboxes):
    marker = f"marker-{uuid.uuid4().hex}"
    program = (
        "from tac_plugin.sandbox.local import *\n"
        "box = LocalSandboxes(print).start(SandboxSpec())\n"
        "box.run(f'(exec -a {input()} sleep 600) &'); input()"
    )
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE, bufsize=0) as owner:
        owner.stdin.write(marker.encode() + b"\n")
        wait_until(lambda: running(marker))
        owner.kill()
    wait_until(lambda: not running(marker))


def test_a_host_without_bubblewrap_is_refused_with_the_remedy(monkeypatch, tmp_path):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(Refusal, match="apt-get install bubblewrap"):
        local.LocalSandboxes(print).prepare()


def test_a_host_without_user_namespaces_is_refused_with_the_remedy(tmp_path):
    program = (
        "from tac_plugin.sandbox.local import *; import os; os.geteuid = lambda: 1; LocalSandboxes(print).prepare()"
    )
    # The limit is set in a namespace of the test's own, and binds only what runs in it.
    script = 'echo 0 > /proc/sys/user/max_user_namespaces; exec "$0" -c "$1"'
    attempt = subprocess.run(
        ["unshare", "--user", "--map-root-user", "sh", "-ec", script, sys.executable, program],
        env={**os.environ, "TAC_CACHE": str(tmp_path)},
        capture_output=True,
        text=True,
    )
    assert "cannot isolate an agent" in attempt.stderr and "sysctl" in attempt.stderr
