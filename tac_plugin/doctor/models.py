"""A short conversation with each role's model, through a gateway as a run's."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import date
from functools import partial
from pathlib import Path

from tac_plugin.doctor.choice import Choice
from tac_plugin.doctor.conversation import converse
from tac_plugin.errors import ModelOutage, Refusal
from tac_plugin.gateway.client import ContentRefused, ContextFull, Gateway, ModelSession
from tac_plugin.gateway.retirement import retirement_warnings
from tac_plugin.schema.roles import MODEL_OPTIONS, MODEL_SETTINGS
from tac_plugin.schema.usage import Role
from tac_plugin.util.private_folder import hold, new_private_folder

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
        for role in config.models:
            yield f"{role} model", partial(_try_model, choice, gateway, role, folder / f"{role}.jsonl")
    finally:
        gateway.stop()
        shutil.rmtree(folder, ignore_errors=True)


def _nobody_plays_colleagues() -> str:
    raise Refusal("Some cases have colleagues, and nobody to play them. Give --tac-npc-model a model.")


def _try_model(choice: Choice, gateway: Gateway, role: Role, log: Path) -> str:
    config, names = choice.settings.gateway, MODEL_SETTINGS[role]
    model = config.models[role]
    retired = retirement_warnings(config.model_copy(update={"models": {role: model}}), date.today())
    try:
        with closing(gateway.open(role, log)) as session:
            shown = _converse(choice, session, role)
        api, usage = gateway.facts(role).api, session.status().usage
    except (ModelOutage, ContextFull, ContentRefused) as fault:
        advice = (
            f"Check the name ({MODEL_OPTIONS[role]}), the key (the provider's usual variable, or "
            f"{names.api_key_env}) and the endpoint ({names.base_url})."
        )
        raise Refusal("\n".join([str(fault), advice, *retired])) from None
    if session.status().empty_replies == usage.turns:
        raise Refusal(f"{model.name} gave only empty replies. Raise max_tokens in {names.parameters}.")
    cost = (
        "Its price is unknown, so costs will be too" if usage.cost_usd is None else f"That cost ${usage.cost_usd:.4f}"
    )
    return " ".join([f"{model.name} answers ({api}){shown}. {cost}.", *retired])


def _converse(choice: Choice, session: ModelSession, role: Role) -> str:
    """Says what was shown to work."""
    judge_inputs = {suite.judge_input(choice.settings) for suite in choice.suites} - {"text"}
    if role == "agent":
        vision, remedy = choice.settings.vision, "give --tac-no-vision"
    elif role == "judge" and judge_inputs:
        vision, remedy = "tools and pictures" in judge_inputs, "turn the judge's vision off"
    else:
        first = [{"role": "user", "content": "Reply with the one word: ready"}]
        session.complete([*first, session.complete(first).message, {"role": "user", "content": "Say it again."}])
        return ""
    if converse(session, with_pictures=vision, without_pictures=remedy):
        return f", with tools{', pictures' * vision} and a shortened history"
    return ". Warning: it called no tool when asked to, so check that its server parses tool calls"
