"""A folder in the dataset's layout, read and checked whole before a case begins."""

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path, PurePosixPath
from typing import Annotated, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, Field, ValidationError

from tac_plugin.errors import Refusal

SOURCES = "source_files"
SUBMISSION_MARKER = "<<<SUBMISSION CONTENT MESSAGES>>>"
LFS_STUB = b"version https://git-lfs"
CHECK_TYPES = {"A": "Accuracy", "C": "Critical Insight", "AQ": "Analytical Quality", "P": "Presentation"}
# The placeholders that each template must contain.
TEMPLATES = {
    "eval_system": (),
    "eval_submission": ("{task}", "{expected_output_filenames}"),
    "judge_system": (),
    "judge_user": ("{check_description}", "{score_1_criteria}", "{score_0_criteria}", SUBMISSION_MARKER),
}


def _inside(path: str) -> str:
    """As text, since the files of a Hub snapshot are links that lead out of it."""
    if not path or path.startswith("/") or ".." in PurePosixPath(path).parts or "\0" in path:
        raise ValueError(f"{path!r} is not a path inside the dataset")
    return path


def _split_names(names: object) -> object:
    return [name.strip() for name in names.split(",") if name.strip()] if isinstance(names, str) else names


Inside = Annotated[str, AfterValidator(_inside)]
FileName = Annotated[str, Field(pattern=r"^[^/\x00]*[^/\x00.][^/\x00]*$")]
Words = Annotated[str, Field(pattern=r"\S")]
Record = TypeVar("Record", bound=BaseModel)


class Check(BaseModel, frozen=True, populate_by_name=True):
    id: Words = Field(alias="check_id")
    task_id: str
    type: Words = Field(alias="check_type")
    scoring: Literal["binary", "pairwise"] = Field(alias="scoring_type")
    files: Annotated[tuple[str, ...], BeforeValidator(_split_names)] = Field(alias="taskdoer_output_file", min_length=1)
    description: Words = Field(alias="check_description")
    passes: Words = Field(alias="score_1_criteria")
    fails: str = Field(alias="score_0_criteria")


class _TaskRow(BaseModel):
    task_id: str = Field(pattern=r"^\w[\w.-]*$")
    task_md_path: Inside
    deliverable_filenames: tuple[FileName, ...] = Field(min_length=1)
    shared_files: tuple[Inside, ...]
    week_files: tuple[Inside, ...]
    scenario_overview_path: Inside
    week_overview_path: Inside


@dataclass(frozen=True)
class Task:
    id: str
    brief: str
    scenario_overview: str
    week_overview: str
    deliverables: tuple[str, ...]
    sources: Mapping[str, Path]
    """By their place in the agent's home, such as `shared/mail/1.eml`."""
    checks: tuple[Check, ...]
    """The pass-or-fail checks."""
    pairwise_checks: tuple[Check, ...]

    @cached_property
    def digest(self) -> str:
        """A hash of all that the task gives an agent. A change to the rubric does not change it."""
        sources = {place: hashlib.sha256(path.read_bytes()).hexdigest() for place, path in self.sources.items()}
        given = [self.brief, self.scenario_overview, self.week_overview, self.deliverables, sources]
        return hashlib.sha256(json.dumps(given, sort_keys=True).encode()).hexdigest()


@dataclass(frozen=True)
class Dataset:
    folder: Path
    tasks: Mapping[str, Task]
    templates: Mapping[str, str]
    """The prompt templates, under the keys of `TEMPLATES`."""


def fill(template: str, **values: object) -> str:
    """Fills the placeholders in one pass, so that braces in a value are left alone."""
    return re.sub(r"\{(\w+)\}", lambda found: str(values.get(found[1], found[0])), template)


@cache
def load_dataset(folder: Path) -> Dataset:
    """Raises `Refusal` with the file and the cause."""
    rows, checks = dict(_rows(folder / "tasks.jsonl", _TaskRow)), dict(_rows(folder / "checks.jsonl", Check))
    _refuse_repeats(folder / "tasks.jsonl", [row.task_id for row in rows.values()])
    _refuse_repeats(folder / "checks.jsonl", [check.id for check in checks.values()])
    deliverables = {row.task_id: row.deliverable_filenames for row in rows.values()}
    for place, check in checks.items():
        if check.task_id not in deliverables:
            raise Refusal(f"{place}: the task id {check.task_id!r} is unknown to tasks.jsonl.")
        if strange := [name for name in check.files if name not in deliverables[check.task_id]]:
            raise Refusal(f"{place}: it grades {strange[0]}, which is no deliverable of {check.task_id}.")
    tasks = {row.task_id: _task(folder, place, row, list(checks.values())) for place, row in rows.items()}
    return Dataset(folder, tasks, {name: _template(folder, name) for name in TEMPLATES})


def refuse_stub(path: Path) -> None:
    try:
        with path.open("rb") as file:
            start = file.read(len(LFS_STUB))
    except OSError as error:
        raise Refusal(f"{path} cannot be read: {error.strerror}.") from None
    if start == LFS_STUB:
        raise Refusal(f"{path} is a Git LFS stub, not the file itself. Run `git lfs pull` in that clone.")


def _text(path: Path) -> str:
    refuse_stub(path)
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(f"{path} is not UTF-8: {error}.") from None
    if not text.strip():
        raise Refusal(f"{path} is empty.")
    return text


def _rows(path: Path, kind: type[Record]) -> Iterator[tuple[str, Record]]:
    for number, line in enumerate(_text(path).split("\n"), 1):  # `splitlines` would also break inside a JSON string
        place = f"{path}, line {number}"
        try:
            if line.strip():
                yield place, kind.model_validate(json.loads(line))
        except ValidationError as error:
            faults = (f"{'.'.join(map(str, fault['loc'])) or 'the row'}: {fault['msg']}" for fault in error.errors())
            raise Refusal(f"{place}: {'; '.join(faults)}.") from None
        except ValueError as error:
            raise Refusal(f"{place}: it is not JSON ({error}).") from None


def _refuse_repeats(path: Path, ids: list[str]) -> None:
    if repeated := [name for name, count in Counter(ids).items() if count > 1]:
        raise Refusal(f"{path}: the id {repeated[0]} stands in more than one row.")


def _task(folder: Path, place: str, row: _TaskRow, checks: list[Check]) -> Task:
    own = [check for check in checks if check.task_id == row.task_id]
    if not (binary := tuple(check for check in own if check.scoring == "binary")):
        raise Refusal(f"{place}: checks.jsonl has no binary check for {row.task_id}.")
    return Task(
        id=row.task_id,
        brief=_text(folder / row.task_md_path),
        scenario_overview=_text(folder / row.scenario_overview_path),
        week_overview=_text(folder / row.week_overview_path),
        deliverables=row.deliverable_filenames,
        sources=_sources(folder, place, "shared", row.shared_files) | _sources(folder, place, "week", row.week_files),
        checks=binary,
        pairwise_checks=tuple(check for check in own if check.scoring == "pairwise"),
    )


def _sources(folder: Path, place: str, part: str, entries: tuple[str, ...]) -> dict[str, Path]:
    files = []
    for entry in entries:
        if not PurePosixPath(entry).is_relative_to(f"{SOURCES}/{part}"):
            raise Refusal(f"{place}: {part}_files lists {entry}, which is not under {SOURCES}/{part}/.")
        path = folder / entry
        if not (found := [each for each in sorted(path.rglob("*")) if not each.is_dir()] if path.is_dir() else [path]):
            raise Refusal(f"{place}: the folder {path} holds no file.")
        files += found
    for file in files:
        refuse_stub(file)
    return {file.relative_to(folder / SOURCES).as_posix(): file for file in files}


def _template(folder: Path, name: str) -> str:
    text = _text(path := folder / "prompts" / f"{name}.txt")
    if absent := [mark for mark in TEMPLATES[name] if mark not in text]:
        raise Refusal(f"{path} has no {absent[0]}.")
    return text
