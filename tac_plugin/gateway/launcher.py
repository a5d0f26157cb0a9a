"""Starting and ending the gateway process, from any worker of a run."""

import fcntl
import os
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

from filelock import FileLock

from tac_plugin.schema.models import GatewayConfig

STOP_SECONDS = 10


class GatewayFiles:
    """The gateway's files in a run's private folder."""

    def __init__(self, runtime: Path) -> None:
        self.runtime = runtime.absolute()
        self.models_socket = self.runtime / "models.sock"
        self.control_socket = self.runtime / "gateway.sock"
        """The gateway ends when this file goes."""
        self.config = self.runtime / "gateway.json"
        self.log = self.runtime / "gateway.log"
        self.start_lock = self.runtime / "gateway.lock"
        self.pid = self.runtime / "gateway.pid"
        """Locked for as long as the process lives."""


def start_once(files: GatewayFiles, owner_pid: int, config: GatewayConfig) -> None:
    """The sockets are bound here, so a first request simply waits until the process is ready, or fails if it dies."""
    with FileLock(files.start_lock, timeout=60), ExitStack() as stack:
        if files.pid.exists():
            return
        files.config.write_text(config.model_dump_json(), encoding="utf-8")
        pid_file = stack.enter_context(files.pid.open("w"))
        fcntl.flock(pid_file, fcntl.LOCK_EX)
        listeners = [
            stack.enter_context(socket.create_server(str(path), family=socket.AF_UNIX)).fileno()
            for path in (files.models_socket, files.control_socket)
        ]
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "tac_plugin.gateway", *map(str, [files.runtime, owner_pid, *listeners])],
            stdin=subprocess.DEVNULL,
            stdout=stack.enter_context(files.log.open("ab")),
            stderr=subprocess.STDOUT,
            pass_fds=[*listeners, pid_file.fileno()],
            env=_environment(),
            start_new_session=True,
        )
        pid_file.write(str(process.pid))
        threading.Thread(target=process.wait, daemon=True).start()


def stop(files: GatewayFiles) -> None:
    if not files.pid.exists():
        return
    files.control_socket.unlink(missing_ok=True)
    files.models_socket.unlink(missing_ok=True)
    deadline = time.monotonic() + STOP_SECONDS
    while _is_running(files) and time.monotonic() < deadline:
        time.sleep(0.02)


def _is_running(files: GatewayFiles) -> bool:
    try:
        with files.pid.open() as pid_file:
            fcntl.flock(pid_file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def _environment() -> dict[str, str]:
    # -P keeps the working folder off the import path, but PYTHONPATH can bring it back.
    folders = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return {
        **os.environ,
        "PYTHONPATH": os.pathsep.join(folder for folder in folders if Path(folder).resolve() != Path.cwd()),
        # Otherwise importing litellm downloads a price table and loads any .env file nearby.
        "LITELLM_LOCAL_MODEL_COST_MAP": "True",
        "LITELLM_OFFLINE_MODE": "true",
        "LITELLM_MODE": "PRODUCTION",
    }
