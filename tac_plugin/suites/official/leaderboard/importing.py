"""From a folder of result files to a run."""

import re
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from tac_plugin.errors import Refusal
from tac_plugin.runs.store import save, save_result
from tac_plugin.schema.records import Case, Result, RunRecord
from tac_plugin.schema.scoring import points_earned
from tac_plugin.schema.settings import Settings
from tac_plugin.suites.official.leaderboard.result_file import ROUNDING, LeaderboardResult
from tac_plugin.suites.official.manifest import OfficialTask, manifest

FILE_NAME = re.compile(r"eval_([A-Za-z0-9][\w.-]*?)(?:-image)?\.json")


def read_results(folder: Path, departments: tuple[str, ...]) -> list[tuple[Case, Result]]:
    outcomes = []
    for name, path in sorted(_result_files(folder).items()):
        published, task = LeaderboardResult.read(path), manifest().get(name) or OfficialTask(name=name)
        case = Case(
            suite="official",
            task=name,
            department=prefix if (prefix := name.partition("-")[0]) in departments else None,
            total=published.final_score.total,
            **task.model_dump(include={"rule", "rule_checkpoints", "services", "needs_judge", "has_colleagues"}),
        )
        result = published.as_result(case)
        result.notes += _bonus_notes(case, result)
        outcomes.append((case, result))
    return outcomes


def write_run(outcomes: list[tuple[Case, Result]], folder: Path) -> None:
    record = RunRecord(
        started=datetime.now(UTC),
        settings=Settings(agent="unknown", sandbox="unknown", services="unknown", colleagues="unset"),
        versions={"pytest-tac": version("pytest-tac")},
        imported=True,
        plan=[case for case, _ in outcomes],
    )
    save(folder / "run.json", record)
    for case, result in outcomes:
        save_result(folder, case, result)


def _result_files(folder: Path) -> dict[str, Path]:
    if not folder.is_dir():
        raise Refusal(f"{folder} is not a folder. Name the one that holds the eval_<task>-image.json files.")
    files: dict[str, Path] = {}
    for path in sorted([*folder.glob("eval_*.json"), *folder.glob("results/eval_*.json")]):
        if not (named := FILE_NAME.fullmatch(path.name)):
            raise Refusal(f"{path} is not named eval_<task>-image.json. Rename it, or move it away.")
        if (first := files.setdefault(named[1], path)) != path:
            raise Refusal(f"{first} and {path} are both results of {named[1]}. Keep one.")
    if not files:
        deeper = min(folder.glob("*/results"), default=None)
        hint = f" Name one submission, such as {deeper.parent}." if deeper else ""
        raise Refusal(f"Neither {folder} nor its results/ holds an eval_<task>-image.json file.{hint}")
    return files


def _bonus_notes(case: Case, result: Result) -> list[str]:
    earned, summed = result.earned or 0, points_earned(result.checkpoints)
    if not result.checkpoints or earned <= summed + ROUNDING:
        return []
    if abs(earned - points_earned(result.checkpoints, case.rule, case.rule_checkpoints)) <= ROUNDING:
        return [f"The task's bonus rule raises the checkpoints' {summed:g} to {earned:g}."]
    return [
        f"Warning: {case.task} counts with its final_score of {earned:g}, "
        f"which its checkpoints ({summed:g}) and its scoring rule do not explain."
    ]
