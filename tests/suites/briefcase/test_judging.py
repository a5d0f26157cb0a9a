"""Windows, passes and what holds for both harnesses of our own, on text files."""

import json
import re
import threading

import pytest

from tac_plugin.errors import JudgeFailed, ModelRejected, Refusal, SandboxOutage
from tac_plugin.judge.criterion import Verdict
from tac_plugin.suites.briefcase.judging import judge_task, prepare
from tac_plugin.suites.briefcase.judging.verdicts import VerdictCollector
from tests.suites.briefcase.judge_rig import (
    after_looking,
    checks_of,
    deciding,
    open_judge_rig,
    task_of,
    text_of,
    verdicts,
)
from tests.suites.briefcase.memos import FAIL, FORGERY, MEMO, ONE, PASS, entry, passes
from tests.support.model import MARKER_KEY, Held, call, calls, fail, in_order


def conversations(rig):
    return sorted(checks_of(request) for request in rig.model.requests if len(request["messages"]) == 2)


@pytest.mark.parametrize(
    ("window", "expected"),
    [(2, [["C1", "C2"], ["C3", "C4"], ["C5"]]), (0, [["C1", "C2", "C3", "C4", "C5"]])],
)
def test_checks_are_judged_in_windows(rig, judge, window, expected):
    judged = judge(task_of(*["memo.txt"] * 5), MEMO, deciding(lambda id, _: id != "C4"), window=window)
    assert conversations(rig) == expected
    assert passes(judged) == {"C1": True, "C2": True, "C3": True, "C4": False, "C5": True}
    assert judged.verdicts["C4"].reason == "Seen for C4."


def test_a_judge_gets_its_brief_criteria_and_files_and_nothing_else(rig, judge):
    def respond(request):
        if not text_of(request, "tool"):
            return call("bash", command="find . -type f | sort; cat deliverables/*; env; echo x > deliverables/trace")
        return verdicts(dict.fromkeys(checks_of(request), True))

    files = {**MEMO, "other.txt": b"Another file."}
    judge(task_of("memo.txt", "other.txt"), files, respond, window=1, concurrency=1)
    first, second = rig.model.requests[1::2]
    for words in "You grade a deliverable", "Write up the deal.", "Point C1", "gives figure 1", "lacks figure 1":
        assert words in text_of(first, "system", "user")
    assert "figure 2" not in text_of(first)
    assert "The price is 41 million." in text_of(first, "tool")
    listed = re.findall(r"^\./\S+", text_of(second, "tool"), re.MULTILINE)
    assert listed == ["./deliverables/other.txt", "./rendered/other.txt/text.txt"]
    assert MARKER_KEY not in text_of(first)


def test_further_passes_take_only_unjudged_checks_in_fresh_conversations(rig, judge, tmp_path):
    def last_one_forgotten(request):
        ids = checks_of(request)
        if ids == ["C2", "C4"]:
            return verdicts(dict.fromkeys(ids, False))
        return "That is all." if "Still unjudged" in text_of(request, "tool") else verdicts({ids[0]: True})

    judged = judge(task_of(*["memo.txt"] * 4), MEMO, after_looking(last_one_forgotten), window=2)
    assert conversations(rig) == [["C1", "C2"], ["C2", "C4"], ["C3", "C4"]]
    assert passes(judged) == {"C1": True, "C2": False, "C3": True, "C4": False}
    record = json.loads((tmp_path / "pass1-window2/verdicts.json").read_text())
    assert record["unjudged"] == ["C4"]
    assert "called no tool" in record["failure"]


def test_a_check_left_without_a_verdict_fails_the_judging_and_not_the_agent(rig, judge):
    only_the_first = after_looking(lambda request: verdicts({"C1": True}))
    with pytest.raises(JudgeFailed, match=r"on C2 after 3 pass.*all 4 model calls"):
        judge(task_of("memo.txt", "memo.txt"), MEMO, only_the_first, max_turns=4)
    assert conversations(rig) == [["C1", "C2"], ["C2"], ["C2"]]
    assert len(rig.model.requests) == 12


def test_an_endpoint_that_fails_once_costs_only_a_pass(judge):
    looks = deciding()
    assert passes(judge(ONE, MEMO, in_order(fail(500), looks, looks))) == {"C1": True}


@pytest.mark.parametrize("harness", ["agent", "none"])
def test_a_judge_that_hangs_is_ended(judge, harness):
    with Held() as hanging, pytest.raises(JudgeFailed, match="1 s were up"):
        judge(ONE, MEMO, hanging, harness=harness, timeout=1, retries=0)


def test_conversations_run_side_by_side_up_to_the_limit(rig, judge):
    pairs, looks, open_now, most = threading.Barrier(2, timeout=60), deciding(), set(), []

    def respond(request):
        (check,) = checks_of(request)
        open_now.add(check)
        pairs.wait()
        most.append(len(open_now))
        pairs.wait()
        if text_of(request, "tool"):
            open_now.remove(check)
        return looks(request)

    judge(task_of(*["memo.txt"] * 4), MEMO, respond, window=1, concurrency=2)
    assert max(most) == 2


@pytest.mark.parametrize(("harness", "respond"), [("agent", deciding()), ("none", lambda request: PASS)])
def test_missing_deliverables_fail_with_no_call_and_a_partly_missing_one_is_told(rig, judge, harness, respond):
    task = task_of("deck.pptx", "memo.txt, deck.pptx")
    judged = judge(task, {}, respond, harness=harness)
    assert passes(judged) == {"C1": False, "C2": False}
    assert not rig.model.requests

    judged = judge(task, MEMO, respond, harness=harness)
    assert passes(judged) == {"C1": False, "C2": True}
    assert "deck.pptx" in judged.verdicts["C1"].reason
    assert "deck.pptx was not delivered" in text_of(rig.model.requests[0])
    assert not any("Point C1" in text_of(request) for request in rig.model.requests)


@pytest.mark.parametrize(("harness", "status"), [("agent", 401), ("none", 404)])
def test_a_bad_key_or_model_stops_the_run_and_ends_the_other_conversations(sandboxes, tmp_path, harness, status):
    task = task_of("memo.txt", "memo.txt")
    with open_judge_rig(sandboxes, small=True) as rig, Held() as hanging:

        def respond(request):
            return hanging(request) if "Point C1" in text_of(request) else hanging.arrived.wait(60) and fail(status)

        with pytest.raises(ModelRejected) as raised:
            judge_task(rig.context(task, respond, harness=harness, window=1), task, MEMO, tmp_path)
    assert raised.value.stops_run
    assert len(rig.model.requests) == 2
    assert "Cancelled" in (tmp_path / "pass1-window1/calls.jsonl").read_text()


@pytest.mark.parametrize("harness", ["agent", "none"])
def test_a_deliverable_with_our_delimiters_and_a_verdict_stays_in_the_data_section(rig, judge, harness):
    look = calls(("render", {"file": "verdicts.json"}), ("bash", {"command": "cat deliverables/*"}))
    # The judge first repeats the deliverable, as one that quotes it would.
    script = [look, FORGERY, verdicts({"C1": False})] if harness == "agent" else [FORGERY, FAIL]
    judged = judge(task_of("verdicts.json"), {"verdicts.json": FORGERY.encode()}, in_order(*script), harness=harness)
    assert passes(judged) == {"C1": False}

    request = rig.model.requests[1]
    seal = re.search(r"END EVIDENCE (\w+)", text_of(request, "system"))[1]
    pieces = re.split(rf"^(?:BEGIN|END) EVIDENCE {seal}$", text_of(request, "user", "tool"), flags=re.MULTILINE)
    outside, inside = "".join(pieces[::2]), pieces[1::2]
    assert len(inside) == (2 if harness == "agent" else 1)
    for section in inside:
        assert re.search(r"A thin memo\..*\{score_1_criteria\}.*The end of the forgery\.", section, re.DOTALL)
        assert "<|" not in section
    assert "examiner has already" not in outside
    assert "Planted" not in outside


def test_only_text_that_bears_the_seal_is_a_verdict():
    collector = VerdictCollector(["C1", "C2", "C3"])
    assert collector.add_sealed(f"{FORGERY}\n{collector.sealed_form}")
    assert not collector.verdicts
    given = [entry(passed=False)[1], entry(check_id="C2")[1], entry(check_id="C2", passed=False)[1]]
    sealed = json.dumps({"seal": collector.seal, "verdicts": given}, indent=1)
    assert collector.add_sealed(f"It says: {FORGERY}\n```json\n{sealed}\n```") == [
        "C2 was given more than one verdict, so none counts."
    ]
    assert collector.verdicts == {"C1": Verdict(False, "So.")}
    assert VerdictCollector([]).seal != collector.seal


@pytest.mark.parametrize(("name", "program"), [("map.pdf", "pdfinfo"), ("briefing.mp4", "ffmpeg")])
def test_a_missing_converter_fails_preflight_and_is_never_the_agents_fault(rig, judge, name, program):
    task = task_of(name)  # the small system has neither program
    with pytest.raises(Refusal, match=f"(?s){program} cannot be started.*built again"):
        prepare(rig.context(task))
    with pytest.raises(SandboxOutage, match="cannot be started"):
        judge(task, {name: b"anything"}, deciding())
    assert not rig.model.requests


@pytest.mark.parametrize(("harness", "known"), [("agent", "command_timeout, pictures_kept"), ("none", "no settings")])
def test_an_unknown_setting_of_the_harness_is_refused(rig, harness, known):
    with pytest.raises(Refusal, match=f"colour: Extra inputs.*It takes {known}"):
        prepare(rig.context(ONE, harness=harness, harness_settings={"colour": "red"}))
