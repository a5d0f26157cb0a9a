"""The templates' environment: what they may ask of the model, and how they write dates and counts."""

from datetime import UTC, date, datetime
from pathlib import Path

from tac_plugin.services.gitlab import web
from tac_plugin.services.gitlab.model import items, labels, notes, protection, records
from tac_plugin.services.gitlab.pages import addresses
from tac_plugin.services.gitlab.pages.markup import markdown
from tac_plugin.services.gitlab.pages.patches import MAX_FILES, shown_diffs
from tac_plugin.services.serving import templates_in

FOLDER = Path(__file__).parent.parent


def day(when: date) -> str:
    when = when.astimezone(UTC) if isinstance(when, datetime) else when
    return f"{when:%b} {when.day}, {when.year}"


def moment(when: datetime) -> str:
    return f"{day(when)} at {when.astimezone(UTC):%H:%M} UTC"


def counted(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


TEMPLATES = templates_in(FOLDER)
TEMPLATES.filters.update(day=day, moment=moment, counted=counted, markdown=markdown)
TEMPLATES.globals.update(
    {name: getattr(records, name) for name in ("REPORTER", "DEVELOPER", "MAINTAINER", "OWNER", "ROLES")},
    MAX_DIFF_FILES=MAX_FILES,
    link=addresses.link,
    has_list=addresses.has_list,
    item_link=addresses.item_link,
    label_link=addresses.label_link,
    new_request_link=addresses.new_request_link,
    avatar_path=web.avatar_path,
    text_color=labels.text_color,
    can_edit=items.can_edit,
    can_plan=items.can_plan,
    can_comment=notes.can_comment,
    can_change_note=notes.can_change,
    protections_of=protection.matching,
    shown_diffs=shown_diffs,
)
