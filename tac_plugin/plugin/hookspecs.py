"""The hooks that a conftest.py or another plugin can implement. Ours are in `builtin.py`."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from tac_plugin.agents.base import Agent
    from tac_plugin.reporting.run import Run
    from tac_plugin.sandbox.provider import SandboxProvider
    from tac_plugin.schema.records import Result
    from tac_plugin.stacks.definition import ServiceDefinition
    from tac_plugin.trial.suite import Suite


@pytest.hookspec
def pytest_tac_agents() -> Mapping[str, type["Agent"]]:  # type: ignore[empty-body]
    """Agents by the name that `--tac-agent` takes."""


@pytest.hookspec
def pytest_tac_sandboxes() -> Mapping[str, Callable[[Callable[[str], None]], "SandboxProvider"]]:  # type: ignore[empty-body]
    """Sandbox providers by the name that `--tac-sandbox` takes. Each is made from a function that shows progress."""


@pytest.hookspec
def pytest_tac_suites(config: pytest.Config) -> Mapping[str, "Suite"]:  # type: ignore[empty-body]
    """Benchmarks by the name that `--tac-suite` takes."""


@pytest.hookspec
def pytest_tac_services() -> Mapping[str, "ServiceDefinition"]:  # type: ignore[empty-body]
    """Services by the name of the fixture that a case asks for."""


@pytest.hookspec
def pytest_tac_result(config: pytest.Config, result: "Result", folder: Path) -> None:
    """A case has ended, and its evidence is in `folder`. Called in the controlling process, also under `-n`."""


@pytest.hookspec
def pytest_tac_run_finished(config: pytest.Config, run: "Run") -> None:
    """The run has ended, complete or not. Called in the controlling process."""
