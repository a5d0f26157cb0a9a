import socket
import threading
from contextlib import closing

import pytest

from tac_plugin.errors import Refusal, ServiceOutage
from tac_plugin.schema.records import Case
from tac_plugin.schema.settings import Settings
from tac_plugin.stacks import upstream_address
from tac_plugin.stacks.existing import ExistingStack
from tac_plugin.stacks.readiness import LoginRefused, has_marker, plant_marker

from .controller import KINDS
from .support import context


def case(*services, suite="official"):
    return Case(suite=suite, task="any", total=1, services=services)


@pytest.fixture
def new_stack(controller, tmp_path, monkeypatch):
    def new_stack(host=controller.host, timeout=30, progress=print):
        stacks.append(ExistingStack(context(Settings(services=host, service_timeout=timeout), tmp_path, progress)))
        return stacks[-1]

    for variable, value in (controller.env | {"TAC_CACHE": str(tmp_path / "cache")}).items():
        monkeypatch.setenv(variable, value)
    stacks = []
    yield new_stack
    for stack in stacks:
        stack.close()


@pytest.fixture
def looked_up(monkeypatch):
    """No name is known, and none leaves this process."""

    def look_up(name):
        names.append(name)
        raise socket.gaierror("Name or service not known")

    names = []
    monkeypatch.setattr(socket, "gethostbyname", look_up)
    return names


def use(stack, name):
    stack.open(case(name), name, None).close()


def never_waits(message):
    pytest.fail(message)


@pytest.mark.parametrize(("typed", "hint"), [("embeded", "embedded?"), ("Compose", "compose?"), ("lab-7", "2999")])
def test_an_unknown_host_is_refused_with_a_hint(new_stack, looked_up, typed, hint):
    with pytest.raises(Refusal, match="no stack answers") as raised:
        new_stack(typed).prepare([case()])
    assert hint in str(raised.value)


def test_a_silent_port_and_another_server_are_refused(new_stack, controller):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        for port in silent.getsockname()[1], controller.env["PLANE_PORT"]:
            with pytest.raises(Refusal, match="no stack answers"):
                new_stack(f"127.0.0.1:{port}").prepare([case("owncloud")])


@pytest.mark.parametrize("typed", ["http://lab", "lab:", "lab:0", "lab:65536", "lab:x", "a..b", "\uff4cab", "a" * 64])
def test_a_malformed_host_is_refused(new_stack, looked_up, typed):
    with pytest.raises(Refusal, match="--tac-services"):
        new_stack(typed).prepare([case()])
    assert not looked_up


def test_a_malformed_port_variable_is_refused(new_stack, monkeypatch):
    monkeypatch.setenv("GITLAB_PORT", "tcp://gitlab:80")
    with pytest.raises(Refusal, match="GITLAB_PORT must be a number"):
        new_stack().prepare([case()])


@pytest.mark.parametrize("typed", ["the-agent-company.com", "The-Agent-Company.COM.", "www.the-agent-company.com"])
def test_the_companys_domain_comes_from_the_hosts_file_or_nowhere(
    new_stack, controller, looked_up, tmp_path, monkeypatch, typed
):
    monkeypatch.setattr(upstream_address, "HOSTS_FILE", hosts := tmp_path / "hosts")
    host, name = f"{typed}:{controller.server.endpoint.address[1]}", typed.lower().rstrip(".")
    hosts.write_text(f"127.0.0.1 localhost not-{name} # {name}\n\n::1 {name}\n")
    with pytest.raises(Refusal, match="never looked up"):
        new_stack(host).prepare([case()])
    hosts.write_text(f"127.0.0.1\tlocalhost {name}\n")
    use(new_stack(host), "owncloud")
    assert (controller.asked, looked_up) == (["owncloud"], [])


def test_only_suites_that_suit_upstreams_company_are_accepted(new_stack, controller):
    controller.unhealthy.add("owncloud")
    new_stack().prepare([case("owncloud"), case("owncloud", suite="selfcheck")])
    for suite in "company", "custom":
        with pytest.raises(Refusal, match=f"{suite} cases.*--tac-services embedded"):
            new_stack().prepare([case("owncloud"), case("owncloud", suite=suite)])


@pytest.mark.parametrize("name", KINDS)
def test_a_reset_that_never_happens_ends_at_the_deadline(new_stack, controller, name):
    controller.before_reset = lambda name: False
    with pytest.raises(ServiceOutage, match=f"{name} was not reset and ready within 1 s.*still holds"):
        use(new_stack(timeout=1), name)
    controller.restore(name)
    controller.before_reset = print
    use(new_stack(progress=never_waits), name)


def test_the_controllers_verdict_is_awaited_too(new_stack, controller):
    controller.unhealthy.add("plane")
    controller.before_reset = print
    with pytest.raises(ServiceOutage, match=r"plane was not reset.*400 to GET /api/healthcheck/plane"):
        use(new_stack(timeout=2), "plane")


def test_a_broken_service_is_mended_and_then_proven(new_stack, controller):
    controller.down.add("gitlab")
    controller.services["plane"].state["password"] = "changed by an agent"
    controller.before_reset = print
    for name in "gitlab", "plane":
        use(new_stack(timeout=20), name)
        assert not has_marker(controller.clients[name])
    assert controller.asked == ["gitlab", "gitlab", "plane", "plane"]


def test_a_reset_left_by_an_interrupted_run_is_not_taken_for_ours(new_stack, controller):
    def finish_the_earlier_one():
        controller.restore("owncloud")
        controller.asked.append("the earlier one ended")

    plant_marker(controller.clients["owncloud"])
    threading.Timer(0.5, finish_the_earlier_one).start()
    use(new_stack(timeout=300), "owncloud")
    assert controller.asked == ["the earlier one ended", "owncloud"]


def test_an_expired_token_is_explained_and_costs_one_reset(new_stack, controller):
    controller.images["gitlab"]["token"] = None
    controller.restore("gitlab")
    for _ in range(2):
        with pytest.raises(LoginRefused, match=r"(?s)expired.*gitlab-rails runner.*GITLAB_POST_RECONFIGURE_SCRIPT"):
            use(new_stack(timeout=4), "gitlab")
    assert controller.asked == ["gitlab"]


def test_a_case_holds_all_its_services_from_the_first_to_the_last(new_stack, controller):
    class WouldWait(Exception):
        pass

    def give_up(message):
        raise WouldWait(message)

    both, first = case("plane", "gitlab"), new_stack()
    other = new_stack(controller.host.replace("127.0.0.1", "localhost"), progress=give_up)
    with closing(first.open(both, "plane", None)):
        with pytest.raises(WouldWait, match="gitlab"):
            use(other, "gitlab")
        use(other, "owncloud")
        first.open(both, "gitlab", None).close()
        with pytest.raises(WouldWait, match="plane"):
            use(other, "plane")
    use(other, "plane")
