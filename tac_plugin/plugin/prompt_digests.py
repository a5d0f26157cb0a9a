"""Digests of the prompts of the judge and the colleagues. run.json holds them, since a prompt can move a score."""

import hashlib
from collections.abc import Iterable
from types import ModuleType

from tac_plugin.colleagues import responders
from tac_plugin.judge import criterion
from tac_plugin.schema.settings import Settings
from tac_plugin.schema.usage import Role
from tac_plugin.trial.suite import Suite


def prompt_digests(settings: Settings, suites: Iterable[Suite]) -> dict[Role, str]:
    digests: dict[Role, str] = {}
    if "colleagues" in settings.gateway.models:
        digests["colleagues"] = _digest([responders])
    if "judge" in settings.gateway.models:
        digests["judge"] = _digest([criterion, *(module for suite in suites for module in suite.judge_modules())])
    return digests


def _digest(modules: list[ModuleType]) -> str:
    constants = (vars(module).items() for module in modules)
    texts = sorted(value for pairs in constants for name, value in pairs if name.isupper() and isinstance(value, str))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
