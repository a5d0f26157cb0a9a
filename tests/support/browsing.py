"""Steps for a scripted model that works through the browser tools."""

import re

from .model import as_chat, call


def last_result(request):
    messages = as_chat(request)["messages"]
    return next(message["content"] for message in reversed(messages) if message["role"] == "tool")


def on(tool, element, **arguments):
    """Use a browser tool on the last element of the page whose line matches the pattern `element`."""

    def step(request):
        page = last_result(request)
        refs = re.findall(rf"(?:{element}).*?\[ref=(\w+)\]", page)
        assert refs, f"the page has no {element}:\n{page}"
        return call(f"browser_{tool}", ref=refs[-1], **arguments)

    return step
