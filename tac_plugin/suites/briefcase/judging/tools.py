"""The tools of the judge `agent`. A class's docstring is what the model reads."""

from base64 import b64decode
from dataclasses import dataclass
from math import ceil
from typing import Any, ClassVar

from pydantic import BaseModel, Field

from tac_plugin.agents.tools import _TO_JPEG, TOOL_PYTHON, observe_command
from tac_plugin.suites.briefcase.exhibits import Picture
from tac_plugin.suites.briefcase.judging.evidence import enclose, spell_out
from tac_plugin.suites.briefcase.judging.harness import Hearing

CHARACTERS_A_PART = 40_000
PICTURES_A_PART = 10


@dataclass(frozen=True)
class Sight:
    text: str
    pictures: tuple[Picture, ...] = ()
    is_evidence: bool = False


class Tool(BaseModel):
    tool_name: ClassVar[str]

    @classmethod
    def definition(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        parameters = {key: schema[key] for key in ("type", "properties", "required")}
        description = " ".join(schema["description"].split())
        function = {"name": cls.tool_name, "description": description, "parameters": parameters}
        return {"type": "function", "function": function}

    def use(self, hearing: Hearing, seconds: float) -> Sight:
        raise NotImplementedError


class Render(Tool):
    """Open a deliverable: its text, and its pages, sheets, slides or frames as pictures if you can see those.
    A long one comes in parts."""

    tool_name = "render"
    file: str = Field(description="The deliverable's name")
    part: int = Field(1, ge=1)

    def use(self, hearing: Hearing, seconds: float) -> Sight:
        if not (exhibit := hearing.exhibits.get(self.file.rpartition("/")[2])):
            return Sight(f"There is no such deliverable here. There are: {', '.join(hearing.exhibits)}.")
        text = spell_out(exhibit)
        parts = max(ceil(len(text) / CHARACTERS_A_PART), ceil(len(exhibit.pictures) / PICTURES_A_PART))
        if self.part > parts:
            return Sight(f"{exhibit.name} has only {parts} part(s).")
        words = text[(self.part - 1) * CHARACTERS_A_PART :][:CHARACTERS_A_PART]
        pictures = exhibit.pictures[(self.part - 1) * PICTURES_A_PART :][:PICTURES_A_PART]
        body = enclose(words, hearing.docket.seal) if words else "All its text was in the earlier parts."
        return Sight(
            f"{exhibit.name}, part {self.part} of {parts}, with {len(pictures)} of {len(exhibit.pictures)} "
            f"picture(s).\n{body}",
            tuple(Picture(f"{exhibit.name}, {picture.label}", picture.jpeg) for picture in pictures),
            is_evidence=True,
        )


class Bash(Tool):
    """Run a command in a new bash shell. Files last; variables and `cd` do not."""

    tool_name = "bash"
    command: str

    def use(self, hearing: Hearing, seconds: float) -> Sight:
        result = hearing.sandbox.run(self.command, timeout=seconds)
        return Sight(enclose(observe_command(result).shown, hearing.docket.seal), is_evidence=True)


class ViewImage(Tool):
    """Look at an image file, such as a detail that you cropped or a frame that you extracted."""

    tool_name = "view_image"
    path: str

    def use(self, hearing: Hearing, seconds: float) -> Sight:
        try:
            content = hearing.sandbox.get(self.path)
        except OSError as error:
            return Sight(f"Cannot open the image: {error.strerror}: {self.path}")
        result = hearing.sandbox.run([TOOL_PYTHON, "-I", "-c", _TO_JPEG], timeout=seconds, stdin=content)
        if not result.ok:
            return Sight(enclose(observe_command(result).shown, hearing.docket.seal))
        return Sight("The image follows.", (Picture(self.path, b64decode(result.output.split()[-1])),), True)


class GiveVerdict(Tool):
    """Record your verdict on one check. A later verdict on the same check replaces it. The conversation ends once
    every check has one."""

    tool_name = "verdict"
    check_id: str
    reasoning: str = Field(description="What you found, and where, in a few sentences")
    passed: bool
