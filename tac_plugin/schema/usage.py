"""What models were asked to do, and what it cost."""

from typing import Literal

from pydantic import BaseModel, FiniteFloat

Role = Literal["agent", "colleagues", "judge"]


class Usage(BaseModel):
    turns: int = 0
    """Model calls that were answered."""
    prompt_tokens: int = 0
    """Cached tokens included."""
    cached_tokens: int = 0
    completion_tokens: int = 0
    cost_usd: FiniteFloat | None = 0.0
    """None when a model that was called has no price."""
    uncounted_calls: int = 0
    """Calls that were or may have been served, but whose tokens were not reported.

    With any, the tokens and the cost are lower bounds.
    """

    @property
    def tokens(self) -> int:
        return self.prompt_tokens + self.completion_tokens

    @property
    def uncounted(self) -> str:
        return f"{self.uncounted_calls:,} uncounted call{'s' * (self.uncounted_calls != 1)}"

    def at_least(self, total: str) -> str:
        """Marks a total of these tokens or dollars as a lower bound, if it is one."""
        return f"at least {total}" if self.uncounted_calls else total

    def qualified(self, total: str) -> str:
        """As `at_least`, for a place where the number of uncounted calls does not stand nearby."""
        return f"at least {total} ({self.uncounted})" if self.uncounted_calls else total

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            turns=self.turns + other.turns,
            prompt_tokens=self.prompt_tokens + other.prompt_tokens,
            cached_tokens=self.cached_tokens + other.cached_tokens,
            completion_tokens=self.completion_tokens + other.completion_tokens,
            cost_usd=None if self.cost_usd is None or other.cost_usd is None else self.cost_usd + other.cost_usd,
            uncounted_calls=self.uncounted_calls + other.uncounted_calls,
        )
