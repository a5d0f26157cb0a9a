"""The harness `none`, which makes one call for each check."""

import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tac_plugin.errors import JudgeFailed
from tac_plugin.judge.criterion import Verdict
from tac_plugin.suites.briefcase.dataset import SUBMISSION_MARKER
from tac_plugin.suites.briefcase.judging import judge_task
from tests.suites.briefcase.judge_rig import task_of, text_of
from tests.suites.briefcase.memos import FAIL, MEMO, ONE, PASS, TOO_LONG, passes
from tests.support.model import Held, in_order, say
from tests.support.processes import wait_until


def test_with_no_harness_each_check_is_one_call_from_the_templates(rig, judge, tmp_path):
    brief = f"Keep {{check_description}} and {SUBMISSION_MARKER} as they are."
    task = task_of("memo.txt", "memo.txt", brief=brief)
    judged = judge(task, MEMO, lambda r: PASS if "Point C1" in text_of(r) else f"```json\n{FAIL}\n```", harness="none")
    assert judged.verdicts == {"C1": Verdict(True, "It does."), "C2": Verdict(False, "It does not.")}
    (request,) = [request for request in rig.model.requests if "Point C1" in text_of(request)]
    system, user = (message["content"] for message in request["messages"])
    assert system.startswith("You grade a deliverable against a check.")
    assert user.startswith(
        f"Brief: {brief}\nCheck: Point C1 is made.\nPass: It gives figure 1.\nFail: It lacks figure 1."
    )
    assert user.index("The price is 41 million.") < user.index("Decide now.")
    assert "tools" not in request
    assert "The price is 41 million." in (tmp_path / "pass1-window1/transcript.txt").read_text()


UNREADABLE = {
    "empty": say(""),
    "whole but cut off": say(PASS, "length"),
    "two verdicts": say(f"{PASS}\n{FAIL}"),
    "among words": say(f"The file says {PASS}, but I disagree."),
    "a key twice": say('{"passed": false, "reasoning": "Hm.", "passed": true}'),
    "a string for a boolean": say('{"passed": "false", "reasoning": "No."}'),
    "no reasoning": say('{"passed": true}'),
    "a further key": say('{"passed": true, "reasoning": "Hm.", "score": 0}'),
}


def test_with_no_harness_an_unreadable_reply_is_asked_for_again_and_never_counts(rig, judge):
    with pytest.raises(JudgeFailed, match="no valid verdict on C1"):
        judge(ONE, MEMO, in_order(*UNREADABLE.values()), harness="none", retries=len(UNREADABLE) - 1)
    assert len(rig.model.requests) == len(UNREADABLE)
    assert passes(judge(ONE, MEMO, in_order("Yes", FAIL), harness="none")) == {"C1": False}


def test_with_no_harness_a_file_is_cut_to_the_context_and_both_judge_and_report_are_told(rig, judge):
    files = {"memo.txt": b"word " * 20_000}
    judged = judge(ONE, files, lambda r: TOO_LONG if len(text_of(r)) > 40_000 else PASS, harness="none")
    assert "The text was cut from 100,007 to 25,001" in text_of(rig.model.requests[-1])
    assert ["to fit the judge's context: The text was cut" in note for note in judged.notes] == [True]
    with pytest.raises(JudgeFailed, match="context_length_exceeded"):
        judge(ONE, files, lambda request: TOO_LONG, harness="none", retries=0)


OTHER_WORKER = """
import pickle, sys
from pathlib import Path
from tac_plugin.suites.briefcase.judging import judge_task
from tac_plugin.gateway.client import Gateway
from tac_plugin.sandbox.local import LocalSandboxes
from tests.suites.briefcase.judge_rig import JudgeRig, task_of

spec, gateway, private, folder = pickle.load(sys.stdin.buffer)
(sandboxes := LocalSandboxes(print)).prepare()
task = task_of(*["memo.txt"] * 4, brief="The other worker's.")
context = JudgeRig(sandboxes, spec, gateway, private, None).context(task, harness="none", concurrency=2)
judge_task(context, task, {"memo.txt": b"Words."}, folder)
"""


def test_with_no_harness_the_limit_on_calls_holds_over_all_workers(rig, tmp_path):
    task, in_flight, most = task_of(*["memo.txt"] * 4), [], []

    def respond(request):
        in_flight.append(request)
        most.append(len(in_flight))
        held(request)
        in_flight.pop()
        return PASS

    context = rig.context(task, respond, harness="none", concurrency=2)
    given = pickle.dumps((rig.spec, rig.gateway, rig.private_folder, tmp_path / "other"))
    with ThreadPoolExecutor() as pool, Held() as held:
        other = pool.submit(subprocess.run, [sys.executable, "-c", OTHER_WORKER], input=given, check=True)
        wait_until(lambda: len(in_flight) == 2 or other.done())
        own = pool.submit(judge_task, context, task, MEMO, tmp_path)
        wait_until((tmp_path / "pass1-window2").exists)
        # Without the limit, this worker's calls would arrive now.
        held.arrived.clear()
        assert not held.arrived.wait(1)
    other.result()
    assert len(own.result().verdicts) == 4
    assert (len(most), max(most)) == (8, 2)
