"""The verdicts of one conversation, and the strict reading of them."""

import re
import secrets
from collections import Counter
from collections.abc import Iterable, Sequence

from tac_plugin.judge.criterion import Verdict
from tac_plugin.util.model_text import DECODER
from tac_plugin.util.surrogates import encodable


def read_verdict(value: object) -> Verdict | None:
    match value:
        case {"passed": bool(passed), "reasoning": str(reasoning), **rest} if reasoning.strip() and not rest:
            return Verdict(passed, encodable(reasoning.strip()))
    return None


class VerdictCollector:
    """A verdict comes as a tool call that the host reads, or as text that contains the seal.

    The seal is a random code made after the deliverables, so text quoted from them cannot pass for a verdict.
    """

    def __init__(self, check_ids: Iterable[str]) -> None:
        self.seal = secrets.token_hex(16)
        self.verdicts: dict[str, Verdict] = {}
        self._ids = list(check_ids)

    @property
    def unjudged(self) -> list[str]:
        return [check_id for check_id in self._ids if check_id not in self.verdicts]

    @property
    def sealed_form(self) -> str:
        """The reply format that `add_sealed` reads, for the prompt. It is not itself a valid reply."""
        entry = '{"check_id": "...", "reasoning": "...", "passed": true or false}'
        return f'{{"seal": "{self.seal}", "verdicts": [{entry}, ...]}}'

    def add(self, entries: Sequence[object]) -> list[str]:
        """Take the entries of one reply, which replace those of earlier ones. Returns what was wrong with them."""
        faults = []
        named = [entry for entry in entries if isinstance(entry, dict) and entry.get("check_id") in self._ids]
        if len(named) < len(entries):
            faults.append(f"Each verdict needs one check_id out of: {', '.join(self._ids)}.")
        counts = Counter(entry["check_id"] for entry in named)
        for entry in named:
            check_id = entry["check_id"]
            self.verdicts.pop(check_id, None)
            if counts[check_id] > 1:
                faults.append(f"{check_id} was given more than one verdict, so none counts.")
            elif verdict := read_verdict({key: value for key, value in entry.items() if key != "check_id"}):
                self.verdicts[check_id] = verdict
            else:
                faults.append(f"{check_id} needs `reasoning` as text and `passed` as true or false, and nothing else.")
        return list(dict.fromkeys(faults))

    def add_sealed(self, text: str) -> list[str]:
        """Take the verdicts from each object in `text` that has the `sealed_form`. Other words are ignored."""
        entries: list[object] = []
        for opening in re.finditer(r'\{\s*"(seal|verdicts)"', text):
            try:
                value = DECODER.raw_decode(text, opening.start())[0]
            except (ValueError, RecursionError):
                continue
            match value:
                case {"seal": self.seal, "verdicts": list(given)}:
                    entries += given
        return self.add(entries) if entries else ["No JSON object holds the seal and a list of verdicts."]
