"""Running an audit's passes, each as a pytest run of its own."""

import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from tac_plugin.audit.agents import IMITATORS, VARIABLE, PassInstructions
from tac_plugin.audit.findings import AuditedCase
from tac_plugin.errors import Refusal
from tac_plugin.runs.store import StoredRun, load_result, load_stored_run
from tac_plugin.schema.records import Result

DESCRIPTIONS = {
    "echo": "an agent that repeats the brief",
    "empty": "an agent that leaves empty files",
    "malformed": "an agent that leaves malformed files",
    "other-seed": "another seed's answer",
}


@dataclass
class Audit:
    folder: Path
    pytest_args: Sequence[str]
    progress: Callable[[str], None]
    _references: dict[int, StoredRun] = field(default_factory=dict)

    def run(self, seed: int) -> list[AuditedCase]:
        reference, other = self._reference(seed), self._reference(seed + 1)
        noop = self._pass("noop", seed, PassInstructions())
        imitations = {
            description: self._imitate(agent, seed, imitated_seed=seed + (agent == "other-seed"))
            for agent, description in DESCRIPTIONS.items()
        }
        most = max(len(case.mistakes) for case in reference.record.plan)
        mistakes = [self._pass("mistake", seed, PassInstructions(mistake=number)) for number in range(most)]
        return [
            AuditedCase(
                case,
                reference.folder / case.folder,
                improved=reference.record.settings.scoring == "improved",
                reference=solved,
                other_reference=load_result(other.folder, case),
                noop=load_result(noop.folder, case),
                imitations={
                    agent: results[case.folder] for agent, results in imitations.items() if case.folder in results
                },
                mistakes=[load_result(run.folder, case) for run in mistakes],
            )
            for case, solved in reference.outcomes
        ]

    def _reference(self, seed: int) -> StoredRun:
        if seed not in self._references:
            self._references[seed] = self._pass("reference", seed, PassInstructions())
        return self._references[seed]

    def _imitate(self, agent: str, seed: int, imitated_seed: int) -> dict[PurePosixPath, Result | None]:
        """By the case's folder, for the cases whose reference left the agent something to imitate."""
        imitated, plan = self._reference(imitated_seed).folder, self._reference(seed).record.plan
        cases = [case for case in plan if IMITATORS[agent].acts_on(imitated / case.folder)]
        if not cases:
            return {}
        left_out = [case.folder for case in plan if case not in cases]
        run = self._pass(
            agent, seed, PassInstructions(imitated_run=imitated, imitated_seed=imitated_seed, left_out=left_out)
        )
        return {case.folder: load_result(run.folder, case) for case in cases}

    def _pass(self, agent: str, seed: int, instructions: PassInstructions) -> StoredRun:
        name = agent if instructions.mistake is None else f"{agent}-{instructions.mistake + 1}"
        folder = self.folder / f"seed-{seed}" / name
        self.progress(f"seed {seed}: {name}")
        options = [f"--tac-agent=audit-{agent}", f"--tac-seed={seed}", f"--tac-out={folder}", "--tac-max-outages=0"]
        command = [sys.executable, "-P", "-m", "tac_plugin", "run", "-p", "tac_plugin.plugin.audit"]
        # Inputs that depend on the order of a set then differ between the reference and noop.
        env = os.environ | {VARIABLE: instructions.model_dump_json(), "PYTHONHASHSEED": str(1 + (agent == "noop"))}
        folder.mkdir(parents=True)
        with (log := folder / "pytest.log").open("w") as output:
            subprocess.run([*command, *self.pytest_args, *options], stdout=output, env=env)
        if not (folder / "run.json").exists():
            raise Refusal(f"No case was run. pytest said:\n{log.read_text(errors='replace')[-4000:]}")
        return load_stored_run(folder)
