"""Which of a run's `blobs/` a case needs."""

import json
import re
from pathlib import Path

from tac_plugin.errors import Refusal

BLOB_NAME = re.compile("[0-9a-f]{64}")


def blobs_named_in(case_folder: Path) -> set[str]:
    """The blobs that the case's service snapshots name, including those of earlier tries."""
    names: set[str] = set()
    for snapshot in *case_folder.glob("services/*.json"), *case_folder.glob("earlier/*/services/*.json"):
        try:
            named = json.loads(snapshot.read_bytes())["blobs"]
            if not all(map(BLOB_NAME.fullmatch, named)):
                raise ValueError("it names a blob by something other than a digest")
        except (ValueError, KeyError, TypeError) as error:
            raise Refusal(f"{snapshot} is damaged: {error}") from None
        names.update(named)
    return names
