"""Each role's model and the gateway's configuration, from options and ini settings."""

from typing import Any

import pytest

from tac_plugin.plugin.option_values import ini_object, ini_values
from tac_plugin.schema.models import CONNECTIONS, GatewayConfig, ModelConfig
from tac_plugin.schema.roles import MODEL_SETTINGS
from tac_plugin.schema.usage import Role


def gateway_config(config: pytest.Config, models: dict[Role, ModelConfig]) -> GatewayConfig:
    retrying = ini_values(config, retries="tac_model_retries", backoff="tac_model_backoff", timeout="tac_model_timeout")
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    connections = config.getoption("--tac-max-connections") or max(CONNECTIONS, workers)
    return GatewayConfig(models=models, max_connections=connections, **retrying)


def model_config(config: pytest.Config, role: Role, name: str) -> ModelConfig:
    address, parameters = _address(config, role), ini_object(config, MODEL_SETTINGS[role].parameters)
    if role == "judge" and not config.getoption("--tac-grader-model"):
        # A judge that defaults to the agent's model also takes that model's address and prices.
        address = _address(config, "agent") | address
        agents = ini_object(config, "tac_agent_settings")
        parameters = {name: price for name, price in agents.items() if "cost" in name} | parameters
    if role == "agent" and (temperature := config.getoption("--tac-temperature")) is not None:
        parameters["temperature"] = temperature
    return ModelConfig(name=name, settings=parameters, **address)


def _address(config: pytest.Config, role: Role) -> dict[str, Any]:
    return ini_values(config, base_url=MODEL_SETTINGS[role].base_url, api_key_env=MODEL_SETTINGS[role].api_key_env)
