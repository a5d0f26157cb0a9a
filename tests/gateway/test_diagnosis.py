"""What providers' errors mean, in the shapes that they come in."""

import json
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from tac_plugin.errors import ModelRejected
from tac_plugin.gateway.diagnosis import MalformedCall, ProviderError, Transient, diagnose, retry_after
from tac_plugin.gateway.outbound.inline_reasoning import split_reasoning
from tac_plugin.gateway.protocol import ContentRefused, ContextFull, RequestRefused, TooManyImages, UnreadableImage


def error(message, **fields):
    return {"error": {"message": message, **fields}}


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (400, error("Your credit balance is too low"), ModelRejected),
        (400, [error("API key not valid. Please pass a valid API key.", status="INVALID_ARGUMENT")], ModelRejected),
        (403, "Forbidden", ModelRejected),
        (404, error("The model `gone` does not exist"), ModelRejected),
        (429, error("Look at your plan.", code="insufficient_quota"), ModelRejected),
        (429, error("Your prepayment credits are depleted.", status="RESOURCE_EXHAUSTED"), ModelRejected),
        (429, error("You exceeded your current quota, please retry in 20s"), Transient),
        (429, error("Tokens a minute: the input is too long for your tier"), Transient),
        (503, error("An unknown model server is restarting"), Transient),
        (None, {"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}}, Transient),
        (None, error("Zu lang.", code="context_length_exceeded"), ContextFull),
        (None, error("No.", code=402), ModelRejected),
        (400, error("710 tokens", type="exceed_context_size_error", code=400), ContextFull),
        (400, {"object": "error", "message": "The model's context length is only 4096 tokens"}, ContextFull),
        (400, {"error": "The model is loaded with context length of only 4096 tokens"}, ContextFull),
        (400, error("Provider returned error", metadata={"raw": json.dumps(error("prompt is too long"))}), ContextFull),
        (400, "litellm.BadRequestError: VendorException - " + json.dumps(error("prompt is too long")), ContextFull),
        (400, error("At most 4 image(s) may be provided in one prompt."), TooManyImages),
        (400, error("The input (5000 tokens) is longer than the model's context length (4096 tokens)."), ContextFull),
        (422, {"error": "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096."}, ContextFull),
        (400, error("At most 0 image(s) may be provided in one prompt."), RequestRefused),
        (400, error("No.", code="too_many_images"), TooManyImages),
        (400, error("No.", code="image_input_not_supported"), RequestRefused),
        (503, error("No.", code="image_service_unavailable"), Transient),
        (429, error("Slow down.", code="fair_use_policy"), Transient),
        (400, error("Content Exists Risk"), ContentRefused),
        (400, error("No.", code="image_parse_error"), UnreadableImage),
        (400, error("Could not process image"), UnreadableImage),
        (400, error("No.", code="content_filter"), ContentRefused),
        (403, error("Your input was flagged"), ContentRefused),
        (400, error("Adjust your prompt.", code="tool_use_failed"), MalformedCall),
        (500, error("Failed to parse input at pos 22: <tool_call>", type="server_error"), MalformedCall),
        (
            500,
            'litellm.InternalServerError: Ollama_chatException - {"error":"error parsing tool call: x"}',
            MalformedCall,
        ),
        (422, {"detail": [{"msg": "Extra inputs are not permitted", "loc": ["body", "x"]}]}, RequestRefused),
    ],
)
def test_status_type_and_code_decide_and_then_the_providers_words(status, body, kind):
    assert diagnose(ProviderError(status, body), with_images=True) is kind


def test_a_request_without_images_has_no_unreadable_one():
    assert diagnose(ProviderError(400, error("Could not process image")), with_images=False) is RequestRefused


@pytest.mark.parametrize(
    "words",
    ["the budget has been exceeded", "content policy", "prompt is too long", "an unknown model", "too many images"],
)
@pytest.mark.parametrize(
    ("status", "quoting", "kind"),
    [
        (400, lambda words: error("Bad call.", code="tool_use_failed", failed_generation=words), MalformedCall),
        (500, lambda words: {"error": f"error parsing tool call: raw='{words}'"}, MalformedCall),
        (500, lambda words: error(f"The worker crashed on 'echo {words}'"), Transient),
        (400, lambda words: error(f"1 validation error [input_value={words}]"), RequestRefused),
        (400, lambda words: error(f'Cannot read "{words}"'), RequestRefused),
        (
            400,
            lambda words: error(f"Cannot read {json.dumps(error(words, code='insufficient_quota'))}"),
            RequestRefused,
        ),
        (400, lambda words: error("Cannot read it.", output=words), RequestRefused),
        (400, lambda words: f"litellm.ContentPolicyViolationError: XException - Bad `{words}`", RequestRefused),
    ],
)
def test_words_that_the_model_wrote_decide_nothing(status, quoting, kind, words):
    assert diagnose(ProviderError(status, quoting(words)), with_images=True) is kind


def test_retry_after_may_be_a_date_or_nonsense():
    later = format_datetime(datetime.now(UTC) + timedelta(hours=1), usegmt=True)
    assert 3000 < retry_after({"retry-after": later}) <= 3600
    assert [retry_after({"retry-after": value}) for value in ("soon", "", "-5", "nan")] == [0, 0, 0, 0]


@pytest.mark.parametrize(
    ("text", "reasoning", "rest"),
    [
        ("<think>Hm.</think>\n\nYes", "Hm.", "Yes"),
        ("Hm.\n</think>\n\nYes", "Hm.", "Yes"),
        ("It ends with </think> here.</think>Yes", "It ends with </think> here.", "Yes"),
        ("[THINK]Hm.[/THINK]Yes", "Hm.", "Yes"),
        ("<thought>Hm.</thought>Yes", "Hm.", "Yes"),
        ("<reasoning>Hm.</reasoning>Yes", "Hm.", "Yes"),
        ("<|channel>thought\nHm.<channel|>Yes", "Hm.", "Yes"),
        ("<|channel|>analysis<|message|>Hm.<|end|><|start|>assistant<|channel|>final<|message|>Yes", "Hm.", "Yes"),
        ("<think>It was cut o", "It was cut o", ""),
        ("Write `</think>` to end it.", "", "Write `</think>` to end it."),
        ('{"reason": "It says </think>", "passed": false}', "", '{"reason": "It says </think>", "passed": false}'),
        ("Yes", "", "Yes"),
    ],
)
def test_reasoning_in_the_text_is_set_apart(text, reasoning, rest):
    assert split_reasoning(text) == (reasoning, rest)
