"""The record of what colleagues knew, heard and said, in one format for every responder and chat server."""

import json
import threading
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from tac_plugin.colleagues.colleague import Colleague


class ColleagueLog:
    """A line of JSON for each event. Without a path, nothing is kept."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._writing = threading.Lock()

    def note(self, colleague: Colleague, event: Literal["briefed", "heard", "said", "silent"], text: str = "") -> None:
        if not self._path:
            return
        line = {
            "format_version": 1,
            "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
            "username": colleague.username,
            "name": colleague.name,
            "event": event,
            "text": text,
        }
        with self._writing, self._path.open("a", encoding="utf-8") as file:
            file.write(json.dumps(line) + "\n")
