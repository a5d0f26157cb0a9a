"""An official task's colleagues, from its scenarios.json."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from tac_plugin.colleagues.colleague import Colleague
from tac_plugin.errors import BadDeliverable, ColleagueOutage, EngineOutage, MalformedCase
from tac_plugin.sandbox.engine import ensure_image
from tac_plugin.sandbox.handle import PrivateFolders
from tac_plugin.services.rocketchat.client import RocketChat
from tac_plugin.suites.official import archives
from tac_plugin.suites.official.images import file_in_image, image_name
from tac_plugin.suites.official.source import Source, read_json
from tac_plugin.trial.trial import Trial

BRIEF_PARTS = {
    "extra_info": "What you know",
    "strategy_hint": "How you behave",
    "clarification_hint": "If you are asked to explain",
}
PERSONA_PARTS = ("age", "occupation", "gender", "gender_pronoun", "public_info", "slack_channels")
PERSONAS_IN_IMAGE = "/workspace/npc_definition.json"


def colleagues_of(trial: Trial, hidden: PrivateFolders, chat: RocketChat) -> list[Colleague]:
    scenarios, logins = (_by_name(hidden, f"/npc/{name}.json") for name in ("scenarios", "npc_credential"))
    personas = _personas(trial) if scenarios and trial.runtime.settings.colleagues == "model" else None
    colleagues = []
    for name, scenario in scenarios.items():
        username = logins.get(name, {}).get("username") or name.lower().replace(" ", "_")
        try:
            bio = chat.user(username).bio
        except BadDeliverable:
            raise ColleagueOutage(f"{name} is in scenarios.json, but the chat has no user {username}") from None
        if personas is not None and name not in personas:
            trial.notes.append(f"{name} was played from the chat profile, since upstream's persona was not found")
        brief = "\n".join(f"{label}: {scenario[key]}" for key, label in BRIEF_PARTS.items() if scenario.get(key))
        colleagues.append(Colleague(username, name, (personas or {}).get(name) or bio, brief))
    return colleagues


def _by_name(hidden: PrivateFolders, path: str) -> dict[str, dict[str, Any]]:
    try:
        people = json.loads((archives.read(hidden, path) or b"").strip() or b"{}")
    except ValueError as error:
        raise MalformedCase(f"{path} is not JSON: {error}") from None
    if not isinstance(people, dict) or not all(isinstance(each, dict) for each in people.values()):
        raise MalformedCase(f"{path} must map each colleague's full name to an object")
    return people


def _personas(trial: Trial) -> dict[str, str]:
    settings = trial.runtime.settings
    if settings.source:
        profiles = read_json(Source.at(settings.source).personas_file, [])
    else:
        with trial.timer.alarm.paused():
            profiles = _profiles_in(image_name(settings, "npc_data"), trial.runtime.progress)
    return {f"{row['first_name']} {row['last_name']}": _describe(row) for row in profiles}


@cache
def _profiles_in(image: str, progress: Callable[[str], None]) -> Any:
    with suppress(EngineOutage):
        return json.loads(file_in_image(ensure_image(image, progress).id, PERSONAS_IN_IMAGE))
    return []


def _describe(profile: Mapping[str, Any]) -> str:
    return "\n".join(f"{key.replace('_', ' ')}: {profile[key]}" for key in PERSONA_PARTS if profile.get(key))
