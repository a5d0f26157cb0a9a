"""What options and settings call each role. Every pytest start imports this, so it must stay light."""

from typing import NamedTuple


class ModelSettingNames(NamedTuple):
    base_url: str
    api_key_env: str
    parameters: str


MODEL_SETTINGS = {
    "agent": ModelSettingNames("tac_agent_base_url", "tac_agent_api_key_env", "tac_agent_settings"),
    "colleagues": ModelSettingNames("tac_npc_base_url", "tac_npc_api_key_env", "tac_npc_settings"),
    "judge": ModelSettingNames("tac_grader_base_url", "tac_grader_api_key_env", "tac_grader_settings"),
}
MODEL_OPTIONS = {"agent": "--tac-model", "colleagues": "--tac-npc-model", "judge": "--tac-grader-model"}
