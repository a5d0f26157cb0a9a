"""How long a large run's report takes to write and to open. In the checkout: python -m benchmarks.report"""

import argparse
import json
import os
import random
import statistics
import sys
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from tac_plugin.runs.store import save, save_result
from tac_plugin.schema.records import Case, Result, RunRecord
from tac_plugin.schema.scoring import CheckpointResult
from tac_plugin.schema.settings import Settings
from tac_plugin.schema.usage import Usage
from tac_plugin.util.files import write_atomically
from tests.support.browser import chromium

DEPARTMENTS = ("admin", "ds", "finance", "hr", "pm", "sde")
SERVICES = ("gitlab", "owncloud", "plane", "rocketchat")
VOCABULARY = ("the", "<td>", '"total"', "row", "2026-03-14", "invoice", "$1,204.50", "café", "/tmp/out.csv", "and\n")
PAINTED = "() => new Promise(done => requestAnimationFrame(() => setTimeout(done)))"


def prose(rng: random.Random, characters: int) -> str:
    return " ".join(rng.choices(VOCABULARY, k=characters // 5))[:characters]


def trajectory(rng: random.Random, steps: int) -> str:
    def step(number: int) -> dict[str, object]:
        return {
            "step_id": number,
            "source": "agent",
            "timestamp": datetime.now(UTC).isoformat(),
            "message": prose(rng, 200),
            "tool_calls": [{"tool_call_id": "c", "function_name": "bash", "arguments": {"command": prose(rng, 300)}}],
            "observation": {"results": [{"source_call_id": "c", "content": prose(rng, 1500)}]},
            "metrics": {"prompt_tokens": 500 * number, "completion_tokens": 120, "cost_usd": 0.004},
        }

    return json.dumps({"agent": {"name": "react", "version": "0"}, "steps": [step(n + 1) for n in range(steps)]})


def make_run(folder: Path, tasks: int, epochs: int, steps: int) -> None:
    rng, plan = random.Random(0), []
    steps_taken = trajectory(rng, steps)
    for number in range(tasks):
        department, services = rng.choice(DEPARTMENTS), tuple(rng.sample(SERVICES, 2))
        task = {"task": f"{department}_task_{number}", "department": department, "services": services}
        for epoch in range(1, epochs + 1):
            plan.append(case := Case(suite="custom", epoch=epoch, total=5, **task))
            checks = [
                CheckpointResult(name=prose(rng, 50), points=1, earned=int(rng.random() < 0.7), reason=prose(rng, 150))
                for _ in range(5)
            ]
            earned = sum(check.earned for check in checks)
            usage = {"agent": Usage(turns=steps, prompt_tokens=2_500_000, cost_usd=rng.lognormvariate(0, 1))}
            verdict = {"status": "scored", "earned": earned, "passed": earned == 5, "stop_reason": "submitted"}
            save_result(folder, case, Result.of(case, **verdict, checkpoints=checks, usage=usage, attempts=1))
            write_atomically(folder / case.folder / "trajectory.json", steps_taken)
            for name in "brief.md", *(f"workspace/{n}.txt" for n in range(5)):
                write_atomically(folder / case.folder / name, prose(rng, 2000))
    settings = Settings(agent="react", epochs=epochs)
    save(folder / "run.json", RunRecord(started=datetime.now(UTC), settings=settings, versions={}, plan=plan))


def measure_writing(label: str, folder: Path) -> None:
    """The whole command, from the start of Python."""
    command, began = [sys.executable, "-m", "tac_plugin", "report", str(folder)], time.perf_counter()
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, used = os.wait4(os.posix_spawn(sys.executable, command, os.environ, file_actions=quiet), 0)
    assert status == 0
    wall, processor = time.perf_counter() - began, used.ru_utime + used.ru_stime
    print(f"{label:24} {wall:6.2f} s wall {processor:6.2f} s processor {used.ru_maxrss >> 10:5} MiB at most")


def measure_reading(report: Path, repeats: int) -> None:
    """Medians, each until the next frame is painted. Processor time is that of the page's main thread."""
    times = defaultdict(list)
    with chromium() as browser:
        for _ in range(repeats):
            page = browser.new_page()
            session = page.context.new_cdp_session(page)
            session.send("Performance.enable")
            actions = {
                "open the report": None,
                "sort the table": "document.querySelectorAll('.listing thead button')[4].click()",
                "search the reasons": "const box = document.querySelector('input'); box.value = 'task_1 invoice';"
                "box.dispatchEvent(new Event('input', {bubbles: true}))",
                "clear the search": "const box = document.querySelector('input'); box.value = '';"
                "box.dispatchEvent(new Event('input', {bubbles: true}))",
                "open a case": "document.querySelector('.listing tbody a').click();"
                "while (!document.querySelector('.case:target .block')) await new Promise(requestAnimationFrame)",
                "go back": "location.hash = 'cases'; await new Promise(done => onhashchange = done)",
            }
            spent = 0.0
            for label, script in actions.items():
                began = time.perf_counter()
                page.evaluate(f"async () => {{ {script} }}") if script else page.goto(report.as_uri())
                page.evaluate(PAINTED)
                wall, metrics = time.perf_counter() - began, session.send("Performance.getMetrics")["metrics"]
                before, spent = spent, next(each["value"] for each in metrics if each["name"] == "ThreadTime")
                times[label].append((wall, spent - before))
            page.close()
    for label, pairs in times.items():
        wall, processor = map(statistics.median, zip(*pairs, strict=True))
        print(f"{label:24} {wall:6.2f} s wall {processor:6.2f} s processor")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in ("tasks", 175), ("epochs", 10), ("steps", 100), ("repeats", 5):
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        make_run(folder := Path(scratch), given.tasks, given.epochs, given.steps)
        measure_writing("write the report", folder)
        measure_writing("write it again", folder)
        for pattern in "cases/*/*/*/trajectory.json", "report-data/*", "report.html":
            print(f"{pattern:30} {sum(path.stat().st_size for path in folder.glob(pattern)) / 1e6:7.1f} MB")
        measure_reading(folder / "report.html", given.repeats)
    print(f"load average {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")


if __name__ == "__main__":
    main()
