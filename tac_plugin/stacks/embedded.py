"""Services that run inside the pytest process, new for each case."""

from pathlib import Path

from tac_plugin.schema.records import Case
from tac_plugin.services.base import Snapshot
from tac_plugin.stacks.base import Service, Stack
from tac_plugin.stacks.hosting import EMBEDDED, HostedService, company_snapshot, socket_path
from tac_plugin.suites.official.company_data import (
    ARRANGED_BY_SCRIPT,
    arranged_snapshot,
    arranging_script,
    chat_snapshot,
    drive_snapshot,
)
from tac_plugin.suites.official.manifest import manifest


class EmbeddedStack(Stack):
    def lack(self, case: Case) -> str | None:
        if absent := [name for name in case.services if name not in EMBEDDED]:
            return f"it needs {' and '.join(absent)}, which the embedded services do not include"
        task, data = manifest().get(case.task) if case.suite == "official" else None, self.settings.source_data
        if not (task and task.needs_company_data):
            return None
        scripted = [name for name in task.services if name in ARRANGED_BY_SCRIPT]
        if scripted and not arranging_script(data, task.name):
            return (
                f"it needs the company's projects in {' and '.join(scripted)}, which only the vendors' images hold; "
                f"use those, or make them with arrange/{task.name}.py in --tac-source-data"
            )
        if ("owncloud" in task.services or not scripted) and not (data and (data / "files").is_dir()):
            return "it needs the company's ownCloud files; give them as files/ in --tac-source-data"
        return None

    def open(self, case: Case, name: str, case_folder: Path) -> Service:
        return HostedService(name, socket_path(self.private_folder), self.start_for(case, name))

    def start_for(self, case: Case, name: str) -> Snapshot | None:
        """What the service holds when the case begins."""
        data = self.settings.source_data
        if case.suite != "official":
            return company_snapshot(name, self.settings.seed, self.private_folder)
        if name == "owncloud":
            return drive_snapshot(data, self.private_folder)
        if name in ARRANGED_BY_SCRIPT:
            script = arranging_script(data, case.task)
            return arranged_snapshot(script, name, self.private_folder) if script else None
        # Many graders sign in to a chat that their task never uses, which is no reason to download its directory.
        wanted = name in case.services or case.has_colleagues or (data and (data / "db.dump").exists())
        return chat_snapshot(data) if wanted else None
