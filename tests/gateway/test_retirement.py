"""The warning about a model that its provider has retired."""

from datetime import date

import pytest

from tac_plugin.gateway.retirement import retirement_warnings
from tac_plugin.schema.models import GatewayConfig, ModelConfig
from tests.support.model import ScriptedModel, fail
from tests.support.project import SOLVE, Project, answer_case

PAPERS = "anthropic/claude-3-5-sonnet-20241022"


@pytest.mark.parametrize(
    ("name", "today", "is_retired"),
    [
        (PAPERS, date(2025, 10, 27), False),
        (PAPERS, date(2025, 10, 28), True),
        ("gpt-5-nano", date(2027, 1, 1), True),
        ("openai/responses/gpt-5-nano", date(2027, 1, 1), True),
        ("hosted_vllm/gpt-5-nano", date(2027, 1, 1), False),
        ("openai/own", date(2027, 1, 1), False),
    ],
)
def test_a_model_is_retired_from_its_day_on_and_only_at_its_provider(name, today, is_retired):
    config = GatewayConfig(models={"agent": ModelConfig(name=name), "judge": ModelConfig(name=name)})
    assert len(retirement_warnings(config, today)) == is_retired


def test_the_warning_comes_once_and_before_the_first_case(tmp_path, sandboxes):
    project = Project(tmp_path, {"test_one.py": answer_case("one", SOLVE)})
    with ScriptedModel(lambda request: fail(404, "It is gone.")) as model:
        output = project.pytest("--tac-suite=custom", f"--tac-model={PAPERS}", env=model.env).output
    assert output.count(warning := f"Warning: {PAPERS} was retired on 2025-10-28") == 1, output
    assert output.index(warning) < output.index("test_one.py") < output.index("It is gone.")
