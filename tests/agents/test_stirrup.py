"""The real Stirrup, against a scripted model."""

import base64
import io
import json
import random
import re

import pytest
from PIL import Image

from tac_plugin.agents.stirrup import StirrupSettings
from tac_plugin.errors import Refusal
from tac_plugin.services.base import PASSWORD
from tests.support.model import ScriptedModel, by_brief, call, calls, fail, in_order, say
from tests.support.project import QUICK_RETRIES, SOLVE, Project, answer_case

slow = pytest.mark.slow
TURNS = 12
THINKING = [{"type": "thinking", "thinking": "A plan.", "signature": "signed-by-the-provider"}]
SUITES_PROMPT = "Only {these} words.\n\n  Ünchanged. "
TOO_LONG = fail(400, "This model's maximum context length is 8192 tokens")


def shell(command):
    return call("code_exec", cmd=command)


def finish(*paths):
    return call("finish", reason="It is 42.", paths=list(paths))


def thoughtful(answer):
    answer.body["choices"][0]["message"]["thinking_blocks"] = THINKING
    return answer


def long_winded(answer):
    answer.body["usage"] |= {"prompt_tokens": 150_000, "total_tokens": 150_010}
    return answer


def without_id(answer):
    answer.body["choices"][0]["message"]["tool_calls"][0]["id"] = ""
    return answer


def draw():
    """A command that writes red.png, and cut.jpg, whose header is sound."""
    Image.new("RGB", (2000, 1000), "red").save(red := io.BytesIO(), "PNG")
    Image.frombytes("L", (64, 64), random.Random(0).randbytes(4096)).save(noise := io.BytesIO(), "JPEG")
    files = {"red.png": red.getvalue(), "cut.jpg": noise.getvalue()[:1000]}
    return "; ".join(f"echo {base64.b64encode(data).decode()} | base64 -d > {name}" for name, data in files.items())


TOUR = {
    "fail": thoughtful(shell("pwd; echo trouble >&2; exit 3")),
    "look around": shell("env; cat /proc/[0-9]*/cmdline | tr '\\0' ' '; ls /tmp; python3 -c 'import stirrup'"),
    "use a service": shell("curl -s http://the-agent-company.com:8092/status.php"),
    "hang": shell("echo begun; sleep 600"),
    "draw": shell(draw()),
    "view": call("view_image", path="red.png"),
    "view badly": calls(*(("view_image", {"path": path}) for path in ("cut.jpg", "/bin/bash", "gone.png", ".", "\0"))),
    "miscall": calls(("code_exec", "{broken"), ("bash", {})),
    "finish early": finish("answer.txt", "/workspace"),
    "solve": shell(f"{SOLVE}; touch empty"),
    "finish": finish("/workspace/answer.txt", "empty"),
}
SCRIPTS = {
    "tour": list(TOUR.values()),
    "second_try": [long_winded(shell("echo 41 > answer.txt")), say("I wrote 41."), finish(), shell(SOLVE), finish()],
    "endless": [shell(SOLVE), shell(":"), shell(":"), TOO_LONG, say("So far, 42."), *[say("Hm.")] * TURNS],
    "abandoned": [
        calls(("code_exec", {"cmd": "echo $((111 * 11))"}), ("abandon_task_finish", {"reason": "Too hard."}))
    ],
    "output_limit": [shell(SOLVE), say("And so", finish_reason="length")],
    "context_full": [shell(SOLVE), TOO_LONG],
    "no_summary": [long_winded(shell(SOLVE)), *[say("")] * 3],
    "content_refused": [shell(SOLVE), fail(400, "stopped by the content filter")],
    "no_room": [TOO_LONG],
    "outage": [shell(SOLVE), fail(503), fail(503)],
    "no_call_id": [without_id(shell(SOLVE)), finish()],
    "crash": [],
}
GARBLED = """
@pytest.fixture
def garbled(monkeypatch):
    monkeypatch.setattr("tac_plugin.agents.stirrup.StirrupAgent._allow_turn", lambda agent: None)
"""


class Played:
    def __init__(self, folder, scripts, *options, extra="", fixtures=None):
        cases = "".join(answer_case(name, f"[{name}]", fixtures=(fixtures or {}).get(name, "")) for name in scripts)
        with ScriptedModel(by_brief({f"[{name}]": script for name, script in scripts.items()})) as self.model:
            options = ["--tac-agent=stirrup", "--tac-model=openai/agent", "--tac-network=none", *options]
            project = Project(folder, {"test_cases.py": cases + extra})
            self.outcome = project.pytest(*options, *QUICK_RETRIES, env=self.model.env)

    def requests(self, name):
        return [each for each in self.model.requests if text(each["messages"][1]) == f"[{name}]"]

    def after(self, step):
        """The messages that answered a step of the tour."""
        messages = self.requests("tour")[list(TOUR).index(step) + 1]["messages"]
        last_reply = max(number for number, message in enumerate(messages) if message["role"] == "assistant")
        return messages[last_reply + 1 :]

    def results(self, step):
        return [text(message) for message in self.after(step) if message["role"] == "tool"]


def text(message):
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


def tools(request):
    return {tool["function"]["name"] for tool in request["tools"]}


def reply_limit(request):
    return request.get("max_completion_tokens") or request["max_tokens"]


def picture(messages):
    (url,) = (part["image_url"]["url"] for each in messages for part in each["content"] if "image_url" in part)
    return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2])))


@pytest.fixture(scope="module")
def played(tmp_path_factory, sandboxes):
    options = [f"--tac-max-turns={TURNS}", "--tac-attempts=2", "--tac-command-timeout=2", "--tac-sandbox=local"]
    fixtures = {"tour": "owncloud", "crash": "garbled"}
    return Played(tmp_path_factory.mktemp("stirrup"), SCRIPTS, *options, extra=GARBLED, fixtures=fixtures)


@pytest.fixture(scope="module")
def adjusted(tmp_path_factory, sandboxes):
    prompting = f"""
@pytest.fixture
def own_prompt(owncloud, tac_trial):
    from dataclasses import replace

    tac_trial.set_up(replace(tac_trial.setup, system_prompt={SUITES_PROMPT!r}))
"""
    settings = {"max_tokens": 50, "context_window_tokens": 1000, "context_summarization_cutoff": 0.1}
    scripts = {"late": [shell(SOLVE), say("A summary."), shell("sleep 600"), finish()]}
    options = ["--tac-no-vision", "--tac-time-limit=8", "-o", f"tac_harness_settings={json.dumps(settings)}"]
    folder = tmp_path_factory.mktemp("adjusted")
    return Played(folder, scripts, *options, "--tac-sandbox=local", extra=prompting, fixtures={"late": "own_prompt"})


@slow
def test_it_solves_a_case_offline_with_its_own_tools_and_defaults(played):
    result, first = played.outcome["tour"], played.requests("tour")[0]
    assert (played.outcome.points("tour"), result.stop_reason, result.network) == (1, "submitted", "none")
    assert tools(first) == {"code_exec", "view_image", "finish", "abandon_task_finish"}
    assert reply_limit(first) == 32_000
    assert json.loads((played.outcome.folder / "run.json").read_text())["settings"]["time_limit"] == 36_000


@slow
def test_its_own_prompt_tells_of_the_services_and_it_reaches_them(played):
    prompt = text(played.requests("tour")[0]["messages"][0])
    assert f"in {TURNS} steps" in prompt and "the-agent-company.com:8092" in prompt and PASSWORD in prompt
    assert '"installed"' in played.results("use a service")[0]


@slow
def test_commands_run_in_the_cases_sandbox_under_its_timeout(played):
    (failed,), (hung,) = played.results("fail"), played.results("hang")
    assert "<exit_code>3</exit_code>" in failed and "/workspace\ntrouble" in failed
    assert "<error_kind>timeout</error_kind>" in hung and "begun" in hung and "after 2 s" in hung


@slow
def test_commands_see_neither_the_token_nor_the_loop(played):
    (seen,) = played.results("look around")
    assert "PATH=" in seen and "No module named 'stirrup'" in seen
    assert not re.search("API_KEY|tac-[0-9a-f]{48}|stirrup_loop", seen)


@slow
def test_a_picture_reaches_the_model_scaled_down(played):
    seen = picture(played.after("view"))
    assert seen.getpixel((0, 0)) == (255, 0, 0) and 900_000 < seen.width * seen.height <= 1_000_000


@slow
def test_the_models_mistakes_are_explained_and_the_run_goes_on(played):
    causes = ["damaged", "no image", "No such file", "not a regular file", "null"]
    for cause, result in zip(causes, played.results("view badly"), strict=True):
        assert cause in result and len(result) < 100
    assert played.results("miscall") == ["Tool arguments are not valid", "bash is not a valid tool"]
    assert "do not exist: ['answer.txt', '/workspace']" in played.results("finish early")[0]


@slow
def test_a_call_that_the_server_gave_no_id_is_run(played):
    assert (played.outcome.points("no_call_id"), played.outcome["no_call_id"].stop_reason) == (1, "submitted")


@slow
@pytest.mark.parametrize(
    ("name", "path", "reasoning"),
    [
        ("anthropic/claude-sonnet-5-5", "/v1/messages", "signature"),
        ("openai/responses/gpt-6-luna", "/v1/responses", "encrypted_content"),
    ],
)
def test_it_works_on_a_providers_own_api_with_reasoning(tmp_path, sandboxes, name, path, reasoning):
    project = Project(tmp_path, {"test_cases.py": answer_case("ask", "Work.")})
    script = in_order(shell(draw()), call("view_image", path="red.png"), shell(SOLVE), finish())
    with ScriptedModel(script, thinking=True) as model:
        outcome = project.pytest("--tac-agent=stirrup", f"--tac-model={name}", "--tac-network=none", env=model.env)
    assert (outcome.points("ask"), model.refusals, model.paths) == (1, [], [path] * 4)
    assert json.dumps(model.requests[-1]).count(f'"{reasoning}":') == 3


@slow
def test_signed_reasoning_goes_back_to_the_provider(played):
    replies = [each for each in played.requests("tour")[-1]["messages"] if each["role"] == "assistant"]
    assert [each.get("thinking_blocks") for each in replies[:2]] == [THINKING, None]


@slow
def test_the_trajectory_holds_each_call_once_with_its_result(played):
    trajectory = played.outcome.trajectory("tour")
    steps = [step for step in trajectory["steps"] if step["source"] == "agent"]
    assert len(steps) == played.outcome["tour"].usage["agent"].turns == len(TOUR)
    assert [step["tool_calls"][0]["function_name"] for step in steps[-2:]] == ["code_exec", "finish"]
    assert "trouble" in json.dumps(steps[0]["observation"])
    assert trajectory["final_metrics"]["total_prompt_tokens"] == 100 * len(TOUR)
    assert '"installed"' in played.outcome.transcript("tour") and "[tour]" not in played.outcome.transcript("tour")


@slow
def test_graders_can_search_the_last_turns_output_though_no_request_carried_it(played):
    assert "1221" in played.outcome.transcript("abandoned")


@slow
def test_a_second_attempt_goes_on_from_the_summarised_conversation(played):
    assert (played.outcome.points("second_try"), played.outcome["second_try"].attempts) == (1, 2)
    first, _, _, resumed, _ = (each["messages"] for each in played.requests("second_try"))
    assert resumed[:2] == first and "I wrote 41." in text(resumed[2])
    assert [text(each) for each in resumed if each["role"] == "tool"] == ["It is 42."]
    assert text(resumed[-2]).startswith("Your submission did not pass")
    assert f"You have {TURNS - 3} turns" in text(resumed[-1])
    steps = played.outcome.trajectory("second_try")["steps"]
    assert sum(step["source"] == "agent" for step in steps) == 5


@slow
def test_the_last_turn_is_announced_though_an_overflow_and_a_summary_came_before(played):
    result = played.outcome["endless"]
    assert (played.outcome.points("endless"), result.stop_reason) == (1, "max_turns")
    assert result.usage["agent"].turns == TURNS
    *_, before, last = (text(each["messages"][-1]) for each in played.requests("endless"))
    assert "You have 2 turns" in before and "This is the last turn" in last


@slow
@pytest.mark.parametrize(
    ("name", "points", "reason"),
    [
        ("abandoned", 0, "abandoned"),
        ("output_limit", 1, "output_limit"),
        ("context_full", 1, "context_full"),
        ("no_summary", 1, "context_full"),
        ("content_refused", 1, "content_refused"),
    ],
)
def test_what_the_model_brings_about_is_scored(played, name, points, reason):
    result = played.outcome[name]
    assert (played.outcome.points(name), result.stop_reason, result.attempts) == (points, reason, 1)


@slow
@pytest.mark.parametrize(
    ("name", "kind", "cause"),
    [("outage", "model", "503"), ("no_room", "model", "lower max_tokens"), ("crash", "harness", "TypeError")],
)
def test_an_outage_or_a_crash_is_an_error(played, name, kind, cause):
    result = played.outcome[name]
    assert (result.status, result.error.kind) == ("error", kind)
    assert cause in result.error.message


@slow
def test_a_suites_system_prompt_is_sent_verbatim(adjusted):
    assert {text(each["messages"][0]) for each in adjusted.requests("late")} == {SUITES_PROMPT}


@slow
def test_settings_and_no_vision_take_effect(adjusted):
    first, summary, *_ = adjusted.requests("late")
    assert (reply_limit(first), tools(first)) == (50, {"code_exec", "finish", "abandon_task_finish"})
    assert "summary of the conversation" in text(summary["messages"][-1])


@slow
def test_the_time_limit_ends_a_command_and_the_work_is_scored(adjusted):
    assert (adjusted.outcome.points("late"), adjusted.outcome["late"].stop_reason) == (1, "time_limit")
    assert len(adjusted.requests("late")) == 3


@slow
@pytest.mark.docker
def test_it_works_in_an_image_that_has_none_of_its_libraries(tmp_path, engine):
    script = [shell(f"{draw()}; {SOLVE}; python3 -c 'import PIL'"), TOUR["view"], finish("answer.txt")]
    played = Played(tmp_path, {"bare": script}, "--tac-sandbox=docker", f"--tac-image={engine}")
    assert played.outcome.points("bare") == 1
    messages = played.requests("bare")[-1]["messages"]
    assert "No module named 'PIL'" in text(messages[3])
    assert picture(each for each in messages if each["role"] == "user").getpixel((0, 0)) == (255, 0, 0)


@slow
def test_a_wrong_setting_stops_the_run_before_any_call(tmp_path, sandboxes):
    played = Played(tmp_path, {"none": []}, "-o", 'tac_harness_settings={"window": 9}')
    assert played.outcome.status and not played.model.requests
    assert "window: Extra inputs" in played.outcome.output and "context_window_tokens" in played.outcome.output


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"max_tokens": 0}, "max_tokens: .* greater than 0"),
        ({"max_tokens": True}, "max_tokens: .* integer"),
        ({"context_window_tokens": 16_000}, r"max_tokens \(32000\) leaves no room"),
        ({"context_summarization_cutoff": 70}, "cutoff: .* less than or equal to 1"),
    ],
)
def test_impossible_settings_are_refused(given, cause):
    with pytest.raises(Refusal, match=cause):
        StirrupSettings.read(given)
