import pytest

from tac_plugin.sandbox.docker import DockerSandboxes
from tac_plugin.sandbox.network.indexes import host_pip
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.schema.sandbox_limits import Limits


@pytest.fixture(scope="session")
def containers(engine):
    return DockerSandboxes(print)


@pytest.fixture(params=["local", pytest.param("docker", marks=pytest.mark.docker)])
def provider(request):
    return request.getfixturevalue({"local": "sandboxes", "docker": "containers"}[request.param])


@pytest.fixture
def use_index(monkeypatch):
    def use(url, extra=""):
        monkeypatch.setenv("PIP_CONFIG_FILE", "/dev/null")
        monkeypatch.setenv("PIP_EXTRA_INDEX_URL", extra)
        monkeypatch.setenv("PIP_INDEX_URL", url)
        host_pip.cache_clear()

    yield use
    host_pip.cache_clear()


@pytest.fixture
def box(provider):
    with provider.start(SandboxSpec()) as sandbox:
        yield sandbox


@pytest.fixture
def capped(provider):
    with provider.start(SandboxSpec(limits=Limits(memory_mb=300, processes=60))) as sandbox:
        yield sandbox
