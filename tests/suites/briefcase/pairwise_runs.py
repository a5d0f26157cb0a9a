"""Saved briefcase runs for `tac-eval pairwise` to compare."""

import json
from dataclasses import dataclass
from datetime import datetime

from tac_plugin.runs.store import save, save_result
from tac_plugin.schema.briefcase_settings import BriefcaseSettings
from tac_plugin.schema.models import GatewayConfig, ModelConfig
from tac_plugin.schema.records import Case, ErrorRecord, Result, RunRecord
from tac_plugin.schema.settings import Settings
from tac_plugin.suites.briefcase.dataset import load_dataset

JUDGE = "openai/gpt-4o"
MAP, SUBTITLES = "market_overview.pdf", "briefing.srt"


@dataclass
class Failed:
    phase: str
    files: dict


def write_run(folder, data, work, *, model="openai/some-agent", judge=JUDGE, base_url=None, earned=0):
    """`work` has a list of epochs for each task: the files, a `Failed`, or None for a case that never ended."""
    models = {"agent": ModelConfig(name=model), "judge": ModelConfig(name=judge, base_url=base_url)}
    settings = Settings(agent="react", gateway=GatewayConfig(models=models), briefcase=BriefcaseSettings(data=data))
    plan = {
        Case(suite="briefcase", task=task, epoch=epoch, total=10): files
        for task, epochs in work.items()
        for epoch, files in enumerate(epochs, 1)
    }
    save(folder / "run.json", RunRecord(started=datetime.now(), settings=settings, versions={}, plan=list(plan)))
    for case, files in plan.items():
        if files is None:
            continue
        verdict = {"status": "scored", "earned": earned, "passed": earned == case.total}
        if isinstance(files, Failed):
            error = ErrorRecord(phase=files.phase, kind="model", message="down")
            verdict, files = {"status": "error", "error": error}, files.files
        save_result(folder, case, Result.of(case, task_hash=load_dataset(data).tasks[case.task].digest, **verdict))
        (workspace := folder / case.folder / "workspace").mkdir()
        for name, content in files.items():
            (workspace / name).write_bytes(content)
    return folder


def subtitles(words):
    return {SUBTITLES: f"1\n00:00:00,000 --> 00:00:05,000\n{words}\n".encode()}


def choose(winner):
    return json.dumps({"reasoning": f"I chose {winner}.", "winner": winner})
