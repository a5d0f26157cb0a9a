"""What the pages of Rocket.Chat and Plane share. A form there posts to its own page and names its action."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import jinja2
from starlette.responses import HTMLResponse, Response

Visit = TypeVar("Visit")
Handler = Callable[[Visit], str | None]
"""Returns where to go next, or nothing to stay."""

HEADERS = {"Content-Security-Policy": "default-src 'self'; frame-ancestors 'none'", "Cache-Control": "no-store"}


@dataclass(frozen=True)
class Action(Generic[Visit]):
    run: Handler[Visit]
    notice: str


class Actions(dict[str, Action[Visit]]):
    """By the names of their handlers."""

    def add(self, notice: str = "") -> Callable[[Handler[Visit]], Handler[Visit]]:
        def enter(handler: Handler[Visit]) -> Handler[Visit]:
            self[handler.__name__] = Action(handler, notice)
            return handler

        return enter


def html_page(templates: jinja2.Environment, name: str, values: dict[str, Any], status: int) -> Response:
    return HTMLResponse(templates.get_template(name).render(values), status, HEADERS)
