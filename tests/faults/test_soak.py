"""Many cases under `-n 4` and injected faults. TAC_SOAK_CASES and TAC_SOAK_SEED set their number and the seed."""

import os
import tempfile
import uuid
from collections import Counter
from pathlib import Path

import pytest

from tac_plugin.sandbox import cgroups
from tac_plugin.sandbox.store import systems_folder
from tests.faults.saboteur import FAULTS, Player, Saboteur
from tests.support.model import ScriptedModel
from tests.support.processes import running
from tests.support.project import Project
from tests.trial.support import MODELS, verdicts

HERE = Path(__file__).parent
TASKS = 4
EPOCHS = max(int(os.environ.get("TAC_SOAK_CASES", "40")) // TASKS, 1)
SEED = int(os.environ.get("TAC_SOAK_SEED", "0"))
OPTIONS = [*MODELS, "-n4", f"--tac-epochs={EPOCHS}", f"--tac-seed={SEED}", "--tac-network=none"]
IMPATIENT = ["-o", "tac_model_timeout=3", "--max-worker-restart=10000"]
MOST_ROUNDS = 8


class Soak(Project):
    def __init__(self, folder, temporary):
        files = {"test_soak.py": (HERE / "soak_cases.py").read_text()}
        super().__init__(folder, files, conftest=(HERE / "soak_conftest.py").read_text())
        (self.folder / "processes").mkdir()
        self.mark, self.temporary = f"soak-{uuid.uuid4().hex}", temporary

    def round(self, model, name, *options):
        env = model.env | {"TAC_TEST_MARK": self.mark, "TMPDIR": str(self.temporary)}
        folder = self.folder.parent / name
        outcome = self.pytest("--tac-resume", f"--basetemp={folder}-tmp", *OPTIONS, *options, env=env, folder=folder)
        assert outcome.status in (0, 1), outcome.output
        assert len(verdicts(outcome)) == len(outcome.run.results) == TASKS * EPOCHS, outcome.output
        told = Counter(verdicts(outcome).values())
        assert told == Counter(map(verdict, outcome.run.results)), "JUnit and the saved results disagree"
        assert not (left := self.leftovers()), "\n".join(map(str, left))
        return outcome

    def leftovers(self):
        found = [*running(self.mark), *running(self.mark, "environ"), *self.temporary.iterdir()]
        mounts = Path("/proc/self/mountinfo").read_text().splitlines()
        for process in (self.folder / "processes").iterdir():
            scratch = f"scratch/{process.name}-"
            found += [*running(scratch), *systems_folder().glob(f"{scratch}*")]
            found += [mount for mount in mounts if scratch in mount]
            found += [
                group for parent, _ in cgroups.places() for group in parent.glob(f"{cgroups.PREFIX}{process.name}-*")
            ]
            found += process.read_text().splitlines()
            process.unlink()
        return found


def verdict(result):
    return "error" if result.error else "pass" if result.passed else "failure"


def name_of(result):
    return f"{result.task}-{result.epoch}"


def grades(outcome):
    fields = {"earned": True, "stop_reason": True, "inputs_hash": True, "changes": True, "checkpoints": True}
    return {name_of(each): each.model_dump(include=fields) for each in outcome.run.results if not each.error}


@pytest.fixture
def soak(tmp_path, sandboxes):
    with tempfile.TemporaryDirectory() as temporary:  # tmp_path is too long for the run's sockets
        yield Soak(tmp_path, Path(temporary))


@pytest.mark.slow
def test_a_run_full_of_faults_is_resumed_to_the_scores_of_a_clean_one_and_leaves_nothing(soak):
    with ScriptedModel(player := Player(SEED, soak.mark)) as model:
        clean = soak.round(model, "clean")
    expected = grades(clean)
    assert [each.earned for each in clean.run.results] == [player.points(name_of(each)) for each in clean.run.results]

    saboteur, errors = Saboteur(SEED, soak.mark, sorted(expected), soak.folder / "places"), []
    with ScriptedModel(saboteur) as model:
        try:
            for _ in range(MOST_ROUNDS):
                outcome = soak.round(model, "faulty", *IMPATIENT)
                assert grades(outcome) == {name: expected[name] for name in grades(outcome)}, "a fault swayed a grade"
                errors.append(Counter(each.error.kind for each in outcome.run.results if each.error))
                if not errors[-1]:
                    break
        finally:
            saboteur.over.set()
    print(f"\n{len(expected)} cases; faults: {dict(saboteur.struck)}; errors by round: {list(map(dict, errors))}")

    assert grades(outcome) == expected
    assert outcome.run.summary.suites["custom"].score == clean.run.summary.suites["custom"].score
    assert set(saboteur.struck) == {kind for kind, _, _ in FAULTS} and not any(saboteur.pending.values())
    assert set(sum(errors, Counter())) == {"model", "judge", "service", "sandbox", "worker"}
    for result in outcome.run.results:
        # A reply is not counted if its worker has died, or if it comes too late.
        counted = sum(usage.turns for usage in result.usage.values())
        assert player.served[name_of(result)] <= counted <= saboteur.served[name_of(result)], result.key
