"""Node and OpenClaw as one archive in the cache, fetched as the host's own package settings say."""

import hashlib
import os
import platform
import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path

from tac_plugin.errors import Refusal
from tac_plugin.sandbox.debian import BUILD_SECONDS, recipe
from tac_plugin.util.cache import cache_folder, cache_lock

VERSION = "2026.9.6"
FILES = ("package.json", "package-lock.json", "requirements.txt", "fetch_node.py")
NODE_UNLOCKED = "nodejs >=24.16,<25"
CONDA_SETTINGS = ("~/.mambarc", "~/.condarc", "/etc/conda/.condarc")


def fingerprint() -> str:
    pins = [platform.machine(), *_node_packages(), recipe("package-lock.json", "openclaw")]
    return hashlib.sha256(repr(pins).encode()).hexdigest()[:16]


def archive(progress: Callable[[str], None]) -> Path:
    """A .tar.gz file of the folders `node` and `node_modules`."""
    path = cache_folder() / f"openclaw-{fingerprint()}.tar.gz"
    with cache_lock(path.name):
        if not path.exists():
            progress(f"Downloading Node and OpenClaw {VERSION} (once; a minute or two)")
            with tempfile.TemporaryDirectory(dir=path.parent, prefix="openclaw-download-") as folder:
                _download(Path(folder)).rename(path)
    return path


def _download(folder: Path) -> Path:
    for name in FILES:
        (folder / name).write_text(recipe(name, "openclaw"))
    pip = [sys.executable, "-P", "-m", "pip", "install", "--quiet", "--no-user", "--only-binary=:all:"]
    _run("get py-rattler, a conda client, with pip", [*pip, "--target=client", "-r", "requirements.txt"], folder)
    _run(
        "get Node from conda-forge (for a mirror, set CONDA_CHANNEL_ALIAS)",
        [
            sys.executable,
            "fetch_node.py",
            str(folder / "node"),
            str(folder / "conda"),
            _conda_alias(),
            *_node_packages(),
        ],
        folder,
        {"PYTHONPATH": str(folder / "client")},
    )
    npm = ["npm", "ci", "--ignore-scripts", "--include=optional", "--no-audit", "--no-fund", "--no-update-notifier"]
    _run(
        "get OpenClaw with npm (for a mirror, set `registry` in ~/.npmrc)",
        [*npm, "--cache=npm-cache"],
        folder,
        {"PATH": f"{folder / 'node/bin'}{os.pathsep}{os.environ['PATH']}"},
    )
    unused = ["--exclude=node/include", "--exclude=node/share", "--exclude=node/conda-meta", "--exclude=*.js.map"]
    _run("pack OpenClaw", ["tar", "-c", "-I", "gzip -1", "-f", "packed", *unused, "node", "node_modules"], folder)
    return folder / "packed"


def _node_packages() -> list[str]:
    try:
        return recipe(f"node-{platform.machine()}.txt", "openclaw").splitlines()
    except FileNotFoundError:
        return [NODE_UNLOCKED]


def _conda_alias() -> str:
    """Where the host's conda or mamba would look for channels, or "" for the usual place."""
    import yaml

    if alias := os.environ.get("CONDA_CHANNEL_ALIAS") or os.environ.get("MAMBA_CHANNEL_ALIAS"):
        return alias
    for path in filter(Path.is_file, (Path(name).expanduser() for name in CONDA_SETTINGS)):
        try:
            settings = yaml.safe_load(path.read_bytes())
        except yaml.YAMLError as error:
            raise Refusal(f"{path} is not valid YAML: {error}") from None
        if isinstance(settings, dict) and (alias := settings.get("channel_alias")):
            return os.path.expandvars(str(alias))
    return ""


def _run(purpose: str, command: list[str], folder: Path, env: Mapping[str, str] | None = None) -> None:
    try:
        done = subprocess.run(
            command,
            cwd=folder,
            env={**os.environ, **(env or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=BUILD_SECONDS,
            umask=0o022,
        )
    except subprocess.TimeoutExpired:
        raise Refusal(f"Could not {purpose} within {BUILD_SECONDS} s.") from None
    if done.returncode:
        words = re.sub(r"(?<=://)[^/\s]+@", "", done.stdout.decode(errors="replace"))  # a mirror's login
        raise Refusal(f"Could not {purpose}:\n{words[-1500:]}")
