"""The tokens and dollars of one reply."""

import math
from collections.abc import Mapping
from contextlib import suppress

from tac_plugin.gateway.outbound.litellm_bridge import LitellmModel, read_counts
from tac_plugin.gateway.protocol import ApiName, Json
from tac_plugin.schema.usage import Usage

_BASE = ("input_cost_per_token", "output_cost_per_token")
_CACHE = ("cache_read_input_token_cost", "cache_creation_input_token_cost")
_TICKS_A_DOLLAR = 1e10  # xAI's unit


class Pricing:
    def __init__(self, model: LitellmModel, settings: Json) -> None:
        self._model = model
        self._is_users = all(name in settings for name in _BASE)
        table = model.table | settings if self._is_users else model.table
        self.prices: dict[str, float] | None = None
        """US dollars a token."""
        if self._is_users or any(table.get(name) for name in _BASE):
            self.prices = {name: table[name] for name in _BASE + _CACHE if table.get(name) is not None}
        self.has_price = self.prices is not None or model.vendor == "openrouter"
        """Also once the provider has reported a cost."""

    def usage(self, api: ApiName, whole: Json, headers: Mapping[str, str], *, is_complete: bool = True) -> Usage:
        """A reply that is not complete may have used more than it has reported so far."""
        given = whole["usage"] if isinstance(whole.get("usage"), dict) else {}
        cost = _reported_cost(given, headers)
        self.has_price |= cost is not None
        with suppress(ValueError, TypeError, AttributeError, KeyError):
            counts = read_counts(api, {name: value for name, value in given.items() if name != "cost"})
            usage = Usage(
                prompt_tokens=counts.prompt_tokens,
                cached_tokens=getattr(counts.prompt_tokens_details, "cached_tokens", None) or 0,
                # Some servers count reasoning in the total alone.
                completion_tokens=max(counts.completion_tokens, (counts.total_tokens or 0) - counts.prompt_tokens),
                uncounted_calls=not is_complete,
            )
            if usage.prompt_tokens > 0 and usage.completion_tokens >= 0:
                counts.completion_tokens = usage.completion_tokens
                if cost is None and self.prices is not None and not self._is_users:
                    cost = self._model.cost(counts, whole.get("service_tier"))
                if cost is None:
                    cost = self.at_list_prices(usage, getattr(counts, "cache_creation_input_tokens", None) or 0)
                return usage.model_copy(update={"cost_usd": cost})
        return Usage(uncounted_calls=1, cost_usd=cost or (0.0 if self.has_price else None))

    def at_list_prices(self, usage: Usage, written_to_cache: int = 0) -> float | None:
        if self.prices is None:
            return None
        base = self.prices.get(_BASE[0], 0)
        read, write = (self.prices.get(name, base) if any(map(self.prices.get, _BASE)) else 0 for name in _CACHE)
        plain = usage.prompt_tokens - usage.cached_tokens - written_to_cache
        output = usage.completion_tokens * self.prices.get(_BASE[1], 0)
        return plain * base + usage.cached_tokens * read + written_to_cache * write + output


def _reported_cost(usage: Json, headers: Mapping[str, str]) -> float | None:
    with suppress(KeyError, ValueError, TypeError, AttributeError):
        if "cost_in_usd_ticks" in usage:
            cost = usage["cost_in_usd_ticks"] / _TICKS_A_DOLLAR
        elif usage.get("cost") is not None:
            # With the user's own key at the vendor, OpenRouter's figure is only its fee.
            upstream = (usage.get("cost_details") or {}).get("upstream_inference_cost") if usage.get("is_byok") else 0
            cost = usage["cost"] + (upstream or 0)
        else:
            # litellm's proxy says 0 for a cost that it does not know.
            cost = usage.get("estimated_cost") or float(headers["x-litellm-response-cost"]) or math.nan
        if 0 <= cost < math.inf:
            return float(cost)
    return None
