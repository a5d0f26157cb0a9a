"""What a correction works from, and what it hands back."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from tac_plugin.documents.document import Document
from tac_plugin.errors import BadDeliverable
from tac_plugin.judge.criterion import Judge
from tac_plugin.sandbox.handle import PrivateFolders
from tac_plugin.services.owncloud.client import OwnCloud
from tac_plugin.suites.official import archives
from tac_plugin.suites.official.evaluator import evaluator_source
from tac_plugin.trial.scorecard import NotJudged
from tac_plugin.trial.trial import Trial
from tac_plugin.trial.work import Work


class TaskChanged(Exception):
    """The task does not hold its reference answers where the correction looks for them."""


@dataclass(frozen=True)
class Recheck:
    """One checkpoint, graded again."""

    number: int
    points: int
    mark: Callable[[], int | None]
    """Returns the points earned, or None for all of them. Raises `BadDeliverable` for none."""
    overrules: bool = False
    """The grader also accepts wrong work here, so this mark stands even when it is the lower."""


def require(condition: object, fault: str) -> None:
    if not condition:
        raise BadDeliverable(fault)


class Materials:
    def __init__(self, trial: Trial, work: Work, hidden: PrivateFolders) -> None:
        self.work = work
        self._trial = trial
        self._hidden = hidden

    @property
    def brief(self) -> str:
        return (self._trial.output_dir / "brief.md").read_bytes().decode()

    def on_drive(self, path: str) -> Document:
        drive = self._trial.world.services["owncloud"].client
        assert isinstance(drive, OwnCloud)
        return self.work.on_drive(drive, path)

    def reference(self, name: str) -> Document:
        if (content := archives.read(self._hidden, f"/utils/{name}")) is None:
            raise TaskChanged(f"/utils/{name} is missing")
        return self.work.document(f"/utils/{name}", content)

    @cached_property
    def grader(self) -> ast.Module:
        """Parsed, and never run."""
        if not (source := evaluator_source(self._trial.runtime, self._hidden)):
            raise TaskChanged("its grader is missing, or is not encrypted with the published key")
        try:
            return ast.parse(source)
        except SyntaxError as error:
            raise TaskChanged(f"its grader cannot be parsed: {error}") from None

    def constant(self, name: str) -> object:
        """The literal that the grader assigns to `name`, at any depth."""
        values = [
            node.value
            for node in ast.walk(self.grader)
            if isinstance(node, ast.Assign) and name in map(ast.unparse, node.targets)
        ]
        if len(values) != 1:
            raise TaskChanged(f"its grader sets `{name}` {len(values)} times")
        return ast.literal_eval(values[0])

    def judge_accepts(self, criterion: str, text: str, reference: str) -> bool:
        if not self._trial.sessions.get("judge"):
            raise NotJudged("not judged, since the run has no judge model")
        return self._trial.with_judge(
            lambda judge: Judge(judge).assess(criterion, text=text, reference=reference)
        ).passed
