"""Asking a judge from inside a checkpoint."""

import json
from collections.abc import Sequence

from tac_plugin.errors import BadDeliverable, MalformedCase
from tac_plugin.judge.criterion import Judge, Verdict, build_request
from tac_plugin.trial.scorecard import NotJudged
from tac_plugin.trial.trial import Trial
from tac_plugin.util.files import write_atomically

UNSENT_REQUESTS = "unsent-judge-requests"


class CaseJudge:
    """`text` and `images` are the agent's work. `criterion` and `reference` must hold nothing that it wrote."""

    def __init__(self, trial: Trial) -> None:
        self._trial = trial
        self._unsent = 0

    def expect(self, criterion: str, *, text: str = "", images: Sequence[bytes] = (), reference: str = "") -> None:
        """Fail the checkpoint, with the judge's reason, unless the work meets `criterion`."""
        verdict = self.assess(criterion, text=text, images=images, reference=reference)
        if not verdict.passed:
            raise AssertionError(f"the judge says no: {verdict.reason}")

    def assess(self, criterion: str, *, text: str = "", images: Sequence[bytes] = (), reference: str = "") -> Verdict:
        if not (checkpoint := self._trial.scorecard.current):
            raise MalformedCase("the judge is asked outside a checkpoint")
        if not text.strip() and not images:
            raise BadDeliverable("there is nothing for the judge to look at")
        if not self._trial.sessions.get("judge"):
            request = build_request(criterion, text=text, images=images, reference=reference)
            self._unsent += 1
            path = self._trial.output_dir / UNSENT_REQUESTS / f"{self._unsent}.json"
            write_atomically(path, json.dumps(request, ensure_ascii=False, indent=2))
            raise NotJudged("not judged, since the run has no judge model")
        verdict = self._trial.with_judge(
            lambda session: Judge(session).assess(criterion, text=text, images=images, reference=reference)
        )
        checkpoint.judged, checkpoint.reason = True, verdict.reason
        return verdict


class LenientJudge:
    def __init__(self, judge: CaseJudge | None) -> None:
        self._judge = judge

    def accepts(self, criterion: str, *, text: str = "", images: Sequence[bytes] = (), reference: str = "") -> bool:
        """Always False under `original` scoring. Write `assert in_the_asked_form or lenient_judge.accepts(...)`."""
        if not self._judge:
            return False
        return self._judge.assess(criterion, text=text, images=images, reference=reference).passed
