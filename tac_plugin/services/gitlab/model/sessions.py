"""Authentication: passwords, browser sessions and personal access tokens."""

import secrets
from datetime import date, timedelta

from tac_plugin.services.gitlab.model import rules
from tac_plugin.services.gitlab.model.access import require_admin
from tac_plugin.services.gitlab.model.records import Token, User, digest
from tac_plugin.services.gitlab.model.rules import Invalid, NotSignedIn, or_not_found
from tac_plugin.services.gitlab.model.store import Store

SCOPES = (
    *("api", "read_api", "read_user", "read_repository", "write_repository", "sudo", "admin_mode"),
    *("read_registry", "write_registry", "create_runner", "manage_runner", "k8s_proxy", "ai_features"),
)
TOKEN_LIFE = timedelta(days=365)


def check_password(store: Store, login: str, password: str) -> User:
    """`login` is a username or an e-mail address."""
    for user in store.state.users.values():
        known = login.strip().lower() in (user.username.lower(), user.email.lower())
        if known and user.state == "active" and user.password_digest == digest(password.encode()):
            return user
    raise NotSignedIn


def sign_in(store: Store, login: str, password: str) -> str:
    """The key of a new session, which is a browser's cookie or an OAuth token."""
    key = secrets.token_hex(32)
    store.sessions[key] = check_password(store, login, password).id
    if len(store.sessions) > rules.MAX_SESSIONS:
        del store.sessions[next(iter(store.sessions))]
    return key


def session_user(store: Store, key: str) -> User | None:
    if key not in store.sessions:
        return None
    # Moving it to the end keeps a session that is in use from being the one evicted.
    store.sessions[key] = store.sessions.pop(key)
    return _active(store, store.sessions[key])


def sign_out(store: Store, key: str) -> None:
    store.sessions.pop(key, None)


def find_token(store: Store, secret: str) -> Token | None:
    """Returns the token only if it is valid today and its user is active."""
    wanted = digest(secret.encode())
    token = next((token for token in store.state.tokens.values() if token.digest == wanted), None)
    return token if token and token.active(store.today()) and _active(store, token.user_id) else None


def bearer(store: Store, secret: str) -> tuple[User, list[str]]:
    """Whom a personal access token or an OAuth token stands for, and its scopes."""
    if found := find_token(store, secret):
        return store.person(found.user_id), found.scopes
    if user := session_user(store, secret):
        return user, list(SCOPES)
    raise NotSignedIn


def tokens(store: Store, actor: User) -> list[Token]:
    """An admin sees everybody's."""
    return [token for token in store.state.tokens.values() if actor.admin or token.user_id == actor.id]


def token(store: Store, actor: User, token_id: int) -> Token:
    return or_not_found(next((each for each in tokens(store, actor) if each.id == token_id), None))


def create_token(
    store: Store, actor: User, owner: User, name: str, scopes: list[str], expires_at: date | None = None
) -> tuple[Token, str]:
    """The token and its secret, which is not kept."""
    if actor is not owner:
        require_admin(actor)
    rules.check_capacity("tokens", len(store.state.tokens))
    name = rules.checked_title("name", name)
    if not scopes or not set(scopes) <= set(SCOPES):
        raise Invalid("scopes", f"must be some of {', '.join(SCOPES)}")
    secret = f"glpat-{secrets.token_hex(10)}"
    expires_at = expires_at or store.today() + TOKEN_LIFE
    made = Token(store.next_id("token"), owner.id, name, digest(secret.encode()), scopes, store.now(), expires_at)
    store.state.tokens[made.id] = made
    return made, secret


def revoke_token(store: Store, actor: User, token_id: int) -> None:
    token(store, actor, token_id).revoked = True


def _active(store: Store, user_id: int) -> User | None:
    user = store.state.users.get(user_id)
    return user if user and user.state == "active" else None
