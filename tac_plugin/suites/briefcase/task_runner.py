"""One briefcase task in one case: its sources and prompt go in, and its deliverables go to the judge."""

import hashlib
import shutil
import tempfile
import textwrap
from dataclasses import replace
from functools import partial
from pathlib import Path

from tac_plugin.judge.criterion import Verdict
from tac_plugin.schema.scoring import CheckpointResult
from tac_plugin.suites.briefcase import judging
from tac_plugin.suites.briefcase.dataset import CHECK_TYPES, Check
from tac_plugin.suites.briefcase.hub import obtain
from tac_plugin.suites.briefcase.preparation import agents_spec, judge_context
from tac_plugin.suites.briefcase.prompt import build_prompt
from tac_plugin.suites.briefcase.system import HOME
from tac_plugin.trial.scorecard import readable
from tac_plugin.trial.trial import Trial
from tac_plugin.trial.work import Work, save_workspace

DELIVERABLE_LIMIT = 200 << 20


class BriefcaseTaskRunner:
    def __init__(self, trial: Trial, task_id: str) -> None:
        self._trial = trial
        runtime = trial.runtime
        dataset = obtain(runtime.settings.briefcase, runtime.progress)
        self._task = task = dataset.tasks[task_id]
        self._context = judge_context(runtime, dataset, partial(trial.sessions.open_extra, "judge"))
        self._submissions = 0

        prompt = build_prompt(dataset, task, runtime.agent.interface, runtime.settings)
        self.brief = prompt.brief
        if prompt.corrections:
            trial.notes.append(f"The dataset's prompt was corrected: {'; '.join(prompt.corrections)}.")
        checks = "".join(check.model_dump_json() for check in task.checks)
        sandbox = replace(agents_spec(runtime), network=trial.setup.sandbox.network, read_only=self._lay_out_sources())
        setup = replace(
            trial.setup,
            sandbox=sandbox,
            system_prompt=prompt.system,
            collect=partial(save_workspace, root=HOME, only=task.deliverables, file_limit=DELIVERABLE_LIMIT),
            grader_digest=hashlib.sha256(checks.encode()).hexdigest()[:16],
            task_hash=task.digest,
        )
        trial.set_up(setup)

    def grade(self, work: Work) -> None:
        trial, task = self._trial, self._task
        self._submissions += 1
        deliverables = {name: (work.folder / name).read_bytes() for name in task.deliverables if work.exists(name)}
        judge_dir = trial.output_dir / ("judge" if self._submissions == 1 else f"judge-{self._submissions}")
        with trial.timer.alarm.paused():  # each of the judge's conversations has a deadline of its own
            judged = judging.judge_task(self._context, task, deliverables, judge_dir)
        trial.grading_notes = [
            *(f"{HOME}/{name} was not collected: {reason}." for name, reason in work.left_out.items()),
            *judged.notes,
        ]
        checkpoints = [_checkpoint(check, judged.verdicts[check.id]) for check in task.checks]
        trial.scorecard.adopt(checkpoints, sum(checkpoint.earned for checkpoint in checkpoints))

    def _lay_out_sources(self) -> dict[str, Path]:
        """Only the files that the task lists, whatever else lies beside them."""
        folder = Path(tempfile.mkdtemp(dir=self._trial.runtime.private_folder))
        self._trial.world.on_close(partial(shutil.rmtree, folder))
        parts = {f"{HOME}/{part}": folder / part for part in ("shared", "week")}
        for part in parts.values():
            part.mkdir()
        for place, source in self._task.sources.items():
            (folder / place).parent.mkdir(parents=True, exist_ok=True)
            (folder / place).symlink_to(source)
        return parts


def _checkpoint(check: Check, verdict: Verdict) -> CheckpointResult:
    return CheckpointResult(
        name=readable(f"{check.id}: {textwrap.shorten(check.description, 120, placeholder='...')}"),
        points=1,
        earned=int(verdict.passed),
        reason=readable(verdict.reason),
        judged=True,
        kind=CHECK_TYPES.get(check.type, check.type),
    )
