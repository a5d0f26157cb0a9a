"""Switches on `ssh_controller` and `ssh_worker`, which a run on one machine never imports."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import pytest


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_setupnodes(config: pytest.Config, specs: Sequence[Any]) -> None:
    if any(spec.via or not spec.popen for spec in specs):
        from tac_plugin.plugin.ssh_controller import SshController

        config.pluginmanager.register(SshController(config, specs), "tac-ssh-controller")


@pytest.hookimpl(tryfirst=True)
def pytest_configure(config: pytest.Config) -> None:
    if "tac_host" in (worker_input := getattr(config, "workerinput", {})):
        from tac_plugin.plugin.ssh_worker import join_run

        join_run(config, worker_input)
    elif not worker_input:
        _refuse_idle_hosts(config)


def _refuse_idle_hosts(config: pytest.Config) -> None:
    """xdist would silently ignore the hosts and run every case here. Unused hosts in `addopts` are allowed."""
    args = list(map(str, config.invocation_params.args))
    specs = [arg for before, arg in pairwise(["", *args]) if before == "--tx" or arg.startswith("--tx=")]
    if not any("ssh=" in spec for spec in specs) or config.option.collectonly:
        return
    if config.option.numprocesses:
        raise pytest.UsageError("-n takes the place of every --tx. For N workers here too, give: -d --tx 'N*popen'")
    if config.option.tx and config.option.dist == "no":
        raise pytest.UsageError("--tx ssh= does nothing by itself. Add -d.")
