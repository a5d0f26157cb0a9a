"""What the gateway has spent over all its sessions, and whether it may spend more."""

import asyncio
import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from tac_plugin.errors import OverBudget
from tac_plugin.gateway.protocol import Allowance, Spending
from tac_plugin.schema.usage import Usage


def reaches(dollars: float, limit: float) -> bool:
    """Ten calls at $0.10 add up to a hair under $1."""
    return dollars >= limit * (1 - 1e-9)


class Budget:
    def __init__(self) -> None:
        self.allowance: Allowance | None = None
        self._spending = Spending(gateway=secrets.token_hex(6))
        self._reserved = 0.0
        self._in_flight = 0
        self._quiet = asyncio.Event()
        self._quiet.set()

    def spending(self) -> Spending:
        allowance = self.allowance
        used = self._spending.dollars + self._reserved
        refusal = allowance.refusal if allowance and reaches(used, allowance.dollars) else None
        return self._spending.model_copy(update={"refusal": refusal})

    def book(self, usage: Usage) -> None:
        self._spending.usage += usage
        self._spending.dollars += usage.cost_usd or 0

    def reserve(self, dollars: float) -> None:
        """An estimate for a call that was not counted. It holds the limit, and appears in no total."""
        self._reserved += dollars

    @contextmanager
    def admitting(self) -> Iterator[None]:
        """Around one attempt. Its price is known only afterwards, so those in flight may overshoot."""
        if refusal := self.spending().refusal:
            raise OverBudget(refusal)
        self._in_flight += 1
        self._quiet.clear()
        try:
            yield
        finally:
            self._in_flight -= 1
            if not self._in_flight:
                self._quiet.set()

    async def settle(self) -> None:
        """Waits until no attempt is in flight."""
        await self._quiet.wait()
