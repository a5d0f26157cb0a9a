"""Judging a task's deliverables against its binary checks."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path

from tac_plugin.errors import JudgeFailed, Refusal, SandboxOutage
from tac_plugin.judge.criterion import Verdict
from tac_plugin.suites.briefcase.dataset import Check, Task
from tac_plugin.suites.briefcase.judging.agent import AgentHarness
from tac_plugin.suites.briefcase.judging.context import JudgeContext, TaskVerdicts
from tac_plugin.suites.briefcase.judging.conversation import output_files, run_conversation
from tac_plugin.suites.briefcase.judging.harness import Harness
from tac_plugin.suites.briefcase.judging.single_call import SingleCall
from tac_plugin.suites.briefcase.judging.windows import CheckWindow, run_windows
from tac_plugin.suites.briefcase.rendering import RenderedFile, check_converters, render_file
from tac_plugin.util.cache import once
from tac_plugin.util.files import write_atomically

__all__ = ["judge_task", "prepare"]


def prepare(context: JudgeContext) -> None:
    """Before any token is spent, in each worker. Raises `Refusal` with the remedy."""
    if isinstance(harness := _harness(context), Harness):
        harness.prepare()
    names = sorted({name for task in context.dataset.tasks.values() for name in task.deliverables})
    pictures = _shows_pictures(context)
    key = hashlib.sha256(repr((context.spec, names, pictures)).encode()).hexdigest()[:16]

    def check_once() -> None:
        try:
            with context.sandboxes.start(context.spec) as sandbox:
                check_converters(sandbox, names, pictures=pictures)
        except SandboxOutage as outage:
            raise Refusal(
                f"The judge could not read deliverables, since {outage}\n"
                "Raise tac_memory_mb or tac_processes, or remove the built systems so that they are built again."
            ) from None

    once(context.private_folder / f"converters-{key}", check_once)


def judge_task(context: JudgeContext, task: Task, deliverables: Mapping[str, bytes], folder: Path) -> TaskVerdicts:
    """`deliverables` holds those that exist. Raises `JudgeFailed` if a check is left without a valid verdict."""
    harness, settings = _harness(context), context.settings
    verdicts = {
        check.id: Verdict(False, f"Not delivered: {', '.join(check.files)}.")
        for check in task.checks
        if not deliverables.keys() & check.files
    }
    graded = {name: deliverables[name] for check in task.checks for name in check.files if name in deliverables}
    rendered_files = _render_all(context, graded, folder / "exhibits")
    notes = [f"{name}: {note}" for name, rendered in rendered_files.items() for note in rendered.notes]
    if isinstance(harness, Harness):
        work, window_size = partial(run_conversation, harness, task, graded, rendered_files), settings.window
    else:
        work, window_size = partial(harness.ask, task, rendered_files), 1

    unjudged = [check for check in task.checks if check.id not in verdicts]
    for round_ in range(1, settings.retries + 2):
        windows = [
            CheckWindow(context, checks, folder / f"pass{round_}-window{number}", is_retry=round_ > 1)
            for number, checks in enumerate(_split(unjudged, window_size), 1)
        ]
        run_windows(windows, work, settings.concurrency)
        for window in windows:
            verdicts |= window.collector.verdicts
            notes += window.notes
        if not (unjudged := [check for check in unjudged if check.id not in verdicts]):
            return TaskVerdicts({check.id: verdicts[check.id] for check in task.checks}, list(dict.fromkeys(notes)))
    causes = dict.fromkeys(window.failure for window in windows if window.failure)
    raise JudgeFailed(
        f"no valid verdict on {', '.join(check.id for check in unjudged)} "
        f"after {settings.retries + 1} pass(es): {'; '.join(causes)}"
    )


def _harness(context: JudgeContext) -> Harness | SingleCall:
    if context.settings.harness == "openclaw":
        from tac_plugin.suites.briefcase.judging.openclaw import OpenClawHarness

        return OpenClawHarness(context)
    return AgentHarness(context) if context.settings.harness == "agent" else SingleCall(context)


def _shows_pictures(context: JudgeContext) -> bool:
    return context.settings.vision and context.settings.harness != "none"


def _render_all(context: JudgeContext, deliverables: Mapping[str, bytes], folder: Path) -> dict[str, RenderedFile]:
    """Renders once for the task, in a sandbox that no judge uses, so that every conversation sees the same."""
    if not deliverables:
        return {}
    with context.sandboxes.start(context.spec) as sandbox:
        rendered_files = {
            name: render_file(sandbox, name, file, pictures=_shows_pictures(context))
            for name, file in deliverables.items()
        }
    for rendered in rendered_files.values():
        for path, content in output_files(rendered).items():
            write_atomically(folder / path, content)
    return rendered_files


def _split(checks: Sequence[Check], size: int) -> list[Sequence[Check]]:
    size = size or max(len(checks), 1)
    return [checks[start : start + size] for start in range(0, len(checks), size)]
