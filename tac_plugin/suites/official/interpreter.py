"""Starting a task's Python from the system as it was before the agent, who may have changed or removed any of it."""

import json
from pathlib import PurePosixPath

from tac_plugin.errors import GraderOutage
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import PRISTINE
from tac_plugin.suites.official.staging import PYTHON

_PROBE = """
import json, os, sys
mapped = sorted({line.split()[-1] for line in open("/proc/self/maps") if ".so" in line})
print(json.dumps([os.path.realpath(sys.executable), [os.path.realpath(each) for each in sys.path], mapped]))
"""
_PREAMBLE = """
import site, sys
site.setquit()
sys.path[:] = {path!r}
sys.executable = {executable!r}
"""


class PristinePython:
    """Made before the agent starts."""

    def __init__(self, sandbox: Sandbox) -> None:
        probe = sandbox.run([PYTHON, "-I", "-c", _PROBE])
        if not probe.ok:
            raise GraderOutage(f"the task's system has no working {PYTHON}: {probe.output[-500:]}")
        executable, path, mapped = json.loads(probe.output.splitlines()[-1])
        libraries = [PurePosixPath(PRISTINE + each) for each in mapped]
        folders = ":".join(sorted({str(library.parent) for library in libraries}))
        loaders = [[str(each), "--library-path", folders] for each in libraries if each.name.startswith("ld-")]
        self._command = [*(loaders[0] if loaders else []), PRISTINE + executable, "-I", "-S", "-c"]
        self._preamble = _PREAMBLE.format(path=["/utils", *(PRISTINE + each for each in path)], executable=PYTHON)

    def command(self, program: str) -> list[str]:
        """It imports from /utils and the pristine system, and never from the workspace."""
        return [*self._command, self._preamble + program]
