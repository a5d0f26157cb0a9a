"""The chat's past conversations, with an author and a time drawn for each message."""

import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from importlib.resources import files
from random import Random

from tac_plugin.company.generated import Company

DAYS_OF_HISTORY = 45


@dataclass(frozen=True)
class PastMessage:
    channel: str
    author: str
    text: str
    sent: datetime


def past_messages(company: Company) -> Iterator[PastMessage]:
    rng = Random(f"history/{company.seed}")
    script = tomllib.loads(files("tac_plugin.company").joinpath("history.toml").read_text(encoding="utf-8"))
    days = (company.today - timedelta(days=back) for back in range(1, DAYS_OF_HISTORY))
    weekdays = [day for day in days if day.weekday() < 5]
    for channel in company.channels:
        members = [company.employee(username) for username in channel.members]
        conversations = script[channel.name]
        for day, lines in zip(sorted(rng.sample(weekdays, len(conversations))), conversations, strict=True):
            sent = datetime.combine(day, time(10), UTC) + timedelta(minutes=rng.randrange(90))
            spoken = [line.split(": ", 1) for line in lines]
            named = {title for title, _ in spoken}
            bystanders = [each for each in members if each.title not in named]
            rng.shuffle(bystanders)
            for title, text in spoken:
                holders = [bystanders.pop()] if title == "Anyone" else [each for each in members if each.title == title]
                sent += timedelta(seconds=rng.randrange(60, 900))
                yield PastMessage(channel.name, rng.choice(holders).username, text, sent)
