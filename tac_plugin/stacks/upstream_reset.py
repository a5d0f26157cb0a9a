"""Resetting one service through upstream's controller, and proving that the reset has ended."""

import time
from collections.abc import Callable
from contextlib import suppress

import httpx

from tac_plugin.errors import ServiceOutage
from tac_plugin.services.base import ServiceClient
from tac_plugin.stacks.readiness import LoginRefused, has_marker, plant_marker, verify_login
from tac_plugin.util.endpoint import Endpoint

FIRST_PAUSE, LONGEST_PAUSE = 0.1, 5.0
LEAST_ANSWER_SECONDS = 15


class UpstreamReset:
    def __init__(self, controller: Endpoint, client: ServiceClient, seconds: float) -> None:
        self._controller = controller
        self._client = client
        self._seconds = seconds
        self._deadline = time.monotonic() + seconds

    def run(self) -> None:
        # A pending reset from an interrupted run would remove our marker, and our reset would come during the case.
        with suppress(ServiceOutage):
            self._wait_for(self._marker_gone, min(self._deadline, time.monotonic() + self._seconds / 10))
        try:
            plant_marker(self._client)
        except ServiceOutage:
            # It is down, or an agent changed the password. One reset to mend that, and another that can be proven.
            self._ask("POST", f"/api/reset-{self._client.name}")
            self._wait_for(self._ready_and_marked, self._deadline)
        self._ask("POST", f"/api/reset-{self._client.name}")
        self._wait_for(self._fresh_and_ready, self._deadline)

    def _marker_gone(self) -> None:
        if has_marker(self._client):
            raise ServiceOutage("it still holds what it held before the reset")

    def _ready(self) -> None:
        self._ask("GET", f"/api/healthcheck/{self._client.name}")
        verify_login(self._client)

    def _ready_and_marked(self) -> None:
        self._ready()
        plant_marker(self._client)

    def _fresh_and_ready(self) -> None:
        self._marker_gone()
        self._ready()

    def _wait_for(self, check: Callable[[], None], deadline: float) -> None:
        """A login is refused for a moment in the middle of a restore, so only a lasting refusal ends the wait."""
        pause, last_other = FIRST_PAUSE, time.monotonic()
        while True:
            try:
                return check()
            except LoginRefused:
                if time.monotonic() >= min(deadline, last_other + self._seconds / 4):
                    raise
            except ServiceOutage as outage:
                if (last_other := time.monotonic()) >= deadline:
                    raise ServiceOutage(
                        f"{self._client.name} was not reset and ready within {self._seconds:g} s "
                        f"(--tac-service-timeout): {outage}"
                    ) from None
            time.sleep(max(0, min(pause, deadline - time.monotonic())))
            pause = min(pause * 1.5, LONGEST_PAUSE)

    def _ask(self, method: str, path: str) -> None:
        """GitLab's and ownCloud's resets answer only when the new containers exist, which takes minutes."""
        try:
            with self._controller.http(timeout=max(self._deadline - time.monotonic(), LEAST_ANSWER_SECONDS)) as http:
                response = http.request(method, path)
        except httpx.TransportError as error:
            raise ServiceOutage(f"the stack's controller did not answer {method} {path}: {error}") from None
        if not response.is_success:
            raise ServiceOutage(f"the stack's controller answered {response.status_code} to {method} {path}")
