"""remains.json: what an official grader needs of a submission, beside its files and the services' state."""

import io
import json
import stat
import tarfile
from collections.abc import Collection
from datetime import date
from pathlib import Path, PurePosixPath
from typing import Any, Self

from pydantic import BaseModel

from tac_plugin.errors import EvidenceLacking
from tac_plugin.sandbox.handle import PrivateFolders, Sandbox
from tac_plugin.sandbox.spec import WORKSPACE
from tac_plugin.schema.records import FORMAT_VERSION
from tac_plugin.suites.official import archives, guest
from tac_plugin.suites.official.guest.survey import survey as survey_in_sandbox
from tac_plugin.suites.official.interpreter import PristinePython
from tac_plugin.trial.work import COUNT_LIMIT
from tac_plugin.util.files import write_atomically

FILE = "remains.json"
SURVEY = "/grading/survey"
RESTORING_SECONDS = 600


class Entry(BaseModel):
    mode: int
    modified: float
    target: str = ""
    """Of a link."""
    listed: bool = False
    """Of a folder: all that it holds has an entry too."""


class RegradeState(BaseModel):
    format_version: int = FORMAT_VERSION
    day: date
    inputs: str
    """A digest of all of the task that a regrade may not change."""
    hooks_changed_grader: bool
    profile: dict[str, str]
    layout: dict[str, Entry]
    """By absolute path, each folder before what it holds. Empty if the workspace could not be surveyed."""

    def save(self, case_folder: Path) -> None:
        """Through `json`, which can spell a file name that is not UTF-8."""
        write_atomically(case_folder / FILE, json.dumps(self.model_dump(), default=str))

    @classmethod
    def load(cls, case_folder: Path) -> Self:
        try:
            return cls.model_validate(json.loads((case_folder / FILE).read_bytes()))
        except (OSError, ValueError) as error:
            raise EvidenceLacking(f"its {FILE} cannot be read: {error}") from None

    def restore(self, sandbox: Sandbox, folder: Path, files: Collection[str]) -> list[str]:
        """Make the workspace what it was. Returns the paths that were not saved, which get empty stand-ins."""
        if not (root := self.layout.get(WORKSPACE)) or not root.listed:
            raise EvidenceLacking(f"{WORKSPACE} could not be surveyed at submission")
        unsaved, saved = [], {f"{WORKSPACE}/{name}": folder / name for name in files}
        with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
            for path, entry in self.layout.items():
                member, content = _member(path, entry), b""
                if stat.S_ISREG(entry.mode) and path in saved:
                    content = saved[path].read_bytes()
                elif not (entry.listed or entry.target):
                    unsaved.append(path)
                member.size = len(content)
                tar.addfile(member, io.BytesIO(content))
        script = f"find {WORKSPACE} -mindepth 1 -delete && tar -xpf - -C /"
        if not (outcome := sandbox.run(script, stdin=archive.getvalue(), cwd="/", timeout=RESTORING_SECONDS)).ok:
            raise EvidenceLacking(f"the workspace could not be restored: {outcome.output[-500:]}")
        return unsaved


def survey(sandbox: Sandbox, python: PristinePython) -> dict[str, Entry]:
    """Nothing, where the agent has made that impossible: the first grading needs none of it."""
    room = archives.with_folder(PrivateFolders((), bytes(tarfile.RECORDSIZE)), str(PurePosixPath(SURVEY).parent), {})
    program = guest.program(survey_in_sandbox, WORKSPACE, 2 * COUNT_LIMIT, SURVEY)
    outcome = sandbox.run(python.command(f"sys.path.remove('/utils'){program}"), cwd="/", private=room)
    written = archives.read(outcome.private, SURVEY) if outcome.ok and outcome.private else None
    entries: dict[str, Any] = json.loads(written or "{}")
    return {path: Entry(**entry) for path, entry in entries.items()}


def _member(path: str, entry: Entry) -> tarfile.TarInfo:
    member = tarfile.TarInfo(path.lstrip("/"))
    member.mode, member.mtime, member.linkname = stat.S_IMODE(entry.mode), entry.modified, entry.target
    member.type = tarfile.SYMTYPE if entry.target else tarfile.DIRTYPE if stat.S_ISDIR(entry.mode) else tarfile.REGTYPE
    return member
