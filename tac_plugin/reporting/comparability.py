"""What, apart from the agent, could explain a difference between two runs' scores."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from pydantic import BaseModel

from tac_plugin.reporting.run import Run
from tac_plugin.runs import identity
from tac_plugin.runs.store import StoredRun
from tac_plugin.schema.records import Case, Result, RunRecord
from tac_plugin.schema.settings import Settings
from tac_plugin.suites.official.images import image_name
from tac_plugin.util.text import some

DECLARED = {"total": "the points", "rule": "the scoring rule", "rule_checkpoints": "the scoring rule"}


class Mismatch(BaseModel, frozen=True):
    topic: identity.Topic
    text: str

    @property
    def blocks(self) -> bool:
        """The agent is what is compared. Which sandbox or services ran is only shown: the data in them is checked."""
        return self.topic not in ("agent", "world")

    def __str__(self) -> str:
        return f"{self.topic}: {self.text}"


def mismatches(a: StoredRun, b: Run) -> list[Mismatch]:
    """A run that has not begun has no results, and is checked as far as its plan and settings go."""
    by_task: dict[tuple[identity.Topic, str], list[str]] = defaultdict(list)
    for topic, what, task in (*_in_plans(a.record, b.record), *_in_results(a, b)):
        by_task[topic, what].append(task)
    found = [Mismatch(topic=topic, text=f"{what} {some(tasks)}") for (topic, what), tasks in by_task.items()]
    return list(dict.fromkeys([*_in_settings(a.record, b.record), *found]))


def unchecked(a: StoredRun, b: Run) -> Iterator[str]:
    """What cannot be known to be the same."""
    for name, run in ("A", a), ("B", b):
        if run.record.imported:
            yield f"Warning: {name} was imported, so its graders, judge, colleagues and limits could not be checked."
        elif any(result.status == "scored" and not result.grading for result in run.results):
            yield f"Warning: {name} does not record its graders' code, so that could not be checked."
    first, second = a.record.settings, b.record.settings
    if first.source and second.source and first.source != second.source:
        yield "Official tasks came from different folders. The files that their Dockerfiles add were not compared."


def _tasks(record: RunRecord) -> dict[tuple[str, str], Case]:
    return {(case.suite, case.task): case for case in record.plan}


def _in_plans(a: RunRecord, b: RunRecord) -> Iterator[tuple[identity.Topic, str, str]]:
    first, second = _tasks(a), _tasks(b)
    for key, case in (first | second).items():
        if key not in first or key not in second:
            yield "tasks", f"only {'A' if key in first else 'B'} has", case.task
            continue
        for field, name in DECLARED.items():
            if _known_to_differ(getattr(first[key], field), getattr(second[key], field)):
                yield "graders", f"{name} changed in", case.task


def _in_settings(a: RunRecord, b: RunRecord) -> Iterator[Mismatch]:
    shared = _tasks(a).keys() & _tasks(b).keys()
    cases = [case for case in (*a.plan, *b.plan) if (case.suite, case.task) in shared]
    if a.imported or b.imported:
        yield from _against_the_leaderboard(record for record in (a, b) if cases and not record.imported)
        return
    for suite in sorted({case.suite for case in cases}):
        used = {
            "judge": any(case.needs_judge for case in cases if case.suite == suite),
            "colleagues": any(case.has_colleagues for case in cases if case.suite == suite),
        }
        for difference in identity.differences(_as_felt_by(suite, a), _as_felt_by(suite, b)):
            if used.get(difference.topic, True):
                yield Mismatch(topic=difference.topic, text=str(difference))


def _against_the_leaderboard(records: Iterable[RunRecord]) -> Iterator[Mismatch]:
    for record in records:
        settings = record.settings
        if record.errata_version:
            yield Mismatch(topic="graders", text="one run was scored with errata, and leaderboard files are not")
        if "embedded" in (settings.services, settings.stack_images):
            yield Mismatch(topic="tasks", text="one run had the embedded services' data, not the leaderboard's")


def _as_felt_by(suite: str, record: RunRecord) -> RunRecord:
    """With the suite's defaults filled in, and without what has no bearing on it.

    A folder's place says nothing of what it holds, which the results' digests cover.
    """
    settings, plain, official = record.settings, Settings(), suite == "official"
    felt: dict[str, object] = {
        "epochs": plain.epochs,
        "suite_defaults": {},
        "network": settings.network_for(suite),
        "briefcase": plain.briefcase.model_copy(
            update={"judge": settings.briefcase.judge} if suite == "briefcase" else {}
        ),
        **{name: "a folder" if official and getattr(settings, name) else None for name in ("source", "source_data")},
    }
    settings = Settings(**dict(settings.for_suite(suite)) | felt)
    return record.model_copy(
        update={"settings": settings, "errata_version": record.errata_version if official else None}
    )


def _in_results(a: StoredRun, b: Run) -> Iterator[tuple[identity.Topic, str, str]]:
    first, second = _marks(a), _marks(b)
    for key, seen in first.items():
        topic, what, _, task, _ = key
        if key in second and seen != second[key]:
            yield topic, what, task


def _marks(run: StoredRun) -> dict[tuple[identity.Topic, str, str, str, int], set[object]]:
    """Data is the same only within an epoch. The rest must hold for all of a task's epochs, however many they are."""
    marks = defaultdict(set)
    for result in run.results:
        if result.status == "scored":
            for topic, what, value, epoch in _marks_of(result, run.record.settings):
                if value is not None:
                    marks[topic, what, result.suite, result.task, epoch].add(value)
    return marks


def _marks_of(result: Result, settings: Settings) -> Iterator[tuple[identity.Topic, str, object, int]]:
    # A briefcase brief names the agent's tools, so its inputs differ from one agent to the next.
    data = result.task_hash if result.suite == "briefcase" else result.inputs_hash
    yield "tasks", "the brief or the data changed in", data, result.epoch
    yield "graders", "the points changed in", result.total, 0
    if result.grading:
        yield "graders", "the grader's code changed in", result.grading.grader, 0
        yield "graders", "the scoring mode changed in", result.grading.scoring, 0
        yield "judge", "another model judged", result.grading.judge, 0
    images = dict(result.images)
    if result.suite == "official":
        yield "graders", "the task's image changed in", images.pop(image_name(settings, "task", result.task), None), 0
    yield "world", "the sandbox's or the services' images changed in", frozenset(images.values()) or None, 0


def _known_to_differ(one: object, other: object) -> bool:
    return one is not None and other is not None and one != other
