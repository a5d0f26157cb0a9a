"""Choosing the sandbox and the services, which can be done only when the plan is known."""

from collections.abc import Sequence
from pkgutil import resolve_name

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.plugin.configuration import RUNTIME, chosen
from tac_plugin.sandbox.isolation import require_isolation
from tac_plugin.schema.records import Case

STACKS = {
    "embedded": "tac_plugin.stacks.embedded:EmbeddedStack",
    "compose": "tac_plugin.stacks.compose:ComposeStack",
}
EXISTING_STACK = "tac_plugin.stacks.existing:ExistingStack"


def choose_backends(config: pytest.Config, plan: Sequence[Case]) -> None:
    option, runtime = config.option, config.stash[RUNTIME]
    official = any(case.suite == "official" for case in plan)
    official_images = official and not runtime.settings.source
    sandbox = option.tac_sandbox
    if sandbox == "auto":
        sandbox = "docker" if official_images or option.tac_image else _first_that_works()
    if sandbox == "local" and official_images:
        raise Refusal("Official images need --tac-sandbox docker. To do without Docker, give --tac-source a checkout.")
    if sandbox == "local" and option.tac_image:
        raise Refusal("--tac-image needs --tac-sandbox docker.")
    services = option.tac_services or ("compose" if official_images else "embedded")
    if option.tac_stack_images and services != "compose":
        raise Refusal("--tac-stack-images goes with --tac-services compose.")
    stack_images = option.tac_stack_images or ("vendor" if official else "embedded") if services == "compose" else None

    choices = {"sandbox": sandbox, "services": services, "stack_images": stack_images}
    runtime.settings = runtime.settings.model_copy(update=choices)
    runtime.sandboxes = chosen("--tac-sandbox", sandbox, config.hook.pytest_tac_sandboxes())(runtime.progress)
    runtime.stack = resolve_name(STACKS.get(services, EXISTING_STACK))(
        runtime.settings, runtime.private_folder, runtime.progress
    )


def choose_backends_for_regrading(config: pytest.Config) -> None:
    """Saved state is restored into embedded services, whatever the agent worked with."""
    runtime, given = config.stash[RUNTIME], config.option.tac_sandbox
    sandbox = runtime.settings.sandbox if given == "auto" else given
    runtime.sandboxes = chosen("--tac-sandbox", sandbox, config.hook.pytest_tac_sandboxes())(runtime.progress)
    runtime.stack = resolve_name(STACKS["embedded"])(runtime.settings, runtime.private_folder, runtime.progress)


def _first_that_works() -> str:
    from tac_plugin.sandbox.engine import require_engine

    try:
        require_isolation()
    except Refusal as no_bubblewrap:
        try:
            require_engine()
        except Refusal:
            raise Refusal(f"{no_bubblewrap}\nA running Docker engine would do as well.") from None
        return "docker"
    return "local"
