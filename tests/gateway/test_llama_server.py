"""`react` against a server that we did not write, with a window so small that the history overflows it."""

import pytest

from tests.support.llama_server import LlamaServer
from tests.support.project import Project

pytestmark = pytest.mark.slow

WINDOW = 1024
TURNS = 3

# The server's chat template has the model run work.sh in every turn. Its output is 450 tokens: one fits, and two do not.
CASE = f"""
import pytest

@pytest.mark.tac(points=1)
def test_overflow(agent, checkpoint, workspace):
    workspace.put("work.sh", "echo ran >> runs.txt; yes word | head -450 | xargs")
    work = agent.run("Do your task.")
    with checkpoint("every turn ran the script"):
        assert work.text("runs.txt").split() == ["ran"] * {TURNS}
"""


@pytest.mark.parametrize(
    ("model", "path"), [("openai/smollm2", "/v1"), ("openai/responses/smollm2", "/v1"), ("anthropic/smollm2", "")]
)
def test_a_case_that_overflows_the_window_is_scored_with_the_servers_token_counts(tmp_path, sandboxes, model, path):
    with LlamaServer(tmp_path / "server.log", WINDOW) as server:
        outcome = Project(tmp_path, {"test_overflow.py": CASE}).pytest(
            "--tac-agent=react",
            f"--tac-model={model}",
            f"--tac-max-turns={TURNS}",
            f"--override-ini=tac_agent_base_url={server.url}{path}",
            "--override-ini=tac_agent_api_key_env=LLAMA_KEY",
            env={"LLAMA_KEY": "unused"},
        )
    requests = server.requests()
    assert outcome.points("overflow") == 1, requests

    refused = [request for request in requests if not request.answered]
    answered = [request for request in requests if request.answered]
    assert refused, requests
    assert requests[-1].answered
    assert requests[-1].prompt_tokens < WINDOW <= refused[0].prompt_tokens

    usage = outcome["overflow"].usage["agent"]
    assert usage.turns == len(answered) == TURNS
    for count in ("prompt_tokens", "cached_tokens", "completion_tokens"):
        assert getattr(usage, count) == sum(getattr(request, count) for request in answered), count
