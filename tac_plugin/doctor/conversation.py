"""A short conversation that asks of a model what a case will: tool calls, pictures, and a shortened history."""

import io

from tac_plugin.agents.conversation import Conversation, ShownPicture
from tac_plugin.errors import ModelOutage, ModelRejected, Refusal
from tac_plugin.gateway.client import ModelSession, Reply
from tac_plugin.gateway.protocol import Unanswered

SYSTEM = "You are testing a connection. Do as you are asked, and write as little as you can."
REQUEST = "Call `read_page` for page 1. When you have its result, call it for page 2, and so on, one page a reply."
TOOL = {
    "type": "function",
    "function": {
        "name": "read_page",
        "description": "Read one page of the handbook.",
        "parameters": {"type": "object", "properties": {"page": {"type": "integer"}}, "required": ["page"]},
    },
}
PAGE = "Nothing on this page matters. " * 40


def converse(session: ModelSession, *, with_pictures: bool, without_pictures: str) -> bool:
    """Whether the model called a tool. Raises `Refusal` at a step that fails, and `ModelOutage` if the first does.

    `without_pictures` tells the user how to run without them.
    """

    def fail(reason: str) -> None:
        raise ModelOutage(reason)  # a run would go on with less, but the user should know

    conversation = Conversation(session, SYSTEM, [TOOL], on_shortened=fail)
    conversation.add_user(REQUEST)

    def go_on(step: str, reply: Reply, pictures: list[ShownPicture], *, shorten: bool = False) -> Reply:
        calls = reply.message.get("tool_calls", [])
        conversation.add_turn(reply, [PAGE] * len(calls), pictures)
        if not calls:
            conversation.add_user(reply.correction or REQUEST)
        if shorten:
            conversation.shorten()
        try:
            return conversation.ask()
        except ModelRejected:
            raise
        except (ModelOutage, Unanswered) as fault:
            remedy = f" If it cannot see pictures, {without_pictures}." if pictures and not shorten else ""
            raise Refusal(f"{session.model} answers, but not {step}: {fault}{remedy}") from None

    pictures = [ShownPicture(_jpeg())] * with_pictures
    replies = [conversation.ask()]
    replies.append(go_on("once its own reply is sent back", replies[-1], []))
    replies.append(go_on("a request with a picture" if pictures else "a third turn", replies[-1], pictures))
    replies.append(go_on("a shortened history", replies[-1], pictures, shorten=True))
    return any("tool_calls" in reply.message for reply in replies)


def _jpeg() -> bytes:
    from PIL import Image

    Image.new("RGB", (64, 64), "red").save(content := io.BytesIO(), "JPEG")
    return content.getvalue()
