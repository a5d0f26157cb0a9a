"""Whether a server is ready for a case: its documented login works, and a reset has really taken place."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from tac_plugin.errors import BadDeliverable, ServiceOutage
from tac_plugin.services.base import ServiceClient
from tac_plugin.services.gitlab.client import TOKEN, USER, GitLab
from tac_plugin.services.owncloud.client import OwnCloud
from tac_plugin.services.plane.client import Plane
from tac_plugin.services.rocketchat.client import RocketChat
from tac_plugin.util.endpoint import Endpoint

CLIENTS: dict[str, type[ServiceClient]] = {
    "owncloud": OwnCloud,
    "rocketchat": RocketChat,
    "gitlab": GitLab,
    "plane": Plane,
}
MARKER = "pytest-tac-reset"

# The columns are set directly, since GitLab's validations forbid reviving a token.
_RENEW_TOKEN = (
    f"User.find_by_username('{USER}').personal_access_tokens.find_by!(name: '{TOKEN}')"
    ".update_columns(revoked: false, expires_at: 300.days.from_now.to_date)"
)


class LoginRefused(ServiceOutage):
    """The server is up, and turns down the documented password or token."""


def client_for(name: str, endpoint: Endpoint) -> ServiceClient:
    return CLIENTS[name](endpoint)


def verify_login(client: ServiceClient, *, has_data: bool = True) -> None:
    """Tries what graders use and what the browser uses. A server that is not up raises a plain `ServiceOutage`."""
    client.probe()
    # A new client, since an old session outlives a change of password.
    with closing(client_for(client.name, client.endpoint)) as newcomer, _refusals(client):
        match newcomer:
            case GitLab():
                newcomer.check_token()
            case Plane():
                newcomer.check_token(has_data=has_data)
        newcomer.browser_cookies()


def plant_marker(client: ServiceClient) -> None:
    """Just before a reset, so that no case sees it. Raises `ServiceOutage` unless it is there afterwards."""
    with _refusals(client):
        match client:
            case OwnCloud():
                client.put(f".{MARKER}", MARKER)
            case RocketChat():
                # Its collections are restored one by one, so the rooms, users and messages each get a mark.
                if MARKER not in client.channels(private=True):
                    client.add_channel(MARKER, private=True)
                client.call("POST", "users.setStatus", message=MARKER)
                client.post("#general", MARKER)
            case GitLab():
                client.call("PUT", f"{_root_attributes(client)}/{MARKER}", value="planted")
            case Plane():
                client.profile(billing_address={MARKER: "planted"})
    if not has_marker(client):
        raise ServiceOutage(f"{client.name} did not keep the marker that proves its reset")


def has_marker(client: ServiceClient) -> bool:
    """A server that cannot say raises `ServiceOutage`, so silence never passes for a reset."""
    with _refusals(client):
        match client:
            case OwnCloud():
                return any(entry.name == f".{MARKER}" for entry in client.list(""))
            case RocketChat():
                return (
                    client.call("GET", "me").get("statusText") == MARKER
                    or MARKER in client.channels(private=True)
                    or any(message.text == MARKER for message in client.history("#general"))
                )
            case GitLab():
                return any(attribute["key"] == MARKER for attribute in client.call("GET", _root_attributes(client)))
            case Plane():
                return MARKER in (client.profile()["billing_address"] or {})
    raise TypeError(f"{client.name} has no marker")


def repair_command(name: str) -> list[str] | None:
    """What to run in the service's front container when its login is refused."""
    return ["gitlab-rails", "runner", _RENEW_TOKEN] if name == "gitlab" else None


def _root_attributes(client: GitLab) -> str:
    return f"users/{client.call('GET', 'user')['id']}/custom_attributes"


@contextmanager
def _refusals(client: ServiceClient) -> Iterator[None]:
    """No agent is at work here, so a refusal is the service's fault."""
    try:
        yield
    except BadDeliverable as refusal:
        raise LoginRefused(f"{client.name} does not accept its documented login: {refusal}") from None
