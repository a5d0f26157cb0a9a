"""Cases whose faults a test switches on by files, and a model that plays both agent and judge."""

import json

from tests.support.model import call, fail
from tests.support.project import CONFTEST, QUICK_RETRIES, Project

MODELS = ["--tac-model=openai/gpt-5-nano", "--tac-grader-model=openai/gpt-5-mini", *QUICK_RETRIES]

FAULTS = """
import os, pathlib, pytest

def fault(name, where):
    with open("visits.txt", "a") as visits:
        print(name, where, file=visits)
    if flags := sorted(pathlib.Path().glob(f"{name}.{where}.*")):
        flags[0].unlink()
        if "die" in flags[0].name:
            os._exit(1)
        raise RuntimeError(f"a fault in {where}")

@pytest.fixture
def meet(tac_trial):
    fault(tac_trial.case.task, "setup")
    return lambda: fault(tac_trial.case.task, "grading")
"""


def case(name, brief="echo 42 > answer.txt", judged=False):
    return (
        f"""
import pytest

@pytest.mark.tac(points={1 + judged})
def test_{name}(agent, checkpoint, meet{", judge" * judged}):
    work = agent.run({f"# {name}{chr(10)}{brief}"!r})
    meet()
    with checkpoint("the answer is 42"):
        assert work.text("answer.txt").strip() == "42"
"""
        + judged
        * (
            """    with checkpoint("it is polite"):
        judge.expect("It is polite.", text=work.text("answer.txt"))
"""
        )
    )


class Faulty(Project):
    def __init__(self, folder, *cases):
        super().__init__(folder, {"test_cases.py": "".join(cases)}, conftest=CONFTEST + FAULTS)

    def fail(self, *faults, times=1):
        """Each is TASK.setup or TASK.grading, and may end in `.die`."""
        self.write({f"{fault}.{number}": "" for fault in faults for number in range(times)})

    def visits(self):
        """Since the last call."""
        path = self.folder / "visits.txt"
        lines = path.read_text().splitlines() if path.exists() else []
        path.unlink(missing_ok=True)
        return lines


class Obedient:
    """As the agent it runs its brief and submits. `down` holds the tasks, or the judge, whose calls fail."""

    def __init__(self):
        self.down = set()
        self.served = {"agent": 0, "judge": 0}
        self.verdict = True

    def __call__(self, request):
        if not request.get("tools"):
            return self._serve("judge", "judge", json.dumps({"reason": request["model"], "passed": self.verdict}))
        brief = request["messages"][1]["content"]
        if len(request["messages"]) == 2:
            return self._serve("agent", None, call("bash", command=brief))
        return self._serve("agent", brief.split()[1], call("submit", answer="done"))

    def _serve(self, role, name, reply):
        if name in self.down:
            return fail(500)
        self.served[role] += 1
        return reply


def turns(outcome):
    usages = [result.usage for result in outcome.run.results]
    return {role: sum(usage[role].turns for usage in usages if role in usage) for role in ("agent", "judge")}


def verdicts(outcome):
    """Of the JUnit file, which must have one test case a task."""
    kinds = ("error", "failure", "skipped")
    found = [
        (case.get("name").removeprefix("test_"), next((kind for kind in kinds if case.find(kind) is not None), "pass"))
        for case in outcome.junit
    ]
    assert len(dict(found)) == len(found), found
    return dict(found)
