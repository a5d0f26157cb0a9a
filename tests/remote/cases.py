"""A case whose grade rests on a service's files, so that it can be graded again only if its blobs came along."""

UPLOADING = (
    "echo made $RANDOM$RANDOM > made.txt; curl -fsS -u theagentcompany:theagentcompany -T made.txt "
    "http://the-agent-company.com:8092/remote.php/webdav/Documents/made.txt"
)
UPLOAD = f"""
import pytest

@pytest.mark.tac(points=1, may_change=["owncloud:Documents/*"])
def test_upload(agent, checkpoint, owncloud):
    agent.run({UPLOADING!r})
    with checkpoint("it is uploaded"):
        assert owncloud.get("Documents/made.txt").startswith(b"made ")
"""
