"""The judge `none`: one text-only call a check, from the dataset's templates."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager

from filelock import FileLock, Timeout
from pydantic import BaseModel

from tac_plugin.errors import JudgeOutage
from tac_plugin.gateway.client import ContextFull
from tac_plugin.suites.briefcase.court import Court
from tac_plugin.suites.briefcase.dataset import SUBMISSION_MARKER, Task, fill
from tac_plugin.suites.briefcase.exhibits import Exhibit
from tac_plugin.suites.briefcase.judging.docket import read_verdict
from tac_plugin.suites.briefcase.judging.evidence import NO_SOUND, WARNING, enclose, spell_out
from tac_plugin.suites.briefcase.judging.harness import read_settings
from tac_plugin.suites.briefcase.judging.sittings import Sitting
from tac_plugin.util.files import write_atomically
from tac_plugin.util.model_text import read_json

FORMAT = 'Reply with one JSON object and nothing else: {"passed": true or false, "reasoning": "a few sentences"}'
REMINDER = "An earlier reply could not be used. Write nothing before or after the object, and give it no other keys."
# A judge that cannot hold this many characters of a file is too small to give a verdict worth having.
LEAST_CHARACTERS = 20_000
SLOT_POLL_SECONDS = 0.05


class NoSettings(BaseModel, extra="forbid"):
    pass


class SingleCall:
    def __init__(self, court: Court) -> None:
        read_settings(NoSettings, court)
        self._court = court

    def ask(self, task: Task, exhibits: Mapping[str, Exhibit], sitting: Sitting) -> None:
        (check,) = sitting.checks
        shown = whole = [exhibits[name] for name in check.files if name in exhibits]
        room = max(len(exhibit.text) for exhibit in whole)
        with self._slot(sitting), sitting.in_session() as (session, _):
            while True:
                messages = self._messages(task, shown, sitting)
                try:
                    reply = session.complete(messages)
                    break
                except ContextFull:
                    if room <= LEAST_CHARACTERS:
                        raise
                    room = max(room // 2, LEAST_CHARACTERS)
                    shown = [exhibit.shortened(room) for exhibit in whole]
        said = [*messages, {"role": "assistant", "content": reply.text}]
        write_atomically(sitting.folder / "transcript.txt", "".join(f"[{m['role']}]\n{m['content']}\n\n" for m in said))
        # The whole reply must be the verdict: one found among other words may be a quotation from the deliverable.
        if reply.finish_reason != "stop" or not (verdict := read_verdict(read_json(reply.text))):
            raise JudgeOutage(f"the reply ended with {reply.finish_reason!r} and began {reply.text[:200]!r}")
        sitting.docket.verdicts[check.id] = verdict
        for before, after in zip(whole, shown, strict=True):
            cuts = after.notes[len(before.notes) :]
            sitting.notes += [f"{after.name}, to fit the judge's context: {cut}" for cut in cuts]

    def _messages(self, task: Task, exhibits: Sequence[Exhibit], sitting: Sitting) -> list[dict[str, str]]:
        (check,), seal, templates = sitting.checks, sitting.docket.seal, self._court.dataset.templates
        # Split first: a brief or a criterion may hold the marker too.
        before, after = (
            fill(
                part,
                task_markdown=task.brief,
                check_description=check.description,
                score_1_criteria=check.passes,
                score_0_criteria=check.fails,
            )
            for part in templates["judge_user"].split(SUBMISSION_MARKER, 1)
        )
        delivered = {exhibit.name for exhibit in exhibits}
        missing = "".join(f"{name} was not delivered.\n" for name in check.files if name not in delivered)
        evidence = enclose("\n\n".join(map(spell_out, exhibits)), seal)
        system = [templates["judge_system"].strip(), WARNING.format(seal=seal), NO_SOUND, FORMAT]
        user = [f"{before}\n{missing}{evidence}\n{after}".strip(), FORMAT, *[REMINDER] * sitting.again]
        return [{"role": "system", "content": "\n\n".join(system)}, {"role": "user", "content": "\n\n".join(user)}]

    @contextmanager
    def _slot(self, sitting: Sitting) -> Iterator[None]:
        """One of the run's places for a call. A worker that dies gives its own back."""
        folder, count = self._court.private_folder, self._court.settings.concurrency
        slots = [FileLock(folder / f"judge-call-{number}.lock") for number in range(count)]
        while not sitting.called_off.is_set():
            for slot in slots:
                try:
                    held = slot.acquire(blocking=False)
                except Timeout:
                    continue
                with held:
                    yield
                return
            sitting.called_off.wait(SLOT_POLL_SECONDS)
        raise CancelledError
