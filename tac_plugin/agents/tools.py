"""The tools of the `react` agent, but for the browser's. A class's docstring is what the model reads."""

from abc import abstractmethod
from base64 import b64decode
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, Field

from tac_plugin.agents.base import Assignment
from tac_plugin.agents.trajectory import Observation
from tac_plugin.sandbox.handle import CommandResult, Sandbox

if TYPE_CHECKING:
    from tac_plugin.agents.browser import Browser

SHOWN_LIMIT = 16_000
TOOL_PYTHON = "/usr/local/bin/python3"
OUT_OF_MEMORY = "[The sandbox ran out of memory, and a process was killed.]"

# Runs in a sandbox, since decoding an image means running a decoder on the agent's file.
_TO_JPEG = """
import base64, io, sys
from PIL import Image, ImageOps
try:
    picture = ImageOps.exif_transpose(Image.open(io.BytesIO(sys.stdin.buffer.read()))).convert("RGBA")
except Exception as error:
    sys.exit(f"Cannot open the image: {error}")
picture.thumbnail((1568, 1568))
flat = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture).convert("RGB")
for quality in 90, 60, 20:
    flat.save(jpeg := io.BytesIO(), "JPEG", quality=quality)
    if jpeg.tell() < 700_000:
        break
print("\\n" + base64.b64encode(jpeg.getvalue()).decode())
"""


def toolroom(sandbox: Sandbox) -> Sandbox:
    """Where Chromium and Pillow are."""
    return sandbox.companion.sandbox() if sandbox.companion else sandbox


@dataclass(frozen=True)
class ToolContext:
    """What tools work with."""

    assignment: Assignment
    browser: "Browser"

    def run(self, command: str | list[str], stdin: str = "") -> CommandResult:
        return self.assignment.sandbox.run(command, timeout=self.timeout(), stdin=stdin.encode(errors="replace"))

    def timeout(self) -> float:
        return self.assignment.clock.timeout(self.assignment.settings.command_timeout)


class Tool(BaseModel, coerce_numbers_to_str=True):
    name: ClassVar[str]
    needs_vision: ClassVar[bool] = False

    @classmethod
    def definition(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        properties = {
            name: {key: value for key, value in field.items() if key != "title"}
            for name, field in schema["properties"].items()
        }
        parameters = {"type": "object", "properties": properties, "required": schema.get("required", [])}
        function = {"name": cls.name, "description": " ".join(schema["description"].split()), "parameters": parameters}
        return {"type": "function", "function": function}

    @abstractmethod
    def use(self, desk: ToolContext) -> Observation: ...


class Bash(Tool):
    """Run a command in a new bash shell in the workspace. Files and background processes (`server &`) last;
    variables and `cd` do not."""

    name = "bash"
    command: str

    def use(self, desk: ToolContext) -> Observation:
        return observe_command(desk.run(self.command))


class Python(Tool):
    """Run a Python program in a new interpreter in the workspace, and see what it prints."""

    name = "python"
    code: str

    def use(self, desk: ToolContext) -> Observation:
        return observe_command(desk.run(["python3", "-u", "-"], stdin=self.code))


class ViewImage(Tool):
    """Look at an image file. To see a PDF page or a video frame, save it as an image first."""

    name = "view_image"
    needs_vision = True
    path: str

    def use(self, desk: ToolContext) -> Observation:
        sandbox = desk.assignment.sandbox
        try:
            picture = sandbox.get(self.path)
        except OSError as error:
            return Observation(f"Cannot open the image: {error.strerror}: {self.path}")
        result = toolroom(sandbox).run([TOOL_PYTHON, "-I", "-c", _TO_JPEG], timeout=desk.timeout(), stdin=picture)
        try:
            if result.ok:
                return Observation(f"The image {self.path}:", image=b64decode(result.output.split()[-1], validate=True))
        except (ValueError, IndexError):
            pass  # the agent has changed its own Python
        return Observation(observe_command(result).shown)


class Submit(Tool):
    """End your work. Call this once the task is done."""

    name = "submit"
    ACCEPTED: ClassVar[Observation] = Observation("Submitted.")
    answer: str = Field("", description="The answer, if the task asks for one, or a short account of what you did")

    def use(self, desk: ToolContext) -> Observation:
        return self.ACCEPTED


def observe_command(result: CommandResult) -> Observation:
    shown, half = result.output, SHOWN_LIMIT // 2
    if len(shown) > SHOWN_LIMIT:
        shown = f"{shown[:half]}\n[{len(shown) - SHOWN_LIMIT + result.dropped_bytes} characters cut]\n{shown[-half:]}"
    if result.out_of_memory:
        shown += f"\n{OUT_OF_MEMORY}"
    if result.timed_out:
        shown += "\n[The command ran out of time and was ended, with all that it started.]"
    elif result.exit_code:
        shown += f"\n[exit status {result.exit_code}]"
    return Observation(shown or "[no output]", result.output)
