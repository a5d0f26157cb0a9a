"""A dataset of a few lines, in the real one's layout."""

import json

SYSTEM = """You have {max_turns} steps.

End with `{finish_tool_name}`, and list your files.

To give up, use `{abandon_task_finish}`.

Put doubts in your finish summary.
"""
SUBMISSION = """<execution_context>
## Sandbox

Work through the `code_exec` tool. You are `user` (UID 1000) in `/home/user`. You may use `sudo` if you must. Python is 3.13 here.

## No network

Nothing can be reached.

Do not try.

## Runtime

- A command ends after 20 minutes.

## Submitting your work

Hand in with `{finish_tool_name}`. Give it:
1. Your paths.

Files go in `/home/user`.

If it cannot be done, use `{abandon_task_finish}`.
</execution_context>

{scenario_overview}
{week_overview}
{task}
{expected_output_filenames}
"""
JUDGE_USER = (
    "{task_markdown}\n{check_description}\n{score_1_criteria}\n{score_0_criteria}\n<<<SUBMISSION CONTENT MESSAGES>>>"
)


def task_row(task, deliverables=("memo.txt",), **fields):
    return {
        "task_id": task,
        "week": 1,
        "task_md_path": f"tasks/{task}.md",
        "deliverable_filenames": list(deliverables),
        "shared_files": ["source_files/shared/chat/"],
        "week_files": ["source_files/week/note.txt"],
        "scenario_overview_path": "summary_docs/scenario_overview.md",
        "week_overview_path": "summary_docs/week_1/week_1_overview.md",
        **fields,
    }


def check_row(task, number, kind="A", **fields):
    return {
        "check_id": f"{task}-{kind}-{number:02}",
        "task_id": task,
        "week": "1",
        "check_type": kind,
        "scoring_type": "binary" if kind in ("A", "C") else "pairwise",
        "taskdoer_output_file": "memo.txt",
        "check_description": f"Point {number} is made.",
        "score_1_criteria": "It says rubric-secret.",
        "score_0_criteria": "It does not.",
        **fields,
    }


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def week(counts, briefs=None):
    """Files by path. `counts` gives each task's binary checks."""
    checks = [check_row(task, number) for task, count in counts.items() for number in range(count)]
    return {
        "tasks.jsonl": lines(map(task_row, counts)),
        "checks.jsonl": lines([*checks, *(check_row(task, 1, "P") for task in counts)]),
        **{f"tasks/{task}.md": (briefs or {}).get(task, f"Write the memo of {task}.") for task in counts},
        "summary_docs/scenario_overview.md": "The scenario.",
        "summary_docs/week_1/week_1_overview.md": "The week.",
        "source_files/shared/chat/general/day.json": "[]",
        "source_files/shared/unlisted.txt": "No task lists this.",
        "source_files/week/note.txt": "A note.",
        "prompts/eval_system.txt": SYSTEM,
        "prompts/eval_submission.txt": SUBMISSION,
        "prompts/judge_system.txt": "Judge it.",
        "prompts/judge_user.txt": JUDGE_USER,
        "submissions/a-model/w1_t1/submission/memo.txt": "An example.",
    }


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder
