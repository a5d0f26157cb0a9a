"""Digests of what we tell the judge and the colleagues. A few words more can move a score, so they mark a run."""

import hashlib
from importlib import import_module

from tac_plugin.schema.settings import Settings
from tac_plugin.schema.usage import Role

_BRIEFCASE = ("agent", "conversation", "evidence", "openclaw", "single_call")
_MODULES: dict[Role, list[str]] = {
    "colleagues": ["colleagues.responders"],
    "judge": ["judge.criterion", *(f"suites.briefcase.judging.{name}" for name in _BRIEFCASE)],
}


def prompt_digests(settings: Settings) -> dict[Role, str]:
    return {role: _digest(modules) for role, modules in _MODULES.items() if role in settings.gateway.models}


def _digest(modules: list[str]) -> str:
    constants = (vars(import_module(f"tac_plugin.{name}")).items() for name in modules)
    texts = sorted(value for pairs in constants for name, value in pairs if name.isupper() and isinstance(value, str))
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:16]
