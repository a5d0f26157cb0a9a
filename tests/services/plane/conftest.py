from contextlib import closing
from datetime import date

import httpx
import pytest

from tac_plugin.services.plane.account import API_PREFIX, PUBLISHED_KEY
from tac_plugin.services.plane.client import Plane
from tac_plugin.services.plane.service import PlaneService
from tac_plugin.util.background_server import BackgroundServer
from tests.services.plane.sample import furnish
from tests.support.browser import signed_in_tab


@pytest.fixture(scope="package")
def furnished():
    service = PlaneService()
    service.pin_date(date(2025, 6, 16))
    with BackgroundServer(service.app) as server, closing(Plane(server.endpoint)) as client:
        furnish(client)
    return service.snapshot()


@pytest.fixture
def service(furnished):
    service = PlaneService()
    service.restore(furnished)
    return service


@pytest.fixture
def tracker(server):
    with closing(Plane(server.endpoint)) as client:
        yield client


@pytest.fixture
def api(server):
    """Plain HTTP under the workspace's prefix."""
    options = {"headers": {"x-api-key": PUBLISHED_KEY}, "trust_env": False, "verify": False}
    with httpx.Client(base_url=server.url + API_PREFIX, **options) as client:
        yield client


@pytest.fixture
def site(server, tracker):
    """Plain HTTP, signed in for the pages."""
    with httpx.Client(base_url=server.url, cookies=tracker.browser_cookies(), trust_env=False, verify=False) as client:
        yield client


@pytest.fixture
def changed(service):
    """The names in `contents()` that differ from the start of the test."""
    before = service.contents()
    return lambda: {name for name, _ in before.items() ^ service.contents().items()}


@pytest.fixture
def page(browser, server, tracker):
    with signed_in_tab(browser, server, tracker) as page:
        yield page
