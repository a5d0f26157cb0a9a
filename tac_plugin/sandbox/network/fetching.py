"""Fetching from a package index, and telling its outages from what it rightly refuses."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from tac_plugin.errors import NetworkOutage

if TYPE_CHECKING:
    import requests

Get = Callable[[str], "requests.Response"]

RETRY_PAUSES = (0.5, 1.5)
"""For the statuses that pip and apt would take as final."""


class IndexRefused(NetworkOutage):
    """The index refuses a request, and was not seen to serve any other."""


def fetch(get: Get, url: str, others: Iterable[str]) -> "requests.Response":
    """A 401 or 403 is an outage, unless the index serves one of `others` and so refuses only this package."""
    with _reaching(url):
        response = get(url)
        for pause in RETRY_PAUSES:
            if response.status_code in (403, 408):
                response.close()
                time.sleep(pause)
                response = get(url)
    status = response.status_code
    complaint = f"the package index at {urlsplit(url).hostname} answered {status}"
    if status >= 500 or status in (407, 408, 429):
        response.close()
        raise NetworkOutage(complaint)
    if status in (401, 403) and not any(_answers(get, other) for other in others if other != url):
        response.close()
        raise IndexRefused(complaint)
    return response


def chunks(response: "requests.Response") -> Iterator[bytes]:
    with _reaching(response.url, "broke off its answer"):
        yield from response.iter_content(1 << 16)


def first_chunk(get: Get, url: str) -> str:
    """The start of a page that may be very long, or nothing if the page is not served."""
    with suppress(OSError, NetworkOutage), get(url) as response:
        return next(chunks(response), b"").decode(errors="replace") if response.ok else ""
    return ""


def _answers(get: Get, url: str) -> bool:
    with suppress(OSError), get(url) as response:
        return response.ok or response.status_code == 404
    return False


@contextmanager
def _reaching(url: str, fault: str = "cannot be reached") -> Iterator[None]:
    import requests

    try:
        yield
    except requests.RequestException as error:
        raise NetworkOutage(f"the package index at {urlsplit(url).hostname} {fault} ({type(error).__name__})") from None
