"""Judging a task's deliverables against its binary checks."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from tac_plugin.errors import JudgeFailed, Refusal, SandboxOutage
from tac_plugin.judge.criterion import Verdict
from tac_plugin.suites.briefcase.court import Court, Findings
from tac_plugin.suites.briefcase.dataset import Check, Task
from tac_plugin.suites.briefcase.exhibits import Exhibit, examine, prove_converters
from tac_plugin.suites.briefcase.judging.agent import AgentHarness
from tac_plugin.suites.briefcase.judging.harness import Harness
from tac_plugin.suites.briefcase.judging.hearings import exhibit_files, hold_hearing
from tac_plugin.suites.briefcase.judging.single_call import SingleCall
from tac_plugin.suites.briefcase.judging.sittings import Sitting, sit_together
from tac_plugin.util.cache import once
from tac_plugin.util.files import write_atomically

__all__ = ["judge_task", "prepare"]


def prepare(court: Court) -> None:
    """Before any token is spent, in each worker. Raises `Refusal` with the remedy."""
    if isinstance(harness := _harness(court), Harness):
        harness.prepare()
    names = sorted({name for task in court.dataset.tasks.values() for name in task.deliverables})
    pictures = _sees(court)
    key = hashlib.sha256(repr((court.spec, names, pictures)).encode()).hexdigest()[:16]

    def prove() -> None:
        try:
            with court.sandboxes.start(court.spec) as sandbox:
                prove_converters(sandbox, names, pictures=pictures)
        except SandboxOutage as outage:
            raise Refusal(
                f"The judge could not read deliverables, since {outage}\n"
                "Raise tac_memory_mb or tac_processes, or remove the built systems so that they are built again."
            ) from None

    once(court.private_folder / f"converters-{key}", prove)


def judge_task(court: Court, task: Task, deliverables: Mapping[str, bytes], folder: Path) -> Findings:
    """`deliverables` holds those that exist. Raises `JudgeFailed` if a check is left without a valid verdict."""
    harness, settings = _harness(court), court.settings
    verdicts = {
        check.id: Verdict(False, f"Not delivered: {', '.join(check.files)}.")
        for check in task.checks
        if not deliverables.keys() & check.files
    }
    graded = {name: deliverables[name] for check in task.checks for name in check.files if name in deliverables}
    exhibits = _examine_all(court, graded, folder / "exhibits")
    notes = [f"{name}: {note}" for name, exhibit in exhibits.items() for note in exhibit.notes]
    if isinstance(harness, Harness):
        work, window = partial(hold_hearing, harness, task, graded, exhibits), settings.window
    else:
        work, window = partial(harness.ask, task, exhibits), 1

    unjudged = [check for check in task.checks if check.id not in verdicts]
    for round_ in range(1, settings.retries + 2):
        sittings = [
            Sitting(court, checks, folder / f"pass{round_}-window{number}", again=round_ > 1)
            for number, checks in enumerate(_windows(unjudged, window), 1)
        ]
        sit_together(sittings, work, settings.concurrency)
        for sitting in sittings:
            verdicts |= sitting.docket.verdicts
            notes += sitting.notes
        if not (unjudged := [check for check in unjudged if check.id not in verdicts]):
            return Findings({check.id: verdicts[check.id] for check in task.checks}, list(dict.fromkeys(notes)))
    causes = dict.fromkeys(sitting.failure for sitting in sittings if sitting.failure)
    raise JudgeFailed(
        f"no valid verdict on {', '.join(check.id for check in unjudged)} "
        f"after {settings.retries + 1} pass(es): {'; '.join(causes)}"
    )


def _harness(court: Court) -> Harness | SingleCall:
    if court.settings.harness == "openclaw":
        from tac_plugin.suites.briefcase.judging.openclaw import OpenClawHarness

        return OpenClawHarness(court)
    return AgentHarness(court) if court.settings.harness == "agent" else SingleCall(court)


def _sees(court: Court) -> bool:
    return court.settings.vision and court.settings.harness != "none"


def _examine_all(court: Court, deliverables: Mapping[str, bytes], folder: Path) -> dict[str, Exhibit]:
    """Once a task, where no judge's commands run, so that every conversation gets the same evidence."""
    if not deliverables:
        return {}
    with court.sandboxes.start(court.spec) as sandbox:
        exhibits = {name: examine(sandbox, name, file, pictures=_sees(court)) for name, file in deliverables.items()}
    for exhibit in exhibits.values():
        for path, content in exhibit_files(exhibit).items():
            write_atomically(folder / path, content)
    return exhibits


def _windows(checks: Sequence[Check], size: int) -> list[Sequence[Check]]:
    size = size or max(len(checks), 1)
    return [checks[start : start + size] for start in range(0, len(checks), size)]
