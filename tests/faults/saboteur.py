"""The soak's model, whose skill follows from the seed, and the faults that strike when it is called."""

import json
import os
import re
import signal
import threading
from collections import Counter
from contextlib import suppress
from itertools import cycle, product
from pathlib import Path
from random import Random

from tests.support.model import call, cut, fail, say
from tests.support.processes import running, wait_until

MOMENTS = ("first turn", "last turn", "judge")
BAD_REPLIES = ("429", "500", "cut", "stalled")
DEATHS = ("service", "sandbox", "worker")
# With one retry allowed, a bad reply that comes twice is an outage.
FAULTS = [
    *((kind, moment, times) for (kind, times), moment in zip(product(BAD_REPLIES, (1, 2)), cycle(MOMENTS))),
    ("500", "judge", 6),  # it outlasts the three tries that a question gets
    *((kind, moment, 1) for kind, moment in product(DEATHS, ("first turn", "judge"))),
    ("sandbox", "last turn", 1),
    ("worker, a little later", "judge", 1),
]


class Player:
    """Plays agent and judge. `served` counts its replies by case."""

    def __init__(self, seed, mark):
        self.seed, self.mark, self.served = seed, mark, Counter()

    def points(self, case):
        """Each of the three bits is a checkpoint that it earns."""
        return Random(f"{self.seed}/{case}").randrange(8)

    def __call__(self, request):
        case, _, reply = self.answer(request)
        self.served[case] += 1
        return reply

    def answer(self, request):
        if not request.get("tools"):
            shown = json.dumps(request["messages"])
            verdict = {"reason": "It was read.", "passed": "kind-regards" in shown}
            return re.search(r"note of <(.+?)>", shown)[1], "judge", say(json.dumps(verdict))
        brief = json.loads(request["messages"][1]["content"])
        if len(request["messages"]) > 2:
            return brief["case"], "last turn", call("submit", answer="done")
        steps = {1: "cp number.txt copy.txt", 2: brief["publish"], 4: "echo kind-regards > note.txt"}
        script = ["echo no > note.txt", f"(exec -a {self.mark} sleep 3000) &"]
        script += [step for bit, step in steps.items() if bit & self.points(brief["case"])]
        return brief["case"], "first turn", call("bash", command="\n".join(script))


class Saboteur(Player):
    """Strikes one case in five, and at least once in each way. `pending` holds what has not struck yet."""

    def __init__(self, seed, mark, cases, places):
        super().__init__(seed, mark)
        self.places, self.over, self.struck, self.pending = places, threading.Event(), Counter(), {}
        chance = Random(seed)
        for _, (kind, moment, times) in zip(range(max(len(FAULTS), len(cases) // 5)), cycle(FAULTS)):
            # A case may be drawn again, but for another moment: one that it has survived does not come back.
            spared = [case for case in cases if (case, moment) not in self.pending]
            self.pending[chance.choice(spared), moment] = [kind] * times

    def __call__(self, request):
        case, moment, reply = self.answer(request)
        if faults := self.pending.get((case, moment)):
            self.struck[kind := faults.pop(0)] += 1
            if kind in BAD_REPLIES:
                return self._spoil(reply, kind)
            self._end(kind, case, **json.loads((self.places / case).read_text()))
        self.served[case] += 1
        return reply

    def _spoil(self, reply, kind):
        if kind == "cut":
            return cut(reply, after=2)
        if kind == "stalled":
            self.over.wait()
        return fail(429 if kind == "429" else 500)

    def _end(self, kind, case, worker, socket):
        if kind == "service":
            self._signal(worker, signal.SIGUSR1)
            wait_until(lambda: not Path(socket).exists() or not self._is_ours(worker))
        elif kind == "sandbox" and self._is_ours(worker):
            for pid in _sandboxes_of(worker):
                with suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)
        elif kind == "worker":
            self._signal(worker, signal.SIGKILL)
        elif kind == "worker, a little later":  # while it saves, cleans up, or sets up the next case
            delay = Random(f"{self.seed}/{case}").uniform(0, 0.2)
            threading.Timer(delay, self._signal, (worker, signal.SIGKILL)).start()

    def _is_ours(self, pid):
        return pid in running(self.mark, "environ")

    def _signal(self, pid, number):
        if self._is_ours(pid):
            with suppress(ProcessLookupError):
                os.kill(pid, number)


def _sandboxes_of(worker):
    found = []
    for pid in running("bwrap"):
        with suppress(OSError):
            if f"\nPPid:\t{worker}\n" in Path(f"/proc/{pid}/status").read_text():
                found.append(pid)
    return found
