"""Collected only when TAC_LIVE_URL names a real OpenAI-style server; see docs/reference/development.md."""

import os

from tests.support.project import Project


def test_a_case_ends_scored_against_a_real_model_server(tmp_path, sandboxes):
    outcome = Project(tmp_path).pytest(
        "--tac-task=ds_sql_exercise",
        f"--tac-model=openai/{os.environ['TAC_LIVE_MODEL']}",
        "--tac-max-turns=4",
        "--tac-no-vision",
        '--override-ini=tac_agent_settings={"max_tokens": 128}',
        env={"OPENAI_BASE_URL": os.environ["TAC_LIVE_URL"], "OPENAI_API_KEY": "unused"},
    )
    result = outcome["ds_sql_exercise"]
    assert result.status == "scored", outcome.output
    assert result.usage["agent"].completion_tokens > 0
