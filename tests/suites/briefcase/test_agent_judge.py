"""The harness `agent`: its tools, its verdicts and its context."""

import io
import json
import re

import pytest
from PIL import Image

from tac_plugin.errors import JudgeFailed
from tac_plugin.judge.criterion import Verdict
from tests.suites.briefcase.judge_rig import after_looking, deciding, pictures_of, task_of, text_of, verdicts
from tests.suites.briefcase.memos import MEMO, ONE, TOO_LONG, entry, passes
from tests.support.model import call, calls, fail, in_order, say


def png(colour="red"):
    Image.new("RGB", (40, 40), colour).save(content := io.BytesIO(), "PNG")
    return content.getvalue()


def cut_off(answer):
    answer.body["choices"][0]["finish_reason"] = "length"
    return answer


INVALID_CALLS = {
    "a string for a boolean": calls(entry(passed="true")),
    "a number for a boolean": calls(entry(passed=1)),
    "no reasoning": calls(entry(reasoning=" ")),
    "another check": calls(entry(check_id="C9")),
    "two minds": calls(entry(), entry(passed=False)),
    "a key twice": calls(("verdict", '{"check_id": "C1", "reasoning": "Hm.", "passed": false, "passed": true}')),
    "cut off": cut_off(calls(entry())),
    "words": say(json.dumps(entry()[1])),
    "an unknown tool": calls(("submit", entry()[1])),
}


@pytest.mark.parametrize("reply", INVALID_CALLS.values(), ids=INVALID_CALLS)
def test_an_invalid_verdict_does_not_count_and_can_be_given_again(judge, reply):
    judged = judge(ONE, MEMO, after_looking(in_order(reply, verdicts({"C1": False}))), retries=0)
    assert judged.verdicts == {"C1": Verdict(False, "Seen for C1.")}


def test_a_verdict_before_the_judge_has_seen_anything_does_not_count(rig, judge):
    hasty = calls(("render", {"file": "memo.txt"}), entry())
    assert passes(judge(ONE, MEMO, in_order(hasty, verdicts({"C1": False})))) == {"C1": False}
    assert "Not recorded" in text_of(rig.model.requests[-1], "tool")


def test_a_long_file_comes_whole_in_parts(rig, judge):
    lines = [f"line {number:06}" for number in range(8000)]
    parts = calls(*(("render", {"file": "memo.txt", "part": part}) for part in (1, 2, 3, 4)))
    judge(ONE, {"memo.txt": "\n".join(lines).encode()}, in_order(parts, verdicts({"C1": True})))
    results = text_of(rig.model.requests[-1], "tool")
    assert "\n".join(lines) in "".join(re.findall(r"BEGIN EVIDENCE \w+\n(.*?)\nEND EVIDENCE", results, re.DOTALL))
    assert "has only 3 part(s)" in results


def test_the_transcript_and_the_pictures_seen_are_kept(rig, judge, tmp_path):
    crop = "python3 -c \"from PIL import Image; Image.new('RGB', (9, 9), 'blue').save('crop.png')\""
    look = calls(("render", {"file": "map.png"}), ("bash", {"command": crop}), ("view_image", {"path": "crop.png"}))
    judge(task_of("map.png"), {"map.png": png()}, in_order(look, verdicts({"C1": True})))
    seen, folder = pictures_of(rig.model.requests[-1]), tmp_path / "pass1-window1"
    assert [Image.open(io.BytesIO(picture)).size for picture in seen] == [(100, 100), (9, 9)]
    assert {path.read_bytes() for path in folder.glob("images/*")} == set(seen)
    steps = json.loads((folder / "trajectory.json").read_text())["steps"]
    assert steps[-1]["tool_calls"][0]["arguments"]["reasoning"] == "Seen for C1."
    assert len((folder / "calls.jsonl").read_text().splitlines()) == 2


def test_no_picture_is_dropped_before_the_judge_has_seen_it(rig, judge):
    def many(count):
        return calls(*[("render", {"file": "map.png"})] * count)

    script = in_order(many(11), many(3), verdicts({"C1": True}))
    judge(task_of("map.png"), {"map.png": png()}, script, harness_settings={"pictures_kept": 10})
    assert [len(pictures_of(request)) for request in rig.model.requests] == [0, 10, 3]
    assert text_of(rig.model.requests[1], "tool").count("too many pictures") == 1


def test_without_vision_there_is_no_tool_for_pictures(rig, judge):
    judge(ONE, MEMO, deciding(), vision=False)
    request = rig.model.requests[0]
    assert [tool["function"]["name"] for tool in request["tools"]] == ["render", "bash", "verdict"]
    assert "cannot see pictures" in text_of(request, "system")


def test_a_model_that_refuses_pictures_does_not_go_on_blind(judge):
    text_only = after_looking(lambda request: fail(400, "this model takes text only"))
    with pytest.raises(JudgeFailed, match="vision off"):
        judge(task_of("map.png"), {"map.png": png()}, text_only, retries=0)


def test_a_full_context_loses_its_oldest_turns_and_is_reported(rig, judge):
    second_part = calls(("render", {"file": "memo.txt", "part": 2}))
    script = after_looking(in_order(second_part, TOO_LONG, verdicts({"C1": True})))
    judged = judge(ONE, {"memo.txt": b"early " * 6000 + b"late " * 6000}, script)
    assert passes(judged) == {"C1": True}
    assert ["context was full" in note for note in judged.notes] == [True]
    before, after = (text_of(request, "tool") for request in rig.model.requests[-2:])
    assert "early" in before and "early" not in after and before.endswith(after)


def test_a_judge_that_cannot_hold_what_it_opened_gives_no_verdict(judge):
    small = after_looking(lambda request: TOO_LONG if len(text_of(request)) > 20_000 else verdicts({"C1": True}))
    with pytest.raises(JudgeFailed, match="does not fit its context"):
        judge(ONE, {"memo.txt": b"word " * 6000}, small, retries=0)


def test_a_judge_that_has_lost_all_its_evidence_must_look_again(rig, judge):
    verdict, look = verdicts({"C1": True}), calls(("render", {"file": "memo.txt"}))
    script = in_order(look, calls(("ponder", {})), TOO_LONG, verdict, look, verdicts({"C1": False}))
    assert passes(judge(ONE, MEMO, script)) == {"C1": False}
    assert "Not recorded" in text_of(rig.model.requests[-1], "tool")


def test_a_command_that_hangs_is_ended(rig, judge):
    script = in_order(call("bash", command="sleep 1000"), verdicts({"C1": False}))
    judge(ONE, MEMO, script, harness_settings={"command_timeout": 0.2})
    assert "ran out of time" in text_of(rig.model.requests[-1], "tool")
