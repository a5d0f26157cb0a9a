"""A case that is tried or graded again: what came before goes under `earlier/`, and what it cost stays counted."""

import json
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from itertools import count
from pathlib import Path

from tac_plugin.errors import EvidenceLacking
from tac_plugin.runs.store import load, load_record, load_result, save, save_result
from tac_plugin.schema.records import Case, Earlier, ErrorRecord, Result
from tac_plugin.schema.usage import Role, Usage

REGRADING = "regrading"
"""Where a further grading writes, until it is known whether it counts."""
SUBMISSION = "submission.json"
GRADING_FILES = ("judge", "judge-*", "grader.log", "grader-result.json", "calls/judge.jsonl")

UNFINISHED = ErrorRecord(phase="unknown", kind="unfinished", message="a further try has begun, and has not ended")
INTERRUPTED = ErrorRecord(phase="unknown", kind="interrupted", message="the run was stopped during this case")


def make_room(run_folder: Path, case: Case) -> None:
    """Before a further try. Until it ends, a stand-in for its result keeps the earlier costs."""
    (folder := run_folder / case.folder).mkdir(parents=True, exist_ok=True)
    if not (old := load_result(run_folder, case)):
        return
    shelf, earlier = _shelve(folder, old, old)
    # The submission goes first, so that a kill cannot leave it without its files.
    leaving = sorted(folder.iterdir(), key=lambda path: path.name != SUBMISSION)
    _move((path for path in leaving if path.name not in ("earlier", "result.json")), folder, shelf)
    save_result(run_folder, case, Result.of(case, status="error", error=UNFINISHED, usage=old.usage, earlier=earlier))


def file_try(run_folder: Path, case: Case, result: Result) -> Result:
    if before := load_result(run_folder, case):
        result = result.model_copy(update={"usage": _sum(before.usage, result.usage), "earlier": before.earlier})
    save_result(run_folder, case, result)
    return result


def file_regrade(run_folder: Path, case: Case, new: Result) -> Result:
    """Returns the result that counts. Only a score takes the place of a score."""
    folder, old = run_folder / case.folder, load_result(run_folder, case)
    assert old, "a case is graded again only once its books are closed"
    staging, earlier = folder / REGRADING, old.earlier
    fault = new.error or ErrorRecord(phase="setup", kind="skipped", message=new.skip_reason or "")
    if new.status == "scored" or (old.status == "error" and fault.kind not in EvidenceLacking.KINDS):
        shelf, earlier = _shelve(folder, old, old)
        _move(_grading_files(folder), folder, shelf)
        _move(_grading_files(staging), staging, folder)
        result = new.model_copy(update={"models": old.models | new.models})
    else:
        if _grading_files(staging):
            shelf, earlier = _shelve(folder, new, old)
            _move(_grading_files(staging), staging, shelf)
        result = old.model_copy(update={"not_regraded": fault})
    shutil.rmtree(staging, ignore_errors=True)
    result = result.model_copy(update={"usage": _sum(old.usage, new.usage), "earlier": earlier})
    save_result(run_folder, case, result)
    return result


def close_books(run_folder: Path, case: Case, error: ErrorRecord = INTERRUPTED) -> Result | None:
    """Give a case that was cut off its result, with the costs that its logs show. None if it was not cut off."""
    folder, old = run_folder / case.folder, load_result(run_folder, case)
    if old and (folder / REGRADING).exists():
        return file_regrade(run_folder, case, _cut_off(case, folder / REGRADING, error))
    if old is None:
        return file_try(run_folder, case, _with_shelved(_cut_off(case, folder, error), case, folder))
    if old.error == UNFINISHED:
        return file_try(run_folder, case, _cut_off(case, folder, error))
    return None


def close_open_books(run_folder: Path) -> None:
    """Of every case that has begun. Nothing may be running."""
    for case in load_record(run_folder).plan:
        if (run_folder / case.folder).exists():
            close_books(run_folder, case)


def _cut_off(case: Case, folder: Path, error: ErrorRecord) -> Result:
    usage: dict[Role, Usage] = {}
    for log in *folder.glob("calls/*.jsonl"), *folder.glob("judge*/**/calls.jsonl"):
        with log.open("rb") as lines, suppress(ValueError):  # the last line may be half written
            for call in map(json.loads, lines):
                usage = _sum(usage, {call["role"]: Usage(**call["usage"])})
    return Result.of(case, status="error", error=error, usage=usage)


def _with_shelved(result: Result, case: Case, folder: Path) -> Result:
    """The result that listed them may have been removed. Each call is in one log, while shelved totals overlap."""
    for number in count(1):
        if not (shelf := folder / (name := f"earlier/{number}")).exists():
            break
        logged = _cut_off(case, shelf, INTERRUPTED)
        result.usage = _sum(result.usage, logged.usage)
        result.earlier.append(_entry(name, load(path, Result) if (path := shelf / "result.json").exists() else logged))
    return result


def _entry(folder: str, result: Result) -> Earlier:
    return Earlier(folder=folder, **result.model_dump(include={"status", "earned", "total", "error", "grading"}))


def _shelve(folder: Path, result: Result, current: Result) -> tuple[Path, list[Earlier]]:
    name = next(name for number in count(1) if not (folder / (name := f"earlier/{number}")).exists())
    save(folder / name / "result.json", result)
    return folder / name, [*current.earlier, _entry(name, result)]


def _grading_files(folder: Path) -> list[Path]:
    return [path for pattern in GRADING_FILES for path in folder.glob(pattern)]


def _move(paths: Iterable[Path], source: Path, destination: Path) -> None:
    for path in paths:
        (target := destination / path.relative_to(source)).parent.mkdir(parents=True, exist_ok=True)
        path.rename(target)


def _sum(first: Mapping[Role, Usage], second: Mapping[Role, Usage]) -> dict[Role, Usage]:
    return {role: first.get(role, Usage()) + second.get(role, Usage()) for role in {**first, **second}}
