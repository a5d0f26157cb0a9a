"""What the plugin's modules share through pytest's `Config`: the `Runtime`, the terminal and plugins' offers."""

import sys
from collections.abc import Mapping
from contextlib import AbstractContextManager, ExitStack, nullcontext
from typing import TypeVar

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.trial.runtime import Runtime

Extension = TypeVar("Extension")

RUNTIME = pytest.StashKey[Runtime]()
PROGRESS_PREFIX = pytest.StashKey[str]()


def hold(config: pytest.Config, resource: AbstractContextManager[None]) -> None:
    """Until pytest ends."""
    stack = ExitStack()
    stack.enter_context(resource)
    config.add_cleanup(stack.close)


def uncaptured(config: pytest.Config) -> AbstractContextManager[None]:
    capture = config.pluginmanager.get_plugin("capturemanager")
    return capture.global_and_fixture_disabled() if capture else nullcontext()


def show_progress(config: pytest.Config, message: str) -> None:
    """Through standard error, the one stream of an xdist worker that reaches the terminal."""
    with uncaptured(config):
        print(f"{config.stash.get(PROGRESS_PREFIX, '')}\ntac: {message}\n", end="", file=sys.stderr, flush=True)


def chosen(option: str, name: str, offers: list[Mapping[str, Extension]]) -> Extension:
    matches = [offer[name] for offer in offers if name in offer]
    if not matches:
        raise Refusal(f"{option} {name} is unknown. Choose from: {', '.join(sorted(set().union(*offers)))}.")
    if len(matches) > 1:
        raise Refusal(f"{option} {name} is offered by {len(matches)} plugins. Rename all but one.")
    return matches[0]
