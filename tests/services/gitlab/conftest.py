from contextlib import closing

import pytest
import requests
from gitlab import Gitlab

from tac_plugin.services.gitlab.service import GitLabService
from tac_plugin.util.background_server import BackgroundServer
from tests.services.gitlab.support import TODAY, Api, Git, furnish


@pytest.fixture(scope="session")
def furnished():
    with closing(GitLabService()) as service, BackgroundServer(service.app) as server:
        service.pin_date(TODAY)
        api = Api(server.url)
        with api.http:
            furnish(api)
        return service.snapshot()


@pytest.fixture
def service(furnished):
    with closing(GitLabService()) as service:
        service.restore(furnished)
        yield service


@pytest.fixture
def api(server):
    """Signed in as root. `sudo="ada"` acts as somebody else."""
    api = Api(server.url)
    with api.http:
        yield api


@pytest.fixture
def anonymous(server):
    api = Api(server.url, token=None)
    with api.http:
        yield api


@pytest.fixture
def vendor(server):
    """python-gitlab, signed in as root."""
    with requests.Session() as session:
        session.trust_env = False
        yield Gitlab(server.url, private_token="root-token", session=session)


@pytest.fixture
def git(server, tmp_path):
    return Git(tmp_path / "clone", server.url)
