"""The tools of the judge `agent`. A class's docstring is what the model reads."""

from base64 import b64decode
from dataclasses import dataclass
from math import ceil
from typing import Any, ClassVar

from pydantic import BaseModel, Field

from tac_plugin.agents.execution import TOOL_PYTHON, observe_command
from tac_plugin.agents.tools import TO_JPEG
from tac_plugin.suites.briefcase.judging.evidence import as_text, enclose
from tac_plugin.suites.briefcase.judging.harness import JudgeConversation
from tac_plugin.suites.briefcase.rendering import RenderedImage

CHARACTERS_PER_PART = 40_000
PICTURES_PER_PART = 10


@dataclass(frozen=True)
class JudgeToolResult:
    text: str
    pictures: tuple[RenderedImage, ...] = ()
    is_evidence: bool = False


class JudgeTool(BaseModel):
    tool_name: ClassVar[str]

    @classmethod
    def definition(cls) -> dict[str, Any]:
        schema = cls.model_json_schema()
        parameters = {key: schema[key] for key in ("type", "properties", "required")}
        description = " ".join(schema["description"].split())
        function = {"name": cls.tool_name, "description": description, "parameters": parameters}
        return {"type": "function", "function": function}

    def use(self, conversation: JudgeConversation, seconds: float) -> JudgeToolResult:
        raise NotImplementedError


class Render(JudgeTool):
    """Open a deliverable: its text, and its pages, sheets, slides or frames as pictures if you can see those.
    A long one comes in parts."""

    tool_name = "render"
    file: str = Field(description="The deliverable's name")
    part: int = Field(1, ge=1)

    def use(self, conversation: JudgeConversation, seconds: float) -> JudgeToolResult:
        if not (rendered := conversation.rendered_files.get(self.file.rpartition("/")[2])):
            return JudgeToolResult(
                f"There is no such deliverable here. There are: {', '.join(conversation.rendered_files)}."
            )
        text = as_text(rendered)
        parts = max(ceil(len(text) / CHARACTERS_PER_PART), ceil(len(rendered.pictures) / PICTURES_PER_PART))
        if self.part > parts:
            return JudgeToolResult(f"{rendered.name} has only {parts} part(s).")
        words = text[(self.part - 1) * CHARACTERS_PER_PART :][:CHARACTERS_PER_PART]
        pictures = rendered.pictures[(self.part - 1) * PICTURES_PER_PART :][:PICTURES_PER_PART]
        body = enclose(words, conversation.collector.seal) if words else "All its text was in the earlier parts."
        return JudgeToolResult(
            f"{rendered.name}, part {self.part} of {parts}, with {len(pictures)} of {len(rendered.pictures)} "
            f"picture(s).\n{body}",
            tuple(RenderedImage(f"{rendered.name}, {picture.label}", picture.jpeg) for picture in pictures),
            is_evidence=True,
        )


class JudgeBash(JudgeTool):
    """Run a command in a new bash shell. Files last; variables and `cd` do not."""

    tool_name = "bash"
    command: str

    def use(self, conversation: JudgeConversation, seconds: float) -> JudgeToolResult:
        result = conversation.sandbox.run(self.command, timeout=seconds)
        return JudgeToolResult(enclose(observe_command(result).shown, conversation.collector.seal), is_evidence=True)


class JudgeViewImage(JudgeTool):
    """Look at an image file, such as a detail that you cropped or a frame that you extracted."""

    tool_name = "view_image"
    path: str

    def use(self, conversation: JudgeConversation, seconds: float) -> JudgeToolResult:
        try:
            content = conversation.sandbox.get(self.path)
        except OSError as error:
            return JudgeToolResult(f"Cannot open the image: {error.strerror}: {self.path}")
        result = conversation.sandbox.run([TOOL_PYTHON, "-I", "-c", TO_JPEG], timeout=seconds, stdin=content)
        if not result.ok:
            return JudgeToolResult(enclose(observe_command(result).shown, conversation.collector.seal))
        return JudgeToolResult(
            "The image follows.", (RenderedImage(self.path, b64decode(result.output.split()[-1])),), True
        )


class GiveVerdict(JudgeTool):
    """Record your verdict on one check. A later verdict on the same check replaces it. The conversation ends once
    every check has one."""

    tool_name = "verdict"
    check_id: str
    reasoning: str = Field(description="What you found, and where, in a few sentences")
    passed: bool
