"""The judge `none`: one text-only call for each check, from the dataset's templates."""

from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager

from filelock import FileLock, Timeout
from pydantic import BaseModel

from tac_plugin.errors import JudgeOutage
from tac_plugin.gateway.client import ContextFull
from tac_plugin.suites.briefcase.dataset import SUBMISSION_MARKER, Task, fill
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.judging.evidence import NO_SOUND, WARNING, as_text, enclose
from tac_plugin.suites.briefcase.judging.harness import read_settings
from tac_plugin.suites.briefcase.judging.verdicts import read_verdict
from tac_plugin.suites.briefcase.judging.windows import CheckWindow
from tac_plugin.suites.briefcase.rendering import RenderedFile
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
    def __init__(self, context: JudgeContext) -> None:
        read_settings(NoSettings, context)
        self._context = context

    def ask(self, task: Task, rendered_files: Mapping[str, RenderedFile], window: CheckWindow) -> None:
        (check,) = window.checks
        shown = whole = [rendered_files[name] for name in check.files if name in rendered_files]
        characters = max(len(rendered.text) for rendered in whole)
        with self._slot(window), window.in_session() as (session, _):
            while True:
                messages = self._messages(task, shown, window)
                try:
                    reply = session.complete(messages)
                    break
                except ContextFull:
                    if characters <= LEAST_CHARACTERS:
                        raise
                    characters = max(characters // 2, LEAST_CHARACTERS)
                    shown = [rendered.shortened(characters) for rendered in whole]
        said = [*messages, {"role": "assistant", "content": reply.text}]
        write_atomically(window.folder / "transcript.txt", "".join(f"[{m['role']}]\n{m['content']}\n\n" for m in said))
        # The whole reply must be the verdict: one found among other words may be a quotation from the deliverable.
        if reply.finish_reason != "stop" or not (verdict := read_verdict(read_json(reply.text))):
            raise JudgeOutage(f"the reply ended with {reply.finish_reason!r} and began {reply.text[:200]!r}")
        window.collector.verdicts[check.id] = verdict
        for before, after in zip(whole, shown, strict=True):
            cuts = after.notes[len(before.notes) :]
            window.notes += [f"{after.name}, to fit the judge's context: {cut}" for cut in cuts]

    def _messages(
        self, task: Task, rendered_files: Sequence[RenderedFile], window: CheckWindow
    ) -> list[dict[str, str]]:
        (check,), seal, templates = window.checks, window.collector.seal, self._context.dataset.templates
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
        delivered = {rendered.name for rendered in rendered_files}
        missing = "".join(f"{name} was not delivered.\n" for name in check.files if name not in delivered)
        evidence = enclose("\n\n".join(map(as_text, rendered_files)), seal)
        system = [templates["judge_system"].strip(), WARNING.format(seal=seal), NO_SOUND, FORMAT]
        user = [f"{before}\n{missing}{evidence}\n{after}".strip(), FORMAT, *[REMINDER] * window.is_retry]
        return [{"role": "system", "content": "\n\n".join(system)}, {"role": "user", "content": "\n\n".join(user)}]

    @contextmanager
    def _slot(self, window: CheckWindow) -> Iterator[None]:
        """Limits concurrent calls across all workers. A file lock is released even if its worker dies."""
        folder, count = self._context.private_folder, self._context.settings.concurrency
        slots = [FileLock(folder / f"judge-call-{number}.lock") for number in range(count)]
        while not window.cancelled.is_set():
            for slot in slots:
                try:
                    held = slot.acquire(blocking=False)
                except Timeout:
                    continue
                with held:
                    yield
                return
            window.cancelled.wait(SLOT_POLL_SECONDS)
        raise CancelledError
