"""Routes on which litellm translates or signs in, and a compatible server that litellm names."""

import base64
import json
import struct
import zlib

import pytest

from tac_plugin.errors import ModelRejected
from tac_plugin.gateway.client import ContentRefused, ContextFull
from tests.gateway.rig import HELLO, KEYS, TOOLS, running_gateway
from tests.support.model import Answer, cut, in_one_piece, in_order, say

MODELS = {"agent": "groq/scripted", "colleagues": "gemini/gemini-2.5-flash", "judge": "azure/deployed"}


def gemini(text, ending, **part):
    candidate = {"finishReason": ending, "content": {"role": "model", "parts": [part or {"text": text}]}}
    usage = {"promptTokenCount": 10, "candidatesTokenCount": 2, "totalTokenCount": 12}
    return Answer({"candidates": [candidate], "usageMetadata": usage})


@pytest.fixture(scope="module")
def shared_rig():
    with running_gateway({role: {"name": name} for role, name in MODELS.items()}) as rig:
        yield rig


@pytest.mark.parametrize(
    ("role", "fault", "reply"),
    [
        ("agent", Answer({"error": {"message": "The backend is gone."}}), say("whole")),
        ("colleagues", gemini("half", "OTHER"), gemini("whole", "STOP")),
    ],
)
def test_a_fault_with_the_status_200_is_retried_and_costs_no_turn(rig, role, fault, reply):
    rig.endpoints[role].respond = in_order(fault, reply)
    session = rig.open(role)
    assert session.complete(HELLO).text == "whole"
    assert session.status().usage.turns == 1


def test_a_named_filter_is_still_a_refusal(rig):
    rig.endpoints["colleagues"].respond = in_order(gemini("", "SAFETY"))
    with pytest.raises(ContentRefused):
        rig.open("colleagues").complete(HELLO)


def test_geminis_signature_goes_back_and_its_malformed_call_is_a_counted_turn(rig):
    signed = gemini("", "STOP", functionCall={"name": "bash", "args": {}}, thoughtSignature="c2lnbmVk")
    (endpoint := rig.endpoints["colleagues"]).respond = in_order(signed, gemini("", "MALFORMED_FUNCTION_CALL"))
    session = rig.open("colleagues")
    asked = session.complete(HELLO, tools=TOOLS).message
    result = {"role": "tool", "tool_call_id": asked["tool_calls"][0]["id"], "content": "."}
    assert session.complete([*HELLO, asked, result], tools=TOOLS).correction
    assert endpoint.requests[1]["contents"][1]["parts"][-1]["thoughtSignature"] == "c2lnbmVk"
    assert "streamGenerateContent" in endpoint.paths[0]
    assert (session.status().usage.turns, session.status().usage.tokens) == (2, 24)


@pytest.mark.parametrize("role", ["colleagues", "judge"])
def test_a_stream_that_ends_without_a_finish_reason_is_retried(rig, role):
    begun = {"candidates": [{"content": {"role": "model", "parts": [{"text": "half"}]}}]}
    script = {
        "colleagues": [Answer(f"data: {json.dumps(begun)}\n\n".encode()), gemini("whole", "STOP")],
        "judge": [cut("half of a reply", after=3, cleanly=True), "whole"],
    }
    rig.endpoints[role].reset(in_order(*script[role]), key=None)
    assert (session := rig.open(role)).complete(HELLO).text == "whole"
    assert (session.status().usage.turns, session.status().usage.uncounted_calls) == (1, 1)


def test_azure_is_streamed_and_metered_and_may_answer_in_one_piece(rig):
    (endpoint := rig.endpoints["judge"]).reset(lambda request: "whole", key=None)
    assert rig.open("judge").complete(HELLO).usage.tokens == 110
    assert endpoint.requests[0]["stream"]
    endpoint.reset(lambda request: in_one_piece("whole"), key=None)
    assert [rig.open("judge").complete(HELLO).text for _ in range(2)] == ["whole", "whole"]
    assert len(endpoint.requests) == 3


def test_geminis_spent_credits_stop_the_run():
    spent = {"code": 429, "message": "Your prepayment credits are depleted.", "status": "RESOURCE_EXHAUSTED"}
    with running_gateway({"agent": {"name": MODELS["colleagues"]}}) as own:
        own.endpoints["agent"].respond = in_order(Answer({"error": spent}, 429))
        with pytest.raises(ModelRejected, match="depleted"):
            own.open().complete(HELLO)


def test_a_prompt_that_ollama_would_cut_is_not_sent():
    reply = {"model": "own", "message": {"role": "assistant", "content": "ok"}, "done": True, "done_reason": "stop"}
    with running_gateway({"judge": {"name": "ollama_chat/own", "settings": {"num_ctx": 2048}}}) as rig:
        (endpoint := rig.endpoints["judge"]).respond = lambda request: Answer(
            reply | {"prompt_eval_count": 9, "eval_count": 1}
        )
        assert rig.open("judge").complete(HELLO).text == "ok"
        with pytest.raises(ContextFull, match="2048"):
            rig.open("judge").complete([{"role": "user", "content": "word " * 3000}])
    assert [request["options"]["num_ctx"] for request in endpoint.requests if "messages" in request] == [2048]


def test_ollamas_stream_that_ends_before_it_is_done_is_retried():
    begun = {"model": "own", "message": {"role": "assistant", "content": "half"}, "done": False}
    ended = {"done": True, "done_reason": "stop", "prompt_eval_count": 9, "eval_count": 1}
    script = in_order(Answer(begun), Answer(begun | ended | {"message": {"role": "assistant", "content": "whole"}}))
    with running_gateway({"judge": {"name": "ollama_chat/own", "settings": {"num_ctx": 2048}}}) as rig:
        (endpoint := rig.endpoints["judge"]).respond = script
        assert rig.open("judge").complete(HELLO).text == "whole"
    assert [path.rpartition("/")[2] for path in endpoint.paths] == ["chat", "chat"]


def aws_event(event):
    """A frame of Amazon's event stream, which carries one of Anthropic's events."""
    fields = {":event-type": "chunk", ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + b"\x07" + struct.pack(">H", len(value)) + value.encode()
        for name, value in fields.items()
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


def test_claude_on_bedrock_gets_its_blocks_back_in_order():
    blocks = [
        {"type": "thinking", "thinking": "First.", "signature": "b25l"},
        {"type": "text", "text": "Looking."},
        {"type": "thinking", "thinking": "Second.", "signature": "dHdv"},
        {"type": "tool_use", "id": "toolu_1", "name": "bash", "input": {}},
    ]
    opening = {"id": "m", "type": "message", "role": "assistant", "content": [], "usage": {"input_tokens": 100}}
    events = [
        {"type": "message_start", "message": opening},
        *({"type": "content_block_start", "index": n, "content_block": block} for n, block in enumerate(blocks)),
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"}, "usage": {"output_tokens": 10}},
        {"type": "message_stop"},
    ]
    model = {"name": "bedrock/us.anthropic.claude-sonnet-4-6", "settings": {"aws_region_name": "us-east-1"}}
    with running_gateway({"agent": model}) as rig:
        (endpoint := rig.endpoints["agent"]).respond = lambda request: Answer(b"".join(map(aws_event, events)))
        session = rig.open()
        reply = session.complete(HELLO, tools=TOOLS)
        session.complete([*HELLO, reply.message, {"role": "tool", "tool_call_id": "toolu_1"}], tools=TOOLS)
    assert endpoint.paths[0].endswith("/invoke-with-response-stream")
    assert endpoint.headers[0]["Authorization"] == f"Bearer {KEYS['agent']}"
    assert endpoint.requests[1]["messages"][1]["content"] == blocks
    assert reply.usage.tokens == 110 and reply.usage.cost_usd > 0
