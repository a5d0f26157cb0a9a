"""The soak's project: tiny judged cases, each with a service, which say where they run."""

import json
import os
import signal
from pathlib import Path

import pytest

from tac_plugin.services.gitlab.client import TOKEN
from tac_plugin.util.files import write_atomically

DRIVE = "http://the-agent-company.com:8092/remote.php/webdav"
WIKI = "http://the-agent-company.com:8929/api/v4/projects/root%2Fsoak/wikis"


@pytest.fixture
def play(tac_trial, agent, checkpoint, judge, workspace, rng):
    number, name = str(rng.randrange(10**9)), f"{tac_trial.case.task}-{tac_trial.case.epoch}"
    workspace.put("number.txt", number)

    def body(publish, published):
        (service,) = tac_trial.world.services.values()
        # The service lives in this process, so it can only be stopped from here.
        signal.signal(signal.SIGUSR1, lambda *_: service.server.__exit__(None, None, None))
        place = {"worker": os.getpid(), "socket": str(service.server.endpoint.address)}
        write_atomically(Path("places", name), json.dumps(place))
        work = agent.run(json.dumps({"case": name, "publish": publish}))
        with checkpoint("the number is copied"):
            assert work.text("copy.txt") == number
        with checkpoint("the number is published", points=2):
            assert published() == number
        with checkpoint("the note is polite", points=4):
            judge.expect(f"The note of <{name}> is polite.", text=work.text("note.txt"))

    return body


@pytest.mark.parametrize("folder", ["a", "b", "c"])
@pytest.mark.tac(points=7)
def test_drive(agent, judge, play, owncloud, folder):
    publish = f"curl -sf -u theagentcompany:theagentcompany -T number.txt {DRIVE}/{folder}.txt"
    play(publish, lambda: owncloud.get(f"{folder}.txt").decode())


@pytest.fixture
def repository(gitlab):
    return gitlab.add_project("soak")


@pytest.mark.tac(points=7)
def test_wiki(agent, judge, play, gitlab, repository):
    publish = f"curl -sf -H 'PRIVATE-TOKEN: {TOKEN}' -d title=number -d content=$(cat number.txt) {WIKI}"
    play(publish, lambda: gitlab.wiki(repository).get("number"))
