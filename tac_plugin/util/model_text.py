"""What every judge shares: making the work harmless in a prompt, and reading a reply strictly."""

import json
import re
from typing import Any

# Self-hosted servers read these as the end of a message, wherever they stand.
_TEMPLATE_TOKEN = re.compile(r"<(?=[|\uff5c]|/?s>|/?(?:seed:)?think>|(?:start|end)_of_turn>)|\[(?=/?(?:INST|THINK)\])")
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)


def defused(text: str) -> str:
    return _TEMPLATE_TOKEN.sub(r"\g<0> ", text)


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any] | None:
    """An object that gives a key twice is in two minds, and reads as null."""
    return dict(pairs) if len(dict(pairs)) == len(pairs) else None


DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, strict=False)


def read_json(text: str) -> object:
    """The whole text as one value, fenced or not, or None."""
    fenced = _FENCED.fullmatch(text.strip())
    try:
        return DECODER.decode((fenced[1] if fenced else text).strip())
    except (ValueError, RecursionError):
        return None
