"""What the gateway adds to a request, it stops adding for a server that refuses it."""

from tests.gateway.rig import HELLO, running_gateway
from tests.support.model import fail


def picky(request):
    if "stream_options" in request:
        return fail(422, "Extra inputs are not permitted", param="stream_options")
    if "stream" in request:
        return fail(400, "Your organization must be verified to stream this model.", param="stream")
    if "temperature" in request:
        return fail(400, "Unsupported parameter: 'temperature' is not supported with this model.")
    return "ok"


def test_streaming_and_a_setting_are_left_out_after_one_refusal_each():
    with running_gateway({"agent": {"name": "openai/own", "settings": {"temperature": 0.5, "seed": 7}}}) as rig:
        (model := rig.endpoints["agent"]).respond = picky
        session = rig.open()
        assert [session.complete(HELLO).text for _ in range(2)] == ["ok", "ok"]
        session.check()
        assert session.status().settings == {"applied": {"seed": 7}, "dropped": ["temperature"]}
    assert len(model.requests) == 5
