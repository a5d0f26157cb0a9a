from contextlib import closing

import httpx
import pytest
import requests
from rocketchat_API.rocketchat import RocketChat as VendorClient

from tac_plugin.services.base import ADMIN, PASSWORD
from tac_plugin.services.rocketchat.client import RocketChat
from tac_plugin.services.rocketchat.dump import snapshot_from_dump
from tac_plugin.services.rocketchat.service import RocketChatService
from tests.support.browser import signed_in_tab
from tests.support.mongodump import build_dump

STAFF = {
    "ada_okafor": ("Ada Okafor", "Runs payroll"),
    "ben_ito": ("Ben Ito", "Keeps the servers up"),
    "cleo_marsh": ("Cleo Marsh", "Sells to hospitals"),
}
CHANNELS = {"kudos": [ADMIN, "ada_okafor"], "help-desk": ["ada_okafor", "ben_ito"]}


@pytest.fixture
def service():
    service = RocketChatService()
    service.restore(snapshot_from_dump(build_dump(STAFF, CHANNELS)))
    return service


@pytest.fixture
def chat(server):
    with closing(RocketChat(server.endpoint)) as client:
        yield client


@pytest.fixture
def ada(chat):
    return chat.as_user("ada_okafor")


@pytest.fixture
def sign_in(server):
    """Makes clients of the rocketchat_API package, which upstream's graders use."""
    with requests.Session() as session:
        session.trust_env = False
        yield lambda user, password=PASSWORD: VendorClient(user, password, server_url=server.url, session=session)


@pytest.fixture
def rocket(sign_in):
    return sign_in(ADMIN)


@pytest.fixture
def http(server, chat):
    """Plain HTTP, signed in as the admin for both the API and the pages."""
    cookies = chat.browser_cookies()
    headers = {"X-Auth-Token": cookies["rc_token"], "X-User-Id": cookies["rc_uid"]}
    with httpx.Client(base_url=server.url, headers=headers, cookies=cookies, trust_env=False, verify=False) as client:
        yield client


@pytest.fixture
def page(browser, server, chat):
    with signed_in_tab(browser, server, chat) as page:
        yield page
