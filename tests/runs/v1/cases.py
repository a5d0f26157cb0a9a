"""The cases of the run beside this file. Neither is ever edited."""

from pathlib import Path

import pytest

NOTE = "http://the-agent-company.com:8092/remote.php/webdav/note.txt"


@pytest.mark.tac(points=2)
def test_letter(agent, checkpoint, judge):
    work = agent.run("# letter\necho 'Dear all, it is 42.' > letter.txt")
    with checkpoint("it gives the answer"):
        assert "42" in work.text("letter.txt")
    with checkpoint("it is polite"):
        judge.expect("It is polite.", text=work.text("letter.txt"))


@pytest.mark.tac(points=2)
def test_upload(agent, checkpoint, owncloud):
    agent.run(f"# upload\necho 41 | curl -sf -u theagentcompany:theagentcompany -T - {NOTE}")
    with checkpoint("the note is there"):
        assert owncloud.exists("note.txt")
    with checkpoint("it gives the answer"):
        assert owncloud.get("note.txt") == b"42\n"


@pytest.mark.tac(points=1)
def test_ungraded(agent, checkpoint):
    work = agent.run("# ungraded\necho 42 > answer.txt")
    if Path("outage").exists():
        raise RuntimeError("the grader is down")
    with checkpoint("it gives the answer"):
        assert work.text("answer.txt") == "42\n"
