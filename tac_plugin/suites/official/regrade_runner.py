"""An official task that is graded again. It is staged, but no hook runs: what they did is part of what was saved."""

import json

from tac_plugin.errors import EvidenceLacking, InputsChanged
from tac_plugin.suites.official.errata.applying import apply_errata
from tac_plugin.suites.official.grading import VERDICT_FILE, Grader
from tac_plugin.suites.official.manifest import OfficialTask
from tac_plugin.suites.official.regrade_state import RegradeState
from tac_plugin.suites.official.task_runner import OfficialTaskRunner
from tac_plugin.trial.regrading import Regrading
from tac_plugin.trial.work import Work


class OfficialRegradeRunner(OfficialTaskRunner):
    _trial: Regrading

    def __init__(self, trial: Regrading, task: OfficialTask) -> None:
        trial.restores_itself = True
        self._remains = RegradeState.load(trial.evidence)
        super().__init__(trial, task)

    def grade(self, work: Work) -> None:
        self._grader.grade(self._hidden, self._remains.profile, self._unsaved)
        self._require_same_verdict()
        apply_errata(self._trial, work, self._hidden)

    def _arrange(self) -> str:
        trial, remains = self._trial, self._remains
        assert trial.submission
        if self._inputs != remains.inputs:
            raise InputsChanged("the task's brief, hooks or input files are no longer those that the agent was given")
        if remains.hooks_changed_grader:
            raise EvidenceLacking("its init hooks changed the grader's own files, and those were not saved")
        if lost := [name for name in ("brief.md", "transcript.txt") if not (trial.evidence / name).is_file()]:
            raise EvidenceLacking(f"its {lost[0]} is missing")
        for name in self._service_names:
            trial.world.start_as_left(name, remains.day)
        self._grader = Grader(trial)
        self._unsaved = remains.restore(trial.world.sandbox, trial.evidence / "workspace", trial.submission.files)
        return (trial.evidence / "brief.md").read_bytes().decode()

    def _require_same_verdict(self) -> None:
        """The same grader with no judge has no reason to differ, unless it sees something that the fence does not."""
        trial, earlier = self._trial, self._trial.earlier_result
        judge = trial.world.usage().get("judge")
        if not (earlier and earlier.status == "scored" and earlier.grading) or (judge and judge.turns):
            return
        first, second = trial.evidence / VERDICT_FILE, trial.folder / VERDICT_FILE
        is_comparable = earlier.grading.grader == trial.grader and first.exists()
        if is_comparable and json.loads(first.read_bytes()) != json.loads(second.read_bytes()):
            raise EvidenceLacking("the same grader gives the saved work other points, so the copy is not faithful")
