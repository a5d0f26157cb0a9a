import json
from collections import Counter

import pytest

from tests.agents.test_runs_with_models import ASK
from tests.suites.official import upstream_like
from tests.support.model import ScriptedModel, by_brief, call, fail, say
from tests.support.project import CONFTEST, QUICK_RETRIES, SOLVE, Project, answer_case

slow = pytest.mark.slow
MODELS = ["--tac-model=openai/agent", "--tac-npc-model=openai/colleagues", "--tac-grader-model=openai/judge"]
TEN_CENTS_A_CALL = json.dumps({"input_cost_per_token": 0, "output_cost_per_token": 0.01})
PRICED = [f"--override-ini=tac_{word}_settings={TEN_CENTS_A_CALL}" for word in ("agent", "npc", "grader")]
CURL = """curl -sf $OPENAI_BASE_URL/chat/completions -H "Authorization: Bearer $OPENAI_API_KEY" \
    -d '{"messages": [{"role": "user", "content": "Hello?"}]}'"""
WITH_HELPERS = """
@pytest.fixture
def person(colleagues, company):
    colleagues.add(company.staff[0], "The answer is 42.")
    return company.staff[0].username

@pytest.mark.parametrize("luck", ["good", "bad"])
@pytest.mark.tac(points=2)
def test_helped(agent, checkpoint, judge, person, luck):
    work = agent.run(f"[{luck} luck] @{person}")
    with checkpoint("got the answer"):
        assert work.text("answer.txt").strip() == "42"
    with checkpoint("is judged"):
        judge.expect("It is long.", text=work.text("answer.txt"))
        judge.expect("It is short.", text=work.text("answer.txt"))
"""


def using(answer, read=100, written=10):
    answer.body["usage"] = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    return answer


def metered(respond):
    """Also returns what the endpoint has served, by model."""
    served = {}

    def meter(request):
        answer = respond(request)
        counts = answer.body.get("usage", {})
        served.setdefault(request["model"], []).append(Counter(counts))
        return answer

    return meter, served


@pytest.fixture(scope="module")
def limited(tmp_path_factory, sandboxes):
    """Each reply of a colleague or the judge is beyond both of the agent's limits."""
    ask, solve = call("python", code=ASK), call("bash", command=SOLVE)
    agent = by_brief(
        {
            "[reader]": lambda request: using(call("bash", command=SOLVE), read=400),
            "[writer]": lambda request: using(call("bash", command="true"), written=30),
            "[good luck]": [using(call("python", code=ASK), read=990)],
            "[bad luck]": [ask, say("half a rep", "error"), fail(503), ask, solve, call("submit")],
        }
    )
    helpers = {"colleagues": "42", "judge": '{"reason": "So it is.", "passed": true}'}
    respond, served = metered(
        lambda request: using(say(words), 2000, 100) if (words := helpers.get(request["model"])) else agent(request)
    )
    cases = answer_case("reader", "[reader]") + answer_case("writer", "[writer]") + WITH_HELPERS
    limits = ["--tac-token-limit=1000", "--tac-cost-limit=0.5", "--tac-retries=1"]
    project = Project(tmp_path_factory.mktemp("limited"), {"test_cases.py": cases})
    with ScriptedModel(respond) as model:
        return project.pytest(*MODELS, *PRICED, *limits, *QUICK_RETRIES, env=model.env), served


def test_an_agent_at_its_limit_is_scored_on_what_it_did(limited):
    outcome = limited[0]
    ends = [(outcome.points(n), outcome[n].stop_reason, outcome[n].usage["agent"].turns) for n in ("reader", "writer")]
    assert ends == [(1, "token_limit", 3), (0, "cost_limit", 2)]


def test_the_agents_limits_do_not_cut_off_colleagues_or_the_judge(limited):
    outcome = limited[0]
    assert (outcome.points("helped_good"), outcome["helped_good"].stop_reason) == (2, "token_limit")


def test_totals_over_retries_colleagues_and_judges_equal_what_the_endpoint_served(limited):
    outcome, served = limited
    assert (outcome.points("helped_bad"), len(outcome["helped_bad"].earlier)) == (2, 1)
    totals = json.loads((outcome.folder / "summary.json").read_bytes())["suites"]["custom"]["usage"]
    assert totals.keys() == served.keys() == {"agent", "colleagues", "judge"}
    for role, replies in served.items():
        counts, total = sum(replies, Counter()), totals[role]
        assert (total["prompt_tokens"], total["completion_tokens"], total["cost_usd"]) == (
            counts["prompt_tokens"],
            counts["completion_tokens"],
            pytest.approx(counts["completion_tokens"] * 0.01),
        )
    assert outcome["helped_bad"].usage["colleagues"].turns == 2


def spent(outcome):
    return sum(usage.cost_usd for result in outcome.run.results for usage in result.usage.values())


@slow
def test_a_run_stops_at_its_dollars_with_no_zero_and_a_higher_limit_finishes_it(tmp_path, sandboxes):
    """The agent asks twice, retries every refusal, and would end well whatever came of it."""
    command = f"for n in 1 2; do until {CURL}; do sleep 0.1; done; done; {SOLVE}"
    project = Project(tmp_path, {"test_cases.py": answer_case("any", "Work.")})
    options = ["--tac-model=openai/agent", PRICED[0], "--tac-agent-command", command, "--tac-epochs=8", "-n2"]
    with ScriptedModel(lambda request: "ok") as model:
        stopped = project.pytest(*options, "--tac-max-connections=1", "--tac-run-cost-limit=0.45", env=model.env)
        assert (stopped.status, len(model.requests), spent(stopped)) == (2, 5, pytest.approx(0.5)), stopped.output
        figures = stopped.run.summary.suites["custom"]
        assert {result.earned or result.error.kind for result in stopped.run.results} == {1, "budget"}
        assert figures.errors <= 2 and figures.missing >= 4 and figures.score is None
        assert "--tac-resume and a higher limit" in stopped.output

        def resume(limit):
            again = [f"--tac-out={stopped.folder}", "--tac-resume", f"--tac-run-cost-limit={limit}"]
            outcome = project.pytest(*options, *again, env=model.env)
            outcome.folder = stopped.folder
            return outcome

        unraised = resume(0.45)
        assert (unraised.status, len(model.requests)) == (2, 5), unraised.output
        assert unraised.run.summary.suites["custom"].missing == figures.missing

        # Exactly enough: a run whose last call reaches the limit is complete.
        needed = 5 + 2 * (8 - figures.scored)
        finished = resume(needed / 10)
        assert (finished.status, finished.run.summary.suites["custom"].score) == (0, 1), finished.output
        assert (len(model.requests), spent(finished)) == (needed, pytest.approx(needed / 10))


def test_a_refusal_that_the_agent_swallows_is_an_error_and_a_host_gets_only_its_share(tmp_path, sandboxes):
    two_hosts = f"""{CONFTEST}
def pytest_sessionstart(session):
    from tac_plugin.plugin.configuration import RUNTIME
    session.config.stash[RUNTIME].place.hosts = 2
"""
    project = Project(tmp_path, {"test_cases.py": answer_case("any", "Work.")}, conftest=two_hosts)
    command = f"{CURL} && {CURL} && {SOLVE}; true"
    options = ["--tac-model=openai/agent", PRICED[0], "--tac-agent-command", command, "--tac-epochs=4"]
    with ScriptedModel(lambda request: "ok") as model:
        outcome = project.pytest(*options, "--tac-run-cost-limit=0.6", env=model.env)
    assert [result.earned or result.error.kind for result in outcome.run.results] == [1, "budget"]
    assert (outcome.status, len(model.requests)) == (2, 3)
    assert "a host has spent its share ($0.30)" in outcome.output


@slow
def test_shards_divide_the_runs_dollars_also_on_resume_and_between_hosts(tmp_path, sandboxes):
    hosts = f"""{CONFTEST}
def pytest_sessionstart(session):
    import os
    from tac_plugin.plugin.configuration import RUNTIME
    session.config.stash[RUNTIME].place.hosts = int(os.environ["HOSTS"])
"""
    project = Project(tmp_path, {"test_cases.py": answer_case("any", "Work.")}, conftest=hosts)
    options = ["--tac-model=openai/agent", PRICED[0], "--tac-agent-command", f"{CURL} && {SOLVE}", "--tac-epochs=24"]
    with ScriptedModel(lambda request: "ok") as model:

        def run(limit, *more, hosts=1, folder=None):
            before, env = len(model.requests), model.env | {"HOSTS": str(hosts)}
            outcome = project.pytest(*options, f"--tac-run-cost-limit={limit}", *more, env=env, folder=folder)
            assert outcome.status == 2, outcome.output
            return outcome, len(model.requests) - before

        first, calls = run(0.6, "--tac-shard=2/3")
        assert calls == 2
        assert "this shard has spent its share ($0.20) of the --tac-run-cost-limit of $0.60" in first.output
        # The folder says that it is a shard, with or without the option.
        assert run(0.9, "--tac-resume", folder=first.folder)[1] == 1
        last, calls = run(1.8, "--tac-resume", "--tac-shard=2/3", hosts=2, folder=first.folder)
        assert calls == 2 and "a host has spent its share ($0.15)" in last.output


@slow
def test_a_refusal_that_an_official_grader_swallows_is_an_error(tmp_path, sandboxes):
    judged = upstream_like.task("hr-judged", "Submit.", "[(1, quietly(lambda: 'yes' in llm_complete('Good?')))]")
    project = Project(tmp_path, upstream_like.checkout(judged))
    with ScriptedModel(lambda request: call("submit")) as model:
        outcome = project.pytest(*upstream_like.OPTIONS, *MODELS, *PRICED, "--tac-run-cost-limit=0.1", env=model.env)
    error = outcome["hr-judged"].error
    assert (error.kind, error.phase, len(model.requests)) == ("budget", "grading", 1)


@slow
def test_a_dollar_limit_on_a_model_without_a_price_is_refused_before_any_call(tmp_path, sandboxes):
    project = Project(tmp_path, {"test_cases.py": answer_case("any", "Work.")})
    with ScriptedModel(lambda request: "ok") as model:
        outcome = project.pytest(*MODELS, *PRICED[:2], "--tac-run-cost-limit=1", env=model.env)
    assert (outcome.status, model.requests) == (pytest.ExitCode.USAGE_ERROR, [])
    assert "the judge model openai/judge" in outcome.output and "tac_grader_settings=" in outcome.output


@slow
@pytest.mark.parametrize(
    ("agent", "tool", "argument", "limit", "reason"),
    [
        ("stirrup", "code_exec", "cmd", "--tac-token-limit=1", "token_limit"),
        ("openclaw", "exec", "command", "--tac-cost-limit=0.01", "cost_limit"),
    ],
)
def test_other_peoples_agents_are_held_to_the_limits(tmp_path, sandboxes, agent, tool, argument, limit, reason):
    project = Project(tmp_path, {"test_cases.py": answer_case("any", "Work.")})
    options = [f"--tac-agent={agent}", "--tac-model=openai/agent", "--tac-network=none", PRICED[0], limit]
    with ScriptedModel(lambda request: call(tool, **{argument: SOLVE})) as model:
        outcome = project.pytest(*options, env=model.env)
    assert (outcome.points("any"), outcome["any"].stop_reason, len(model.requests)) == (1, reason, 1)
