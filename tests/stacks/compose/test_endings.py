"""However a run ends, its containers, networks and volumes go, and nobody else's do."""

import os
import signal
import uuid

import pytest

from tac_plugin.sandbox.engine import OWNER_LABEL, docker
from tests.stacks.compose.support import SCRIPTED, compose_text, drive_case, project_with_compose_files
from tests.support.processes import running, wait_until
from tests.support.project import SOLVE, Project, answer_case

SERVING = {"command": ["tac_plugin.services.owncloud.service:OwnCloudService", "8092"], "volumes": ["data:/data"]}
STUCK = {
    "owncloud": {**SERVING, "depends_on": {"restore": {"condition": "service_completed_successfully"}}},
    "restore": {"entrypoint": ["sleep", "600"]},
}


def start(folder, host, *options, services=None):
    """A run that is held up in its one case, or in `up` if `services` never get ready."""
    marker = f"sleeper-{uuid.uuid4().hex}"
    file = compose_text(services or {"owncloud": SERVING}, {"8092": "owncloud:8092"}, volumes=["data"])
    files = {"compose/embedded/owncloud.yaml": file, **drive_case("slow", f"exec -a {marker} sleep 600")}
    process, finish = project_with_compose_files(folder, files).start(*SCRIPTED, *options, env=host.env)
    wait_until(lambda: (host.containers("restore") if services else running(marker)) or process.poll() is not None)
    assert process.poll() is None, finish().output
    return process, finish


@pytest.mark.docker
@pytest.mark.parametrize(
    ("ending", "workers", "services"),
    [(signal.SIGINT, 0, None), (signal.SIGTERM, 0, STUCK), (signal.SIGTERM, 2, None), (signal.SIGINT, 1, STUCK)],
    ids=["ctrl-c", "sigterm-in-up", "sigterm-with-workers", "ctrl-c-in-a-workers-up"],
)
def test_an_interrupted_run_leaves_nothing(tmp_path, host, image, ending, workers, services):
    process, finish = start(tmp_path, host, f"-n{workers}", services=services)
    assert host.listed("volume", "ls", "--quiet")
    process.send_signal(ending)
    outcome = finish()
    assert outcome.status == pytest.ExitCode.INTERRUPTED, outcome.output
    assert outcome["slow"].error.kind == "interrupted" and (outcome.folder / "report.html").exists()
    assert not host.owners() and not running(str(tmp_path / "project/compose"))


@pytest.mark.docker
def test_the_stack_of_a_dead_worker_is_removed(tmp_path, host, image):
    fatal = (
        answer_case("fatal", SOLVE, fixtures="die")
        + "\n@pytest.fixture\ndef die(owncloud):\n    import os; os._exit(1)\n"
    )
    outcome = Project(tmp_path, {"test_fatal.py": fatal}).pytest(*SCRIPTED, "-n1", env=host.env)
    assert outcome["fatal"].error.kind == "worker"
    assert not host.owners()


@pytest.mark.docker
def test_clean_removes_what_a_killed_run_left_and_nothing_else(tmp_path, host, image):
    killed, finish = start(tmp_path, host)
    killed.kill()
    finish()
    dead, alive, remote = f"{host.name}/{killed.pid}", f"{host.name}/{os.getpid()}", f"{host.name}-other/{killed.pid}"
    assert host.owners() == {dead} and host.containers("owncloud")
    for other in alive, remote:
        docker("create", f"--label={OWNER_LABEL}={other}", image.id)
        docker("volume", "create", f"--label={OWNER_LABEL}={other}")
    unlabelled = docker("create", image.id).strip()
    try:
        first, second = (Project(tmp_path).tac_eval("clean", env=host.env) for _ in range(2))
    finally:
        docker("rm", unlabelled)  # fails if it is gone
    assert (first.returncode, second.returncode) == (0, 0), first.stderr
    assert dead in first.stdout and "1 network, 1 volume" in first.stdout and second.stdout == "Nothing to remove.\n"
    assert host.owners() == {alive, remote}
    assert len(host.listed("ps", "--all", "--quiet")) == len(host.listed("volume", "ls", "--quiet")) == 2


@pytest.mark.parametrize("sent", [signal.SIGTERM, signal.SIGHUP], ids=lambda sent: sent.name)
def test_a_signal_ends_ordinary_tests_as_it_would_without_the_plugin(tmp_path, sent):
    test = f"import signal\ndef test_ordinary():\n    signal.raise_signal(signal.{sent.name})\n"
    assert Project(tmp_path, {"test_ordinary.py": test}).pytest().status == -sent
