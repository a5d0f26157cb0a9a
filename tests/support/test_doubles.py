"""The doubles of the vendors' APIs, as the vendors' own clients see them."""

import base64
import json
import threading
from copy import deepcopy

import anthropic
import httpx
import openai
import pytest

from tests.support.browsing import on
from tests.support.model import (
    COMPLETION_TOKENS,
    MARKER_KEY,
    PROMPT_TOKENS,
    Answer,
    ScriptedModel,
    as_chat,
    by_brief,
    call,
    calls,
    cut,
    fail,
    fail_in_stream,
    in_one_piece,
    in_order,
    paced,
    paused,
    say,
)
from tests.support.providers.signatures import BINDING_BETA

PNG = base64.b64encode(b"\x89PNG\r\n\x1a\n and the rest").decode()
PNG_URL = f"data:image/png;base64,{PNG}"
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
HEADERS = {"Authorization": f"Bearer {MARKER_KEY}", "anthropic-version": "2023-06-01"}
STRICT = {"api_key": MARKER_KEY, "max_retries": 0, "_strict_response_validation": True}
ERRORS = (anthropic.APIError, openai.APIError)
MARK = {"cache_control": {"type": "ephemeral"}}
LONG = "word " * 1000


def user(content):
    return {"role": "user", "content": content}


def text(words, **more):
    return {"type": "text", "text": words, **more}


def image(media_type="image/png", data=PNG):
    return {"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}


class Conversation:
    """Is held through a vendor's client. `ask` returns a reply's text, calls and counts, and adds it to `history`."""

    def __init__(self, clients, stream):
        self.anthropic, self.openai = clients
        self.stream = stream
        self.history = [user("Do the task.")]


class Messages(Conversation):
    path = "/messages"

    def request(self):
        tools = [{"name": "bash", "input_schema": SCHEMA}]
        return {"model": "m", "max_tokens": 2000, "system": "Be brief.", "tools": tools, "messages": self.history}

    def ask(self, **more):
        messages = (self.anthropic.beta if "betas" in more else self.anthropic).messages
        if self.stream:
            with messages.stream(**self.request() | more) as stream:
                self.reply = stream.get_final_message()
        else:
            self.reply = messages.create(**self.request() | more)
        blocks, usage = self.reply.content, self.reply.usage
        self.ending = self.reply.stop_reason
        self.history.append({"role": "assistant", "content": [block.to_dict(exclude_none=True) for block in blocks]})
        self.calls = [block.id for block in blocks if block.type == "tool_use"]
        prompt = usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens
        return (
            "".join(block.text for block in blocks if block.type == "text"),
            [(block.name, block.input) for block in blocks if block.type == "tool_use"],
            (prompt, usage.output_tokens, usage.cache_read_input_tokens),
        )

    def answer(self, result="done", picture=False):
        content = [text(result), image()] if picture else result
        self.history.append(
            user([{"type": "tool_result", "tool_use_id": each, "content": content} for each in self.calls])
        )


class Responses(Conversation):
    path = "/responses"

    def request(self):
        tools = [{"type": "function", "name": "bash", "parameters": SCHEMA, "strict": False}]
        return {"model": "m", "instructions": "Be brief.", "tools": tools, "input": self.history, "store": False}

    def ask(self, **more):
        if self.stream:
            with self.openai.responses.stream(**self.request() | more) as stream:
                *_, last = stream
            self.reply = last.response
        else:
            self.reply = self.openai.responses.create(**self.request() | more)
        usage, details = self.reply.usage, self.reply.incomplete_details
        self.ending = details.reason if details else self.reply.status
        self.history += [item.to_dict(exclude_none=True, warnings=False) for item in self.reply.output]
        made = [item for item in self.reply.output if item.type == "function_call"]
        self.calls = [item.call_id for item in made]
        counts = (usage.input_tokens, usage.output_tokens, usage.input_tokens_details.cached_tokens)
        return self.reply.output_text, [(item.name, json.loads(item.arguments)) for item in made], counts

    def answer(self, result="done", picture=False):
        parts = [{"type": "input_text", "text": result}, {"type": "input_image", "image_url": PNG_URL}]
        output = parts if picture else result
        self.history += [{"type": "function_call_output", "call_id": each, "output": output} for each in self.calls]


class Chat(Conversation):
    path = "/chat/completions"

    def request(self):
        tools = [{"type": "function", "function": {"name": "bash", "description": "", "parameters": SCHEMA}}]
        return {"model": "m", "tools": tools, "messages": [{"role": "system", "content": "Be brief."}, *self.history]}

    def ask(self, **more):
        if self.stream:
            state = openai.lib.streaming.chat.ChatCompletionStreamState()
            streamed = {"stream": True, "stream_options": {"include_usage": True}}
            for chunk in self.openai.chat.completions.create(**self.request() | streamed | more):
                state.handle_chunk(chunk)
            self.reply = state.current_completion_snapshot
        else:
            self.reply = self.openai.chat.completions.create(**self.request() | more)
        message, usage = self.reply.choices[0].message, self.reply.usage
        self.ending = self.reply.choices[0].finish_reason
        self.history.append(message.to_dict(exclude_none=True))
        made = message.tool_calls or []
        self.calls = [each.id for each in made]
        cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else 0
        return (
            message.content or "",
            [(each.function.name, json.loads(each.function.arguments)) for each in made],
            (usage.prompt_tokens, usage.completion_tokens, cached),
        )

    def answer(self, result="done", picture=False):
        self.history += [{"role": "tool", "tool_call_id": each, "content": result} for each in self.calls]
        if picture:
            self.history.append(user([{"type": "image_url", "image_url": {"url": PNG_URL}}]))


@pytest.fixture(scope="module")
def server():
    with ScriptedModel(lambda request: "ok") as model:
        yield model


@pytest.fixture
def model(server):
    server.reset(lambda request: "ok")
    return server


@pytest.fixture(scope="module")
def clients(server):
    with (
        anthropic.Anthropic(base_url=server.env["ANTHROPIC_BASE_URL"], **STRICT) as first,
        openai.OpenAI(base_url=server.env["OPENAI_BASE_URL"], **STRICT) as second,
    ):
        yield first, second


@pytest.fixture(scope="module")
def http(server):
    with httpx.Client(base_url=f"http://{server.address}", headers=HEADERS, trust_env=False) as client:
        yield client


@pytest.fixture(params=[Messages, Responses, Chat])
def api(request):
    return request.param


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
def stream(request):
    return request.param


@pytest.fixture
def talk(api, clients, stream, model):
    return api(clients, stream)


def working(request):
    return calls(("bash", {"command": "ls"}), ("bash", {}), text="I will look.")


def after_turns(talk, turns):
    for _ in range(turns):
        talk.ask()
        talk.answer()
    return talk


def events_in(lines):
    data = [line.removeprefix("data: ") for line in lines if line.startswith("data: ")]
    return [each if each == "[DONE]" else json.loads(each) for each in data]


def events_of(http, talk, **more):
    return events_in(http.post(talk.path, json={**talk.request(), "stream": True, **more}).iter_lines())


@pytest.mark.parametrize("thinking", [False, True])
def test_text_and_calls_parse_and_can_be_sent_back(model, talk, thinking):
    same = call("bash", command="echo 'héllo wörld'")
    model.reset(in_order(working, same, same, "All is done, and it took a while."), thinking=thinking)
    counts = (PROMPT_TOKENS, COMPLETION_TOKENS, 0)
    assert talk.ask() == ("I will look.", [("bash", {"command": "ls"}), ("bash", {})], counts)
    for _ in range(2):
        talk.answer(picture=True)
        assert talk.ask() == ("", [("bash", {"command": "echo 'héllo wörld'"})], counts)
    talk.answer()
    assert talk.ask() == ("All is done, and it took a while.", [], counts)
    assert model.paths == [f"/v1{talk.path}"] * 4
    assert model.refusals == []


@pytest.mark.parametrize(
    ("reason", "endings"),
    [
        ("stop", {Messages: "end_turn", Responses: "completed", Chat: "stop"}),
        ("length", {Messages: "max_tokens", Responses: "max_output_tokens", Chat: "length"}),
        ("content_filter", {Messages: "refusal", Responses: "content_filter", Chat: "content_filter"}),
    ],
)
def test_an_ending_is_in_the_vendors_words(model, api, talk, reason, endings):
    model.respond = lambda request: say("half", reason)
    assert talk.ask()[0] == "half"
    assert talk.ending == endings[api]


def test_a_scripts_own_counts_and_reasoning_are_kept(model, talk):
    answer = say("ok")
    answer.body["usage"] |= {"prompt_tokens": 500, "prompt_tokens_details": {"cached_tokens": 80}}
    answer.body["choices"][0]["message"]["reasoning_content"] = "First, look."
    model.reset(lambda request: answer, window=1000)
    assert talk.ask() == ("ok", [], (500, COMPLETION_TOKENS, 80))
    assert "First, look." in json.dumps(talk.history)


def test_a_reply_in_the_apis_own_form_is_sent_as_it_is(model, http, talk):
    model.respond = working
    body = http.post(talk.path, json=talk.request()).json() | {"id": "its-own"}
    model.respond = lambda request: Answer(body)
    assert talk.ask()[:2] == ("I will look.", [("bash", {"command": "ls"}), ("bash", {})])
    assert talk.reply.id == "its-own"


def test_a_failure_has_the_vendors_shape(model, api, talk):
    model.respond = lambda request: fail(429, "Slow down.", {"retry-after": 3})
    with pytest.raises((anthropic.RateLimitError, openai.RateLimitError), match="Slow down") as raised:
        talk.ask()
    error = raised.value
    assert error.body["error"]["type"] == "rate_limit_error" if api is Messages else error.code == "rate_limit_exceeded"
    assert error.response.headers["retry-after"] == "3"
    assert model.refusals == []


def test_a_custom_tool_gets_its_input_as_text(model, clients, stream):
    model.respond = lambda request: calls(("apply_patch", "*** Begin Patch"))
    talk = Responses(clients, stream)
    talk.ask(tools=[{"type": "custom", "name": "apply_patch"}])
    assert [(item.type, item.input) for item in talk.reply.output] == [("custom_tool_call", "*** Begin Patch")]
    with pytest.raises(openai.BadRequestError, match="No tool output found for custom tool call"):
        talk.ask()


def test_paths_need_no_version_and_an_unknown_one_has_no_rules(model, http, api, clients):
    talk = api(clients, False)
    assert http.post(f"{talk.path}?beta=true", json=talk.request()).status_code == 200
    assert http.post(f"{talk.path}?beta=true", json={"contents": []}).status_code == 400
    model.respond = lambda request: Answer({"candidates": []})
    assert http.post("/models/gemini:generateContent", json={"contents": []}).json() == {"candidates": []}


def test_one_script_reads_every_api(model, talk):
    steps = [call("bash", command="ls"), on("click", "button"), "ok"]
    model.respond = by_brief({"Do the": ["wrong"], "Do the task": steps})
    talk.ask()
    talk.answer("button [ref=e7]", picture=True)
    assert talk.ask()[1] == [("browser_click", {"ref": "e7"})]
    chat = as_chat(model.requests[1])
    system, brief, asked, result, picture = chat["messages"]
    assert (system, brief) == ({"role": "system", "content": "Be brief."}, user("Do the task."))
    assert json.loads(asked["tool_calls"][0]["function"]["arguments"]) == {"command": "ls"}
    assert result == {"role": "tool", "tool_call_id": asked["tool_calls"][0]["id"], "content": "button [ref=e7]"}
    assert picture == user([{"type": "image_url", "image_url": {"url": PNG_URL}}])
    assert chat["tools"] == Chat((None, None), False).request()["tools"]


def test_anthropics_stream(model, http, clients):
    model.reset(working, thinking=True)
    events = events_of(http, Messages(clients, True))
    assert [event["type"] for event in events[:3]] == ["message_start", "content_block_start", "ping"]
    deltas = [event["delta"]["type"] for event in events if event["type"] == "content_block_delta"]
    assert list(dict.fromkeys(deltas)) == ["thinking_delta", "signature_delta", "text_delta", "input_json_delta"]
    assert deltas.count("signature_delta") == 3 and deltas.count("text_delta") > 1
    started = events[0]["message"]["usage"]
    assert (started["input_tokens"], started["output_tokens"]) == (PROMPT_TOKENS, 1)
    assert (events[-2]["usage"], events[-1]) == ({"output_tokens": COMPLETION_TOKENS}, {"type": "message_stop"})


def test_the_responses_stream(model, http, clients):
    model.reset(working, thinking=True)
    talk = Responses(clients, True)
    summarised = {"reasoning": {"summary": "auto"}}
    events = list(talk.openai.responses.create(**talk.request(), **summarised, stream=True))
    assert [event.sequence_number for event in events] == list(range(len(events)))
    done = [event.item for event in events if event.type == "response.output_item.done"]
    assert (events[-1].type, events[-1].response.output) == ("response.completed", done)
    assert events[2].item.encrypted_content != done[0].encrypted_content
    for name, whole in (("reasoning_summary_text", done[0].summary[0].text), ("output_text", "I will look.")):
        assert "".join(event.delta for event in events if event.type == f"response.{name}.delta") == whole


def test_a_chat_stream_has_counts_only_if_they_are_asked_for(model, http, clients):
    *chunks, last = events_of(http, Chat(clients, True))
    assert last == "[DONE]" and not any("usage" in chunk for chunk in chunks)
    *chunks, counts, last = events_of(http, Chat(clients, True), stream_options={"include_usage": True})
    assert (counts["choices"], counts["usage"]["prompt_tokens"], last) == ([], PROMPT_TOKENS, "[DONE]")
    assert [chunk["usage"] for chunk in chunks] == [None] * len(chunks)


def test_a_stream_can_be_answered_in_one_piece(model, http, api, clients):
    model.respond = lambda request: in_one_piece("At once.")
    talk = api(clients, True)
    assert "At once." in str(http.post(talk.path, json={**talk.request(), "stream": True}).json())


def test_a_stream_can_be_cut(model, http, api, clients):
    talk, lines = api(clients, True), []
    model.respond = lambda request: cut("A long answer.", after=2)
    with (
        pytest.raises(httpx.RemoteProtocolError),
        http.stream("POST", talk.path, json={**talk.request(), "stream": True}) as response,
    ):
        lines.extend(response.iter_lines())
    assert len(events_in(lines)) == 2
    with pytest.raises(httpx.RemoteProtocolError):
        http.post(talk.path, json=talk.request())
    model.respond = lambda request: cut("A long answer.", after=2, cleanly=True)
    assert len(events_of(http, talk)) == 2


def test_a_stream_can_end_in_an_error(model, talk):
    model.respond = lambda request: fail_in_stream("A long answer.", 3, fail(529, "Overloaded"))
    with pytest.raises(ERRORS, match="Overloaded") as raised:
        talk.ask()
    assert getattr(raised.value, "status_code", 200) == (200 if talk.stream else 529)


def test_a_paused_stream_has_sent_its_first_events(model, http, api, clients):
    talk, released = api(clients, True), threading.Event()
    model.respond = lambda request: paused("A long answer.", after=2, until=released)
    request, lines = {**talk.request(), "stream": True}, []
    with pytest.raises(httpx.ReadTimeout), http.stream("POST", talk.path, json=request, timeout=1) as response:
        lines.extend(response.iter_lines())
    released.set()
    assert len(events_in(lines)) == 2
    assert talk.ask()[0] == "A long answer."


def test_a_paced_stream_waits_before_each_event(model, http, clients, monkeypatch):
    waits = []
    monkeypatch.setattr("tests.support.model.time.sleep", waits.append)
    model.respond = lambda request: paced("A long answer.", 7)
    events = events_of(http, Chat(clients, True))
    assert waits.count(7) == len(events)


def test_a_prompt_beyond_the_window_is_refused(model, api, talk):
    model.reset(working, window=2000)
    short = talk.ask()[2][0]
    model.respond = lambda request: call("bash")
    talk.answer()
    before = talk.ask()[2][0]
    talk.answer("x" * 400, picture=True)
    assert short < before and 1100 < talk.ask()[2][0] - before < 1130
    talk.answer(picture=True)
    words = {Messages: r"prompt is too long: \d+ tokens > 2000 maximum", Responses: "exceeds the context window"}
    with pytest.raises(ERRORS, match=words.get(api, "maximum context length is 2000 tokens")) as raised:
        talk.ask()
    assert api is Messages or raised.value.code == "context_length_exceeded"
    assert (len(model.refusals), len(model.tokens)) == (1, 3)


def test_too_many_pictures_are_refused(model, talk):
    model.reset(lambda request: call("bash"), max_pictures=1)
    for _ in range(2):
        talk.ask()
        talk.answer(picture=True)
    with pytest.raises(ERRORS, match="images"):
        talk.ask()


def test_only_an_unchanged_prefix_is_read_from_the_cache(model, api, talk):
    model.reset(working, window=100_000)
    marked = MARK if api is Messages else {}
    talk.history = [user(LONG)]
    first, _, cached = talk.ask(**marked)[2]
    assert cached == 0
    talk.answer()
    assert talk.ask(**marked)[2][2] == (first if api is Messages else first // 128 * 128)
    talk.answer()
    talk.history[0] = user(f"Now, {LONG}")
    assert talk.ask(**marked)[2][2] == 0


@pytest.mark.parametrize(
    ("start", "mark", "added", "is_read"),
    [(LONG, MARK, 19, True), (LONG, MARK, 20, False), (LONG, {}, 1, False), ("Short.", MARK, 1, False)],
    ids=["within the lookback", "beyond it", "no mark", "too short"],
)
def test_anthropics_cache_needs_a_mark_nearby(model, clients, start, mark, added, is_read):
    model.reset(lambda request: "ok", window=100_000)
    talk = Messages(clients, False)
    talk.ask(messages=[user([text(start, **mark)])])
    talk.ask(messages=[user([text(start), *[text("More.")] * (added - 1), text("Last.", **MARK)])])
    first, second = model.tokens
    assert (first.written, second.cached) == (first.prompt * (start == LONG and bool(mark)), first.prompt * is_read)


def without_thinking(*indexes):
    def edit(history):
        for index in indexes:
            history[index]["content"] = [each for each in history[index]["content"] if each["type"] != "thinking"]

    return edit


@pytest.mark.parametrize(
    "edit",
    [
        lambda history: history[0].update(content="Do another task."),
        lambda history: history[2]["content"][0].update(content="(removed)"),
        lambda history: history[1]["content"].sort(key=lambda block: block["type"] != "thinking"),
        lambda history: history.__delitem__(slice(1, 3)),
        without_thinking(3),
    ],
    ids=["brief", "result", "order", "turn removed", "thinking removed from the middle"],
)
def test_anthropics_thinking_is_bound_to_its_history(model, clients, stream, edit):
    model.reset(working, thinking=True)
    talk = after_turns(Messages(clients, stream), 3)
    edit(talk.history)
    with pytest.raises(anthropic.BadRequestError, match="bound to a different conversation"):
        talk.ask()
    dropping = {"type": "adaptive", "block_binding": {"prefix_mismatch_behavior": "drop_block"}}
    with pytest.raises(anthropic.BadRequestError, match="block_binding: Extra inputs"):
        talk.ask(thinking=dropping)
    talk.ask(thinking=dropping, betas=[BINDING_BETA])
    dropped = talk.reply.input_transformations
    assert {each.reason for each in dropped} == {"prefix_binding_mismatch"}
    talk.answer()
    talk.ask(thinking=dropping, betas=[BINDING_BETA])
    assert talk.reply.input_transformations == dropped


@pytest.mark.parametrize("change", [{"system": "Be thorough."}, {"tools": []}])
def test_anthropics_thinking_is_bound_to_the_system_prompt_and_tools(model, clients, change):
    model.reset(working, thinking=True)
    with pytest.raises(anthropic.BadRequestError, match=r"messages\.1\.content\.0: .* bound to a different"):
        after_turns(Messages(clients, False), 1).ask(**change)


@pytest.mark.parametrize(
    "edit",
    [
        lambda history: history[0].update(content=[text("Do the task.", **MARK)]),
        without_thinking(1),
        without_thinking(5),
        without_thinking(1, 3, 5),
    ],
    ids=["cache mark", "thinking removed from the start", "from the end", "from everywhere"],
)
def test_anthropics_thinking_survives_the_documented_edits(model, clients, edit):
    model.reset(working, thinking=True)
    talk = after_turns(Messages(clients, False), 3)
    edit(talk.history)
    after_turns(talk, 2)
    assert model.refusals == []


def test_deepseeks_reasoning_is_sometimes_empty(model, clients, stream):
    model.reset(working, thinking=True)
    talk = after_turns(Chat(clients, stream), 2)
    assert [each["reasoning_content"] for each in talk.history if "tool_calls" in each] == [
        "Thinking about step 1.",
        "",
    ]
    del talk.history[4]["reasoning_content"]
    with pytest.raises(openai.BadRequestError, match="must be passed back"):
        talk.ask()


def test_what_openai_has_stored_can_be_named_by_its_id(model, clients):
    model.reset(working, thinking=True)
    talk = Responses(clients, False)
    talk.ask(store=True)
    first = talk.reply.id
    talk.answer()
    del talk.history[1]["encrypted_content"]
    talk.ask(store=True, input=deepcopy(talk.history))
    talk.ask(previous_response_id=first, input=talk.history[5:7])
    assert model.refusals == []


GONE = object()
FUNCTION = {"type": "function", "function": {"name": "bash"}}
CHAT_PICTURE = {"type": "image_url", "image_url": {"url": PNG_URL}}
ENABLED = {"type": "enabled", "budget_tokens": 1024}
THINKS, MISTRAL = {"thinking": True}, {"strict_roles": True}

# Each edits a sound request that follows one turn of `working`. A key is a path into the request.
BROKEN = {
    Messages: [
        ({"seed": 7}, "seed: Extra inputs"),
        ({"context_management": {}}, "context_management: Extra inputs"),
        ({"max_tokens": GONE}, "max_tokens: Field required"),
        ({"max_tokens": -1}, "max_tokens: Input should be"),
        ({"max_tokens": 21_334}, "Streaming is required"),
        ({"temperature": 1.5}, "temperature: range"),
        ({"messages": []}, "at least one message"),
        ({"messages": "Hello"}, "documented form"),
        ({"messages.0.role": "system"}, "top-level `system`"),
        ({"messages.0.role": "tool"}, "Unexpected role"),
        ({"messages.0.name": "Ada"}, "messages.0.name: Extra inputs"),
        ({"messages.0.content": ""}, "non-empty content"),
        ({"messages.0.content": [text("")]}, "must be non-empty"),
        ({"messages.0.content": " \n"}, "non-whitespace"),
        ({"system": [text("")]}, "system.0: text content"),
        ({"messages.0.content": [text("Hi", annotations=[])]}, "annotations: Extra inputs"),
        ({"messages.0.content": [CHAT_PICTURE]}, "Input tag 'image_url'"),
        ({"messages.0.content": [image("image/jpeg")]}, "appears to be a image/png"),
        ({"messages.2.content.0.content": [image(data="AAAA")]}, "not appear to be a valid"),
        ({"messages.1.content.0": image()}, "only be in `user`"),
        ({"messages.0.content": [text("Hi", **MARK)] * 4, **MARK}, "maximum of 4 blocks"),
        ({"messages": [user("Hi"), {"role": "assistant", "content": "It is "}]}, "trailing whitespace"),
        ({"messages.2": GONE}, "without `tool_result`"),
        ({"messages.2.content.1": GONE}, "without `tool_result`"),
        ({"messages.2.content.0+": text("First.")}, "without `tool_result`"),
        ({"messages.1": GONE}, "unexpected `tool_use_id`"),
        ({"messages.1.content.1.id": "a", "messages.1.content.2.id": "a"}, "ids must be unique"),
        ({"messages.1.content.1.id": "functions.bash:0"}, "id: String should match"),
        ({"messages.1.content.1.name": ""}, "at least 1 character"),
        ({"messages.1.content.1.input": "{}"}, "valid dictionary"),
        ({"messages.2.content.0.is_error": True, "messages.2.content.0.content": ""}, "cannot be empty"),
        ({"messages.2.content.0.is_error": True, "messages.2.content.0.content": [image()]}, "must be type `text`"),
        ({"tools.0.name": "run it"}, "name: String should match"),
        ({"tools.0": FUNCTION}, "Input tag 'function'"),
        ({"tools.0.input_schema": GONE}, "input_schema: Field required"),
        ({"tools.0.input_schema": {}}, "should be 'object'"),
        ({"tools.0.input_schema": {**SCHEMA, "anyOf": []}}, "at the top level"),
        ({"tools.0+": {"name": "bash", "input_schema": SCHEMA}}, "names must be unique"),
        ({"tool_choice": {"type": "required"}}, "Input tag 'required'"),
        ({"thinking": {"type": "on"}}, "Input tag 'on'"),
        ({"thinking": {"type": "enabled"}}, "budget_tokens: Field required"),
        ({"thinking": {**ENABLED, "budget_tokens": 1023}}, "greater than or equal to 1024"),
        ({"thinking": ENABLED, "max_tokens": 1024}, "must be greater than `thinking"),
        ({"thinking": ENABLED, "temperature": 0}, "only be set to 1"),
        ({"thinking": ENABLED, "top_k": 5}, "`top_k` must be unset"),
        ({"thinking": ENABLED, "tool_choice": {"type": "any"}}, "forces tool use"),
        ({"messages.1.content.0+": {"type": "thinking", "thinking": "", "signature": ""}}, "Invalid `signature`"),
        ({"temperature": 0}, "only be set to 1", THINKS),
        ({"tool_choice": {"type": "any"}}, "not supported for this model", THINKS),
        ({"model": "claude-opus-5-5", "thinking": {"type": "disabled"}}, "thinking.type.disabled", THINKS),
        ({"messages.1.content.0.thinking": "Other words."}, "Invalid `signature`", THINKS),
        ({"messages.1.content.0.signature": "forged"}, "Invalid `signature`", THINKS),
        ({"messages.1.content.5": GONE}, "final block", THINKS),
    ],
    Responses: [
        ({"max_tokens": 100}, "Unknown parameter: 'max_tokens'"),
        ({"input": GONE}, "Missing required parameter: 'input'"),
        ({"max_output_tokens": 15}, "below minimum"),
        ({"stream_options": {}}, "only allowed when 'stream'"),
        ({"previous_response_id": "resp_0"}, "Previous response"),
        ({"tools.0": FUNCTION}, "'tools[0].name'"),
        ({"tools.0.name": "run it"}, "does not match pattern"),
        ({"input.0.role": "tool"}, "Invalid value: 'tool'"),
        ({"input.0.content": None}, "'input[0].content'"),
        ({"input.0.content": [text("Hi")]}, "Invalid value: 'text'"),
        ({"input.0.content": [{"type": "input_image", "image_url": {"url": PNG_URL}}]}, "expected an image URL"),
        ({"input.4.output": [{"type": "input_image", "image_url": "data:image/png;base64,AAAA"}]}, "unsupported image"),
        ({"input.1.content.0.type": "input_text"}, "Invalid value: 'input_text'"),
        ({"input.1.tool_calls": []}, "Unknown parameter: 'input[1].tool_calls'"),
        ({"input.2.id": "call_1"}, "begins with 'fc'"),
        ({"input.2.call_id": "c" * 65}, "maximum length 64"),
        ({"input.2.name": "run it"}, "does not match pattern"),
        ({"input.2.arguments": {}}, "expected a string"),
        ({"input.5": GONE}, "No tool output found"),
        ({"input.2": GONE}, "No tool call found"),
        ({"temperature": 0}, "'temperature' is not supported", THINKS),
        ({"input.1": GONE}, "required 'reasoning' item", THINKS),
        ({"input.2": GONE}, "required following item", THINKS),
        ({"input.2+": user("Wait.")}, "required following item", THINKS),
        ({"input.2.phase": GONE}, "without its 'phase'", THINKS),
        ({"input.1.summary": GONE}, "'input[1].summary'", THINKS),
        ({"input.1.encrypted_content": "gAAAAA"}, "could not be verified", THINKS),
        ({"input.1.encrypted_content": GONE}, "not persisted when `store`", THINKS),
    ],
    Chat: [
        ({"top_k": 5}, "Unknown parameter: 'top_k'"),
        ({"model": GONE}, "Missing required parameter: 'model'"),
        ({"temperature": 3}, "Invalid 'temperature'"),
        ({"stream_options": {"include_usage": True}}, "only allowed when 'stream'"),
        ({"tools": GONE, "tool_choice": "auto"}, "only allowed when 'tools'"),
        ({"tools.0.function.name": "n" * 65}, "maximum length 64"),
        ({"tools.0.type": "web_search"}, "Invalid value: 'web_search'"),
        ({"messages": []}, "empty array"),
        ({"messages.1.role": "human"}, "Invalid value: 'human'"),
        ({"messages.1.content": None}, "got null"),
        ({"messages.1.content": []}, "empty array"),
        ({"messages.1.content": [image()]}, "Invalid value: 'image'"),
        ({"messages.1.content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}, "unsupported image"),
        ({"messages.1.reasoning_content": ""}, "Unknown parameter: 'messages[1].reasoning_content'"),
        ({"messages.3.content": [CHAT_PICTURE]}, "only allowed for messages with role 'user'"),
        ({"messages.2.tool_calls": []}, "empty array"),
        ({"messages.2.tool_calls.0.id": ""}, "empty string"),
        ({"messages.2.tool_calls.0.id": "c" * 41}, "maximum length 40"),
        ({"messages.2.tool_calls.0.function.name": "run it"}, "does not match pattern"),
        ({"messages.2.tool_calls.0.function.arguments": {}}, "expected a string"),
        ({"messages.4": GONE}, "did not have response messages"),
        ({"messages.4+": user("Wait.")}, "did not have response messages"),
        ({"messages.2": GONE}, "must be a response to"),
        ({"messages.2.reasoning_content": GONE}, "must be passed back", THINKS),
        ({"messages.2.reasoning_content": " "}, "must be passed back", THINKS),
        ({"messages.5+": user("And now?")}, "Unexpected role 'user' after role 'tool'", MISTRAL),
        ({"messages.5+": {"role": "assistant", "content": "So"}}, "Expected last role", MISTRAL),
        ({"messages.2+": {"role": "assistant", "content": ""}}, "either content or tool_calls", MISTRAL),
    ],
}


def edited(request, changes):
    """A path that ends in + inserts before that place."""
    request = deepcopy(request)
    for path, value in changes.items():
        *steps, last = (int(step) if step.isdigit() else step for step in path.removesuffix("+").split("."))
        parent = request
        for step in steps:
            parent = parent[step]
        if value is GONE:
            del parent[last]
        elif path.endswith("+"):
            parent.insert(last, value)
        else:
            parent[last] = value
    return request


@pytest.mark.parametrize(
    ("api", "changes", "words", "options"),
    [
        pytest.param(api, changes, words, dict(*options), id=f"{api.__name__}-{'-'.join(changes)}")
        for api, cases in BROKEN.items()
        for changes, words, *options in cases
    ],
)
def test_each_rule_refuses_its_input(model, http, clients, api, changes, words, options):
    model.reset(working, **options)
    sound = after_turns(api(clients, False), 1).request()
    assert http.post(api.path, json=sound).status_code == 200
    refused = http.post(api.path, json=edited(sound, changes))
    assert refused.status_code == (404 if "persisted" in words else 400)
    assert [refused.json()["error"]["message"]] == model.refusals
    assert words in model.refusals[0]


@pytest.mark.parametrize(
    ("api", "changes", "headers", "options"),
    [
        (Messages, {"max_tokens": 128_000, "stream": True}, {}, {}),
        (Messages, {"context_management": {}}, {"anthropic-beta": "context-management-2025-06-27"}, {}),
        (
            Messages,
            {"thinking": ENABLED, "max_tokens": 1000},
            {"anthropic-beta": "interleaved-thinking-2025-05-14"},
            {},
        ),
        (Messages, {"messages.2.content.2+": text("After the results.")}, {}, {}),
        (Responses, {"temperature": 0, "reasoning": {"effort": "none"}}, {}, THINKS),
        (Responses, {f"input.{index}.id": GONE for index in range(1, 5)}, {}, THINKS),
        (Chat, {"top_k": 5}, {}, {"extra_fields": ["top_k"]}),
        (Chat, {"messages.5+": user("And now?")}, {}, {}),
        (Chat, {}, {"Authorization": ""}, {"key": None}),
    ],
)
def test_what_is_close_to_a_rule_is_accepted(model, http, clients, api, changes, headers, options):
    model.reset(working, **options)
    request = edited(after_turns(api(clients, False), 1).request(), changes)
    assert http.post(api.path, json=request, headers=headers).status_code == 200
    assert model.refusals == []


@pytest.mark.parametrize(
    ("api", "headers", "status"),
    [
        (Messages, {"Authorization": ""}, 401),
        (Messages, {"x-api-key": "another"}, 401),
        (Messages, {"anthropic-version": ""}, 400),
        (Messages, {"anthropic-version": "2024-01-01"}, 400),
        (Responses, {"Authorization": "", "x-api-key": MARKER_KEY}, 401),
        (Chat, {"Authorization": MARKER_KEY}, 401),
        (Chat, {"Authorization": "Bearer another"}, 401),
    ],
)
def test_a_wrong_key_or_version_is_refused(model, http, clients, api, headers, status):
    model.reset(lambda request: "ok", key=MARKER_KEY)
    assert http.post(api.path, json=api(clients, False).request(), headers=headers).status_code == status
    assert len(model.refusals) == 1


@pytest.mark.parametrize(
    "changes",
    [
        {"temperature": 1},
        {"top_p": 0.5},
        {"messages.0.content": [text("Hi", citations=[{"type": "char_location"}])]},
        {"messages.1.content.0": {"type": "document", "source": {"type": "text", "data": "Hi"}}},
    ],
)
def test_anthropics_newer_version_refuses_more(model, http, clients, changes):
    model.respond = working
    request = edited(after_turns(Messages(clients, False), 1).request(), changes)
    for version, status in (("2023-06-01", 200), ("2026-10-21", 400)):
        assert http.post("/messages", json=request, headers={"anthropic-version": version}).status_code == status
