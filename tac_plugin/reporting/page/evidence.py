"""All that a case's folder holds beside its verdict, in the sections that its page shows."""

import json
import re
from collections.abc import Iterator

from tac_plugin.reporting.page import conversations
from tac_plugin.reporting.page.blocks import Json, block, salvage, text
from tac_plugin.reporting.page.case_files import CaseFiles
from tac_plugin.reporting.page.deliverables import deliverables
from tac_plugin.reporting.page.rendering import count
from tac_plugin.schema.records import Earlier, Result


def sections(case_files: CaseFiles, result: Result | None) -> list[Json]:
    """What the agent must have left is reported as missing. The rest is shown if it is there."""
    expected = bool(result and result.attempts)
    found = []
    brief = _whole(case_files, "brief.md", "prose")
    if expected or "brief.md" in case_files.files:
        found.append(block("Brief", brief))
    if expected or "trajectory.json" in case_files.files:
        steps = conversations.steps(case_files, "Agent", brief[0]["text"])
        found.append(block("Trajectory", steps, aside=count(sum("parts" in step for step in steps), "step")))
    if "colleagues.jsonl" in case_files.files:
        found.append(block("Colleagues", conversations.talk(case_files)))
    if judged := list(_judge(case_files)):
        found.append(block("Judge", judged))
    if logs := [name for name in ("grader-result.json", "grader.log") if name in case_files.files]:
        found.append(block("Grader", [block(name, _whole(case_files, name, "output"), kind="file") for name in logs]))
    if (workspace := case_files.under("workspace")).files:
        found.append(block("Deliverables", deliverables(workspace), aside=count(len(workspace.files), "file")))
    elif expected:
        found.append(block("Deliverables", [text("No file was kept from the agent's workspace.", "note")]))
    if result and result.earlier:
        found.append(
            block("Earlier evidence", [_earlier(case_files.under(each.folder), each) for each in result.earlier])
        )
    return found


def _earlier(case_files: CaseFiles, earlier: Earlier) -> Json:
    def checkpoints() -> Iterator[Json]:
        for check in Result.model_validate_json(case_files.read("result.json")).checkpoints:
            points = f"{check.earned:g}/{check.points}"
            yield block(check.name, [text(check.reason, "prose")], kind="full" if check.full else "short", aside=points)

    parts = [*salvage("result.json", checkpoints()), *(part | {"kind": "group"} for part in sections(case_files, None))]
    return block(earlier.folder, parts, kind="group", aside=earlier.status, folded=True)


def _judge(case_files: CaseFiles) -> Iterator[Json]:
    if (log := "calls/judge.jsonl") in case_files.files:
        yield from salvage(log, conversations.calls(case_files, log, case_files.under("judge")))
    for submission in filter(re.compile(r"judge(-\d+)?").fullmatch, case_files.folders()):
        court = case_files.under(submission)
        for name in court.folders():
            if name.startswith("pass"):
                yield _sitting(court.under(name), f"{submission}/{name}")
        for name in court.under("exhibits").files:
            if name.endswith("/text.txt"):
                exhibit = court.under(f"exhibits/{(deliverable := name.removesuffix('/text.txt'))}")
                pictures = [exhibit.picture(each, each) for each in exhibit.files if each.endswith(".jpg")]
                parts = [*_whole(exhibit, "text.txt", "output"), *pictures]
                yield block(
                    f"{deliverable}, as converted for the judge", parts, kind="group", aside=submission, folded=True
                )


def _sitting(case_files: CaseFiles, title: str) -> Json:
    """One of a briefcase judge's conversations."""

    def verdicts() -> Iterator[Json | None]:
        record = json.loads(case_files.read("verdicts.json"))
        for check, verdict in record["verdicts"].items():
            kind, word = ("full", "passed") if verdict["passed"] else ("short", "failed")
            yield block(check, [text(verdict["reason"], "prose")], kind=kind, aside=word)
        if record["unjudged"]:
            yield text(f"No verdict on {', '.join(record['unjudged'])}: {record['failure']}", "fault")

    if "trajectory.json" in case_files.files:
        said = conversations.steps(case_files, "Judge")
    else:
        said = salvage("calls.jsonl", conversations.calls(case_files, "calls.jsonl", case_files))
    conversation = block("What it was shown, and what it said", said, kind="system", folded=True)
    return block(title, [*salvage("verdicts.json", verdicts()), conversation], kind="group")


def _whole(case_files: CaseFiles, name: str, kind: str) -> list[Json]:
    def read() -> Iterator[Json | None]:
        yield text(case_files.read(name).decode(errors="replace") or "(empty)", kind)

    return salvage(name, read())
