"""The server's limits, and the ways in which it turns a request down."""

import re
from typing import TypeVar

MEGABYTE = 1024 * 1024

MAX_TITLE = 255
MAX_TEXT = MEGABYTE
MAX_PATH = 1024
MAX_AVATAR = 200 * 1024
MAX_BODY = 16 * MEGABYTE
MAX_PUSH = 50 * MEGABYTE
MAX_STORAGE = 200 * MEGABYTE
MAX_LISTING = 16 * MEGABYTE
MAX_DOWNLOAD = 128 * MEGABYTE
MAX_GIT_SECONDS = 30
MAX_USERS = 300
MAX_PROJECTS = 200
MAX_RECORDS = 10_000
MAX_REFS = 2000
MAX_LIST = 1000
MAX_SESSIONS = 10_000

_SLUG = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,254}")

T = TypeVar("T")


class GitLabError(Exception):
    """Its text is fit to show to the user."""


class BadParameter(GitLabError):
    """A parameter is missing or has the wrong type."""


class Invalid(GitLabError):
    def __init__(self, field: str, reason: str) -> None:
        super().__init__(f"{field.replace('_', ' ').capitalize()} {reason}")
        self.field, self.reason = field, reason


class NotSignedIn(GitLabError):
    def __init__(self) -> None:
        super().__init__("401 Unauthorized")


class Forbidden(GitLabError):
    def __init__(self, reason: str = "") -> None:
        super().__init__(f"403 Forbidden - {reason}" if reason else "403 Forbidden")
        self.reason = reason


class NotFound(GitLabError):
    def __init__(self, what: str = "") -> None:
        super().__init__(f"404 {what} Not Found" if what else "404 Not found")


class NotPossible(GitLabError):
    """The object's state rules the action out."""


class Conflict(GitLabError):
    pass


class Unprocessable(GitLabError):
    pass


class TooLarge(GitLabError):
    def __init__(self, what: str, limit: int) -> None:
        size = f"{limit // MEGABYTE} MB" if limit >= MEGABYTE else f"{limit // 1024} KB"
        super().__init__(f"{what} is limited to {size}")


class Unsupported(GitLabError):
    def __init__(self, what: str) -> None:
        super().__init__(f"This embedded GitLab does not support {what}")


def or_not_found(found: T | None, what: str = "") -> T:
    if not found:
        raise NotFound(what)
    return found


def checked_text(field: str, text: str, limit: int = MAX_TEXT) -> str:
    if len(text) > limit:
        raise Invalid(field, f"is too long (maximum is {limit} characters)")
    return text


def checked_title(field: str, text: str) -> str:
    """One line, which is not blank."""
    if not text.strip():
        raise Invalid(field, "can't be blank")
    return checked_text(field, re.sub(r"[\r\n]+", " ", text.strip()), MAX_TITLE)


def is_slug(text: str) -> bool:
    return bool(_SLUG.fullmatch(text)) and not text.lower().endswith((".", ".git", ".atom"))


def checked_slug(field: str, text: str) -> str:
    """A username or a project's path."""
    if not is_slug(text):
        raise Invalid(
            field,
            "can contain only letters, digits, '_', '-' and '.'. "
            "It cannot start with '-' or '.', or end in '.', '.git' or '.atom'",
        )
    return text


def check_capacity(what: str, count: int, limit: int = MAX_RECORDS) -> None:
    if count >= limit:
        raise GitLabError(f"This server holds at most {limit} {what}")


def as_number(text: str) -> int | None:
    return int(text) if re.fullmatch(r"[0-9]{1,18}", text) else None
