"""A deliverable as text and pictures for a judge. The host parses none of it: `guest` does, in a sandbox."""

import io
import json
import uuid
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from tac_plugin.errors import SandboxOutage
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.suites.briefcase.rendering.guest import limits
from tac_plugin.suites.briefcase.rendering.guest.fitting import fit

__all__ = ["RenderedFile", "RenderedImage", "check_converters", "render_file"]

_START = "import sys; sys.path.insert(0, 'guest.zip'); from guest.main import main; main(*sys.argv[1:])"


@dataclass(frozen=True)
class RenderedImage:
    label: str
    """Such as `slide 3` or `frame at 0:12`. It holds none of the file's own words."""
    jpeg: bytes


@dataclass(frozen=True)
class RenderedFile:
    name: str
    sections: tuple[str, ...]
    """The text of each page, sheet or slide."""
    pictures: tuple[RenderedImage, ...]
    notes: tuple[str, ...]
    """What was cut or could not be shown. Like the text, they may quote the file."""

    @property
    def text(self) -> str:
        return "\n\n".join(self.sections)

    def shortened(self, characters: int) -> "RenderedFile":
        sections, notes = fit(self.sections, characters)
        return replace(self, sections=tuple(sections), notes=(*self.notes, *notes))


def render_file(sandbox: Sandbox, name: str, content: bytes, *, pictures: bool) -> RenderedFile:
    """Convert a file in a sandbox of the briefcase system. Threads may share the sandbox.

    For a corrupt file, the result's notes say so. A missing or crashed converter raises `SandboxOutage`.
    """
    if len(content) > limits.FILE_BYTES:
        return RenderedFile(name, (), (), (f"Nothing is shown: the file is larger than {limits.FILE_BYTES >> 20} MB.",))
    with _converter_folder(sandbox) as folder:
        sandbox.put(f"{folder}/input", content)
        _run(sandbox, folder, f"{name} could not be converted", "render", pictures, [name])
        found = json.loads(sandbox.get(f"{folder}/rendered.json"))
        shown = tuple(RenderedImage(label, sandbox.get(path)) for label, path in found["pictures"])
    return RenderedFile(name, tuple(found["sections"]), shown, tuple(found["notes"]))


def check_converters(sandbox: Sandbox, names: Iterable[str], *, pictures: bool) -> None:
    """Convert a tiny file of each kind among `names`, or raise `SandboxOutage`."""
    with _converter_folder(sandbox) as folder:
        _run(sandbox, folder, "a converter does not work", "self-test", pictures, names)


@contextmanager
def _converter_folder(sandbox: Sandbox) -> Iterator[str]:
    folder = f"/tmp/exhibit-{uuid.uuid4().hex}"
    try:
        sandbox.put(f"{folder}/guest.zip", _guest())
        yield folder
    except OSError as error:
        raise SandboxOutage(f"the converters' files could not be passed: {error}") from None
    sandbox.run(["rm", "-rf", folder])


def _run(sandbox: Sandbox, folder: str, failure: str, job: str, pictures: bool, names: Iterable[str]) -> None:
    command = ["python3", "-I", "-c", _START, job, "pictures" if pictures else "text", *names]
    result = sandbox.run(command, cwd=folder, timeout=limits.SECONDS)
    if result.timed_out:
        raise SandboxOutage(f"{failure}: it took more than {limits.SECONDS} s")
    if not result.ok:
        cause = "the sandbox ran out of memory" if result.out_of_memory else result.output.strip()[-1000:]
        raise SandboxOutage(f"{failure}: {cause or f'exit status {result.exit_code}'}")


@cache
def _guest() -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for path in Path(__file__).with_name("guest").glob("*.py"):
            archive.writestr(f"guest/{path.name}", path.read_bytes())
    return packed.getvalue()
