"""The reference solutions. Each is written out with `evidence.py` in place of its import, to run as one script."""

import re
from pathlib import Path

HERE = Path(__file__).parent
_IMPORT = re.compile(rf"^from {re.escape(__name__)}\.evidence import (\([^)]*\)|.*)\n", re.MULTILINE)


def script(task_id: str) -> bytes:
    before, _, after = _IMPORT.split((HERE / f"{task_id}.py").read_text(encoding="utf-8"))
    return (before + (HERE / "evidence.py").read_text(encoding="utf-8") + after).encode()
