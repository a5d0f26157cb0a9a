"""The source of a task's grader, which the published images hold encrypted."""

from tac_plugin.errors import SandboxOutage
from tac_plugin.sandbox.handle import PrivateFolders
from tac_plugin.suites.official import archives
from tac_plugin.trial.runtime import Runtime

KEY = "theagentcompany is all you need"

_DECRYPT = b"""
import base64, pathlib
from cryptography.fernet import Fernet, InvalidToken
key = base64.urlsafe_b64encode(pathlib.Path("key").read_bytes().ljust(32, b"\\0"))
try:
    source = Fernet(key).decrypt(pathlib.Path("token").read_bytes())
except InvalidToken:
    source = b""
pathlib.Path("source").write_bytes(source)
"""


def evaluator_source(runtime: Runtime, hidden: PrivateFolders) -> bytes:
    """Empty if it is missing or has another key."""
    if plain := archives.read(hidden, "/utils/evaluator.py"):
        return plain
    if not (token := archives.read(hidden, "/utils/evaluator.py.enc")):
        return b""
    # A fresh sandbox has the library for it, and nothing of the agent's.
    files = {"/tmp/grader/decrypt.py": _DECRYPT, "/tmp/grader/key": KEY.encode(), "/tmp/grader/token": token}
    source = runtime.convert(files, "cd /tmp/grader && python3 decrypt.py", "/tmp/grader/source")
    if source is None:
        raise SandboxOutage("the standard sandbox could not decrypt the task's grader")
    return source
