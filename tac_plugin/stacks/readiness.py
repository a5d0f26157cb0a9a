"""Whether a server is ready for a case: its documented login works, and a reset has really taken place."""

from collections.abc import Iterator
from contextlib import closing, contextmanager

from tac_plugin.errors import BadDeliverable, ServiceOutage
from tac_plugin.services.base import ServiceClient
from tac_plugin.services.gitlab.client import TOKEN, USER

MARKER = "pytest-tac-reset"

# The columns are set directly, since GitLab's validations forbid reviving a token.
_RENEW_TOKEN = (
    f"User.find_by_username('{USER}').personal_access_tokens.find_by!(name: '{TOKEN}')"
    ".update_columns(revoked: false, expires_at: 300.days.from_now.to_date)"
)


class LoginRefused(ServiceOutage):
    """The server is up, and turns down the documented password or token."""


def verify_login(client: ServiceClient, *, has_data: bool = True) -> None:
    """Tries what graders use and what the browser uses. A server that is not up raises a plain `ServiceOutage`."""
    client.probe()
    # A new client, since an old session outlives a change of password.
    with closing(type(client)(client.endpoint)) as newcomer, _refusals(client):
        newcomer.check_token(has_data=has_data)
        newcomer.browser_cookies()


def plant_marker(client: ServiceClient) -> None:
    """Called just before a reset, so that no case sees the marker. Raises `ServiceOutage` unless it was stored."""
    with _refusals(client):
        client.plant_marker(MARKER)
    if not has_marker(client):
        raise ServiceOutage(f"{client.name} did not keep the marker that proves its reset")


def has_marker(client: ServiceClient) -> bool:
    """Raises `ServiceOutage` if the server does not answer, so that this is never taken for a reset."""
    with _refusals(client):
        return client.has_marker(MARKER)


def repair_command(name: str) -> list[str] | None:
    """What to run in the service's front container when its login is refused."""
    return ["gitlab-rails", "runner", _RENEW_TOKEN] if name == "gitlab" else None


@contextmanager
def _refusals(client: ServiceClient) -> Iterator[None]:
    """No agent is at work here, so a refusal is the service's fault."""
    try:
        yield
    except BadDeliverable as refusal:
        raise LoginRefused(f"{client.name} does not accept its documented login: {refusal}") from None
