"""The trajectory that is built from an agent's calls to a real gateway."""

import json
from types import SimpleNamespace

import openai
import pytest

from tac_plugin.agents.traffic import recording_traffic
from tac_plugin.agents.trajectory import Trajectory
from tac_plugin.errors import ModelOutage
from tests.gateway.speakers import BRIEF, PICTURE, SYSTEM, URL, Chat, Responses, every_api
from tests.support.model import call, calls, fail, in_order
from tests.support.processes import wait_until


@pytest.fixture
def job(rig, tmp_path):
    return SimpleNamespace(model=rig.open(max_turns=6), trajectory=Trajectory(tmp_path, "any", "m"), folder=tmp_path)


@pytest.fixture
def agent(rig, job):
    return Chat(rig, job.model, stream=False)


def saved(job):
    return json.loads((job.folder / "trajectory.json").read_bytes())


def outline(job):
    return [
        (step["source"], step["message"], *(each["content"] for each in step.get("observation", {}).get("results", [])))
        for step in saved(job)["steps"]
    ]


def user(content):
    return {"role": "user", "content": content}


OPENING = [("system", SYSTEM), ("user", BRIEF)]


@every_api
def test_steps_results_pictures_and_usage_are_saved_as_they_come(rig, model, job, speaker):
    model.respond = in_order(calls(("bash", {"command": ["cat", "nested.png"]}), ("bash", {})), "Two.")
    agent = speaker(rig, job.model)
    with recording_traffic(job):
        first, second = agent.ask().calls
        wait_until(lambda: (job.folder / "trajectory.json").exists() and len(outline(job)) == 3)
        agent.give_result(first, "a chart", picture=True)
        agent.give_result(second, "nothing")
        agent.ask()
    *opening, (_, _, (text, image), other), last = outline(job)
    assert (opening, text["text"], other, last) == (OPENING, "a chart", "nothing", ("agent", "Two."))
    assert (job.folder / image["source"]["path"]).read_bytes() == PICTURE
    trajectory = saved(job)
    step = trajectory["steps"][2]
    assert [each["tool_call_id"] for each in step["tool_calls"]] == [first[0], second[0]]
    assert [each["source_call_id"] for each in step["observation"]["results"]] == [first[0], second[0]]
    assert (step["metrics"]["prompt_tokens"], trajectory["final_metrics"]["total_prompt_tokens"]) == (100, 200)
    assert [tool["function"]["name"] for tool in trajectory["agent"]["tool_definitions"]] == ["bash"]
    assert (job.folder / "transcript.txt").read_bytes() == b"cat\nnested.png\na chart\nnothing\nTwo.\n"


def test_a_history_that_is_cut_or_summarised_adds_only_what_is_new(model, job, agent):
    full = fail(400, "prompt is too long")
    model.respond = in_order(call("bash", command="one"), full, call("bash", command="two"), "So far.", "Done.")
    with recording_traffic(job):
        agent.give_result(agent.ask().calls[0], "a long result")
        with pytest.raises(openai.BadRequestError):
            agent.ask()
        agent.history[-1]["content"] = "a long [cut]"
        agent.give_result(agent.ask().calls[0], "short")
        agent.history.append(user("Summarise."))
        agent.ask()
        agent.history[2:] = [user(f"Summary of {BRIEF}")]
        agent.ask()
    assert outline(job) == [
        *OPENING,
        ("agent", "", "a long result"),
        ("agent", "", "short"),
        ("user", "Summarise."),
        ("agent", "So far."),
        ("user", f"Summary of {BRIEF}"),
        ("agent", "Done."),
    ]
    assert BRIEF.encode() not in (job.folder / "transcript.txt").read_bytes()


def test_a_result_finds_its_call_across_a_side_conversation(rig, model, job, agent):
    model.respond = in_order(call("bash", command="delegate"), "Found it.", "Done.")
    helper = Responses(rig, job.model, stream=False)
    helper.history = [user("Look around.")]
    with recording_traffic(job):
        (delegation,) = agent.ask().calls
        helper.ask()
        agent.give_result(delegation, "The helper found it.")
        agent.ask()
    side = [("user", "Look around."), ("agent", "Found it.")]
    assert outline(job) == [*OPENING, ("agent", "", "The helper found it."), *side, ("agent", "Done.")]


@pytest.mark.parametrize("respelt", ["call_0", "call0", "something-else"])
def test_ids_that_the_model_repeats_or_the_agent_respells_lose_no_result(model, job, agent, respelt):
    same = call("bash", command="date")
    same.body["choices"][0]["message"]["tool_calls"][0]["id"] = "call_0"
    model.respond = in_order(same, same, same, "Done.")
    with recording_traffic(job):
        for result in ("noon", "noon", "night"):
            agent.ask()
            agent.history[-1]["tool_calls"][0]["id"] = respelt
            agent.give_result([respelt], result)
        agent.ask()
    assert [step[2:] for step in outline(job)[2:]] == [("noon",), ("noon",), ("night",), ()]
    assert len({step["tool_calls"][0]["tool_call_id"] for step in saved(job)["steps"][2:5]}) == 3


def test_further_attempts_repeat_neither_the_brief_nor_the_history(rig, model, job, agent):
    model.respond = in_order("One.", "Two.", "Three.", "Afresh.")
    job.trajectory.tell("user", f"{BRIEF}\n")
    for notice in ([], [user("Again.")], [user("Again.")]):
        agent.history += notice
        with recording_traffic(job):
            agent.ask()
    with recording_traffic(job):
        Chat(rig, job.model, stream=False).ask()
    messages = [step[1] for step in outline(job)]
    assert messages == [f"{BRIEF}\n", SYSTEM, "One.", "Again.", "Two.", "Again.", "Three.", "Afresh."]


def test_the_last_results_before_the_turn_limit_are_kept(model, job, agent):
    model.respond = lambda request: call("bash", command="next")
    with recording_traffic(job), pytest.raises(openai.BadRequestError, match="model calls"):
        for number in range(7):
            agent.give_result(agent.ask().calls[0], f"result {number}")
    assert [step[2] for step in outline(job)[2:]] == [f"result {number}" for number in range(6)]


def test_a_picture_sent_after_the_results_belongs_to_the_call_and_one_in_a_prompt_to_the_prompt(model, job, agent):
    model.respond = in_order(call("bash"), "Done.")
    picture = {"type": "image_url", "image_url": {"url": URL}}
    agent.history[1] = user([{"type": "text", "text": BRIEF}, picture])
    with recording_traffic(job):
        agent.give_result(agent.ask().calls[0], "See below.")
        agent.history.append(user([picture]))
        agent.ask()
    _, (_, prompt), (_, _, result), _ = outline(job)
    assert (prompt[0]["text"], result[0]["text"], prompt[1]) == (BRIEF, "See below.", result[1])


def test_graders_see_output_that_comes_as_a_users_message_or_inside_json(model, job):
    model.respond = in_order("```ls```", "Done.")
    output = json.dumps({"output": 'Grüße, "Ann"'})
    with recording_traffic(job):
        reply = job.model.complete([user(BRIEF)])
        job.model.complete([user(BRIEF), reply.message, user(output)])
    assert (job.folder / "transcript.txt").read_bytes().decode() == f'```ls```\n{output}\nGrüße, "Ann"\nDone.\n'


def test_an_agent_that_ends_on_a_request_the_gateway_cannot_carry_gets_no_score(job, agent):
    def search():
        with pytest.raises(openai.BadRequestError):
            agent.client.responses.create(model="any", input="Go.", tools=[{"type": "web_search"}])

    with (
        pytest.raises(ModelOutage, match="/v1/embeddings"),
        recording_traffic(job),
        pytest.raises(openai.NotFoundError),
    ):
        agent.client.embeddings.create(model="any", input="Go.")
    with recording_traffic(job):
        search()
        agent.ask()
    with pytest.raises(ModelOutage, match="web_search"), recording_traffic(job):
        search()
