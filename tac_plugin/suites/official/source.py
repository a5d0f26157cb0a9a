"""A checkout in TheAgentCompany's layout, as `--tac-source` names it."""

import json
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tac_plugin.errors import MalformedCase, Refusal
from tac_plugin.stacks.registry import BUILT_IN_SERVICES
from tac_plugin.suites.official.manifest import OfficialTask, manifest

REQUIRED_FILES = ("task.md", "evaluator.py", "Dockerfile")
HOOKS_BEFORE_COLLEAGUES = ("pre_init.sh", "pre_init.py")
HOOKS_AFTER_COLLEAGUES = ("populate_data.py", "post_init.sh", "post_init.py")

_ASKS_A_MODEL = re.compile(r"\b(evaluate_\w*with_llm|llm_complete|litellm\.completion)\(")


@dataclass(frozen=True)
class Source:
    tasks_folder: Path

    @classmethod
    def at(cls, folder: Path) -> "Source":
        """`folder` is the checkout, its `workspaces` folder, or the `tasks` folder in that."""
        for tasks in folder / "workspaces" / "tasks", folder / "tasks", folder:
            if tasks.is_dir() and (tasks.parent / "base_image" / "eval.py").is_file():
                return cls(tasks)
        raise Refusal(
            f"--tac-source {folder} is not laid out as TheAgentCompany is. It needs workspaces/tasks, "
            "and beside that workspaces/base_image with eval.py and the helpers that graders import."
        )

    @property
    def base_folder(self) -> Path:
        return self.tasks_folder.parent / "base_image"

    @property
    def personas_file(self) -> Path:
        return self.tasks_folder.parent.parent / "servers" / "rocketchat" / "npc" / "npc_definition.json"

    def tasks(self) -> list[OfficialTask]:
        return [_describe(folder) for folder in self._folders()]

    def has_tasks(self) -> bool:
        return bool(self._folders())

    def _folders(self) -> list[Path]:
        return sorted(path for path in self.tasks_folder.iterdir() if path.is_dir() and path.name[0].isalnum())


def read_json(path: Path, if_missing: Any) -> Any:
    try:
        return json.loads(path.read_bytes().strip() or b"null") or if_missing
    except FileNotFoundError:
        return if_missing
    except ValueError as error:
        raise MalformedCase(f"{path} is not JSON: {error}") from None


def _describe(folder: Path) -> OfficialTask:
    if missing := [name for name in REQUIRED_FILES if not (folder / name).is_file()]:
        raise MalformedCase(f"the task folder {folder} has no {' and no '.join(missing)}")
    if listed := manifest().get(folder.name):
        return listed
    dependencies = folder / "dependencies.yml"
    declared = re.sub(r"#.*", "", dependencies.read_text(errors="replace")).lower() if dependencies.exists() else ""
    return OfficialTask(
        name=folder.name,
        services=tuple(name for name in BUILT_IN_SERVICES if name in declared),
        has_colleagues=bool(read_json(folder / "scenarios.json", {})),
        needs_judge=bool(_ASKS_A_MODEL.search((folder / "evaluator.py").read_text(errors="replace"))),
    )
