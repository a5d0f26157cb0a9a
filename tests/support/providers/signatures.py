"""How Anthropic binds a thinking block to its conversation.

From its page "Preserved thinking" and the SDK's `BetaThinkingBlockBindingParam`. A signature covers the tools, the system
prompt and every earlier block but thinking. It also names the thinking block before it. So thinking may be removed from
the start of a history or from its end, but not from the middle.
"""

import base64

from .base import digest, require

BINDING_BETA = "thinking-binding-controls-2026-08-01"


class Signer:
    """Is shown a conversation's blocks in order."""

    def __init__(self):
        self._prefix = digest()
        self._previous = digest()
        self._thought = False

    def read(self, role, block):
        self._prefix = digest(self._prefix, role, block)

    def sign(self, text):
        seal = digest(text, self._prefix, self._previous)
        signature = base64.b64encode(f"{self._prefix}.{self._previous}.{seal}".encode()).decode()
        self._previous, self._thought = seal, True
        return {"type": "thinking", "thinking": text, "signature": signature}

    def is_bound(self, block, place):
        """Whether the block was written at this point of this conversation. One that was altered is refused."""
        try:
            prefix, previous, seal = base64.b64decode(block["signature"], validate=True).decode().split(".")
        except ValueError:
            prefix = previous = seal = None
        require(
            seal == digest(block["thinking"], prefix, previous), f"{place}: Invalid `signature` in `thinking` block"
        )
        if prefix != self._prefix or (self._thought and previous != self._previous):
            return False
        self._previous, self._thought = seal, True
        return True


def mismatch(place, betas):
    message = (
        f"{place}: Invalid `signature` in `thinking` block. The block is bound to a different conversation. "
        'Remove the block, or set `thinking.block_binding.prefix_mismatch_behavior` to "drop_block".'
    )
    header = f" That setting requires the `{BINDING_BETA}` value in the `anthropic-beta` header."
    return message if BINDING_BETA in betas else message + header
