"""An invented week of work in the dataset's layout. It is the same, byte for byte, each time."""

import json
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from tac_plugin.suites.briefcase.dataset import SOURCES
from tac_plugin.suites.briefcase.sample import examples, messages, papers, solutions
from tac_plugin.suites.briefcase.sample.rubric import check_rows, read_rubric

TEXTS = Path(__file__).with_name("texts")
RUBRIC, TRACEABILITY = "grader/grading_rubric_w1.json", "grader/traceability_w1.json"


def write_sample(folder: Path) -> None:
    made = messages.mail() | messages.chat() | messages.call() | papers.research() | papers.data_room() | papers.visit()
    sources = {f"{SOURCES}/{name}": made[name] for name in sorted(made)}
    rubric = read_rubric()
    checks = list(check_rows(rubric, sources))
    files = {
        **{path.relative_to(TEXTS).as_posix(): path.read_bytes() for path in TEXTS.rglob("*") if path.is_file()},
        **sources,
        "tasks.jsonl": _lines(_task_row(task_id, task["deliverables"], sources) for task_id, task in rubric.items()),
        "checks.jsonl": _lines(checks),
        **_grader_files(checks, sources),
        **examples.submissions(),
        **{f"solutions/{task_id}.py": solutions.script(task_id) for task_id in rubric},
    }
    for name, content in files.items():
        (path := folder / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)


def _lines(rows: Iterable[object]) -> bytes:
    return "".join(json.dumps(row) + "\n" for row in rows).encode()


def _task_row(task_id: str, deliverables: list[str], sources: Collection[str]) -> dict[str, object]:
    def entries(part: str) -> list[str]:
        """The chat export is one entry, a folder."""
        named = ("".join(name.partition("/slack/")[:2]) for name in sources if name.startswith(f"{SOURCES}/{part}/"))
        return sorted(set(named))

    return {
        "task_id": task_id,
        "week": 1,
        "task_md_path": f"tasks/{task_id}.md",
        "deliverable_filenames": deliverables,
        "shared_files": entries("shared"),
        "week_files": entries("week"),
        "scenario_overview_path": "summary_docs/scenario_overview.md",
        "week_overview_path": "summary_docs/week_1/week_1_overview.md",
        "rubric_path": RUBRIC,
        "traceability_path": TRACEABILITY,
    }


def _grader_files(checks: list[dict[str, Any]], sources: Collection[str]) -> dict[str, bytes]:
    """Nothing reads these. They are here, answers included, as what must be kept from the agent."""
    rubric = [{("task_ref" if key == "task_id" else key): value for key, value in check.items()} for check in checks]
    traces = [
        {
            "check_id": check["check_id"],
            "reasoning": check["score_1_criteria"],
            "sources": [{"file": name, "justification": check["check_description"]} for name in check["files_needed"]],
        }
        for check in checks
    ]
    graph = {name: [check["check_id"] for check in checks if name in check["files_needed"]] for name in sources}
    files = {RUBRIC: {"checks": rubric}, TRACEABILITY: {"entries": traces}, "grader/source_graph_w1.json": graph}
    return {name: json.dumps(content, indent=2).encode() for name, content in files.items()}
