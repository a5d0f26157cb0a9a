"""One small call for each role, through a gateway as a run's."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path

from tac_plugin.doctor.choice import Choice
from tac_plugin.errors import ModelOutage, Refusal
from tac_plugin.gateway.client import ContentRefused, ContextFull, Gateway
from tac_plugin.private_folder import hold, new_private_folder
from tac_plugin.roles import MODEL_OPTIONS, ROLE_WORDS
from tac_plugin.usage import Role

CALL_SECONDS = 60


def model_checks(choice: Choice) -> Iterator[tuple[str, Callable[[], str]]]:
    """Each check must be run before the next is asked for, since the gateway ends with the last."""
    config = choice.settings.gateway
    if choice.settings.colleagues == "unset" and any(case.has_colleagues for case in choice.plan):
        yield "colleagues model", _nobody_plays_colleagues
    if "judge" not in config.models and (judged := sum(case.needs_judge for case in choice.plan)):
        yield "judge model", lambda: f"none is named (--tac-grader-model), so {judged} case(s) will get no score"
    if not config.models:
        yield "models", lambda: f"the {choice.settings.agent} agent runs without one"
        return
    folder = hold(new_private_folder(), os.getpid())
    impatient = config.model_copy(update={"retries": 1, "timeout": min(config.timeout, CALL_SECONDS)})
    gateway = Gateway(folder, os.getpid(), impatient)
    try:
        for role, model in config.models.items():
            yield f"{role} model", partial(_call, gateway, role, model.name, folder / f"{role}.jsonl")
    finally:
        gateway.stop()
        shutil.rmtree(folder, ignore_errors=True)


def _nobody_plays_colleagues() -> str:
    raise Refusal("Some cases have colleagues, and nobody to play them. Give --tac-npc-model a model.")


def _call(gateway: Gateway, role: Role, model: str, log: Path) -> str:
    try:
        with closing(gateway.open(role, log)) as session:
            reply = session.complete([{"role": "user", "content": "Reply with the one word: ready"}])
    except (ModelOutage, ContextFull, ContentRefused) as fault:
        prefix = f"tac_{ROLE_WORDS[role]}_"
        raise Refusal(
            f"{fault}\nCheck the name ({MODEL_OPTIONS[role]}), the key (the provider's usual variable, or "
            f"{prefix}api_key_env) and the endpoint ({prefix}base_url)."
        ) from None
    if not reply.text.strip():
        raise Refusal(f"{model} gave an empty reply. Raise max_tokens in tac_{ROLE_WORDS[role]}_settings.")
    return f"{model} answers" + ("; its price is unknown, so costs will be too" * (reply.usage.cost_usd is None))
