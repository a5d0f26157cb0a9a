"""Reasoning that a server leaves in the text of a reply, because it has no parser for the model's tags."""

import re

from tac_plugin.util.model_text import read_json

_OPENING = re.compile(
    r"\s*(?:<((?:seed:)?think|thinking|thought|reasoning)>|\[THINK\]|\u25c1think\u25b7"
    r"|<\|channel\|>analysis<\|message\|>|<\|channel>thought)"
)
_CLOSING = re.compile(
    r"(?<!`)(?:</(?:seed:)?think>|\[/THINK\]|\u25c1/think\u25b7|<channel\|>"
    r"|(?:<\|end\|><\|start\|>assistant)?<\|channel\|>final<\|message\|>)"
)


def split_reasoning(text: str) -> tuple[str, str]:
    """The reasoning, and the rest. Many chat templates write the opening tag themselves, so the reply lacks it."""
    opening = _OPENING.match(text)
    closings = list((re.compile(f"</{opening[1]}>") if opening and opening[1] else _CLOSING).finditer(text))
    if opening and not closings:  # it was cut off
        return text[opening.end() :].strip(), ""
    if not closings or (not opening and read_json(text) is not None):  # a verdict may quote the tag
        return "", text
    return text[opening.end() if opening else 0 : closings[-1].start()].strip(), text[closings[-1].end() :].lstrip()
