"""A project outside the package adds a service through `pytest_tac_services`."""

import json
import sys

import pytest

from tests.support.project import CONFTEST, OBEDIENT, SOLVE, Project, answer_case

NOTES = """
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tac_plugin.services.base import EmbeddedService, ServiceClient, Snapshot
from tac_plugin.stacks.definition import ServiceDefinition

class NotesServer(EmbeddedService):
    def __init__(self):
        self.notes = {}
        self.app = Starlette(routes=[Route("/{title:path}", self.answer, methods=["GET", "PUT"])])

    async def answer(self, request):
        if request.method == "PUT":
            self.notes[request.path_params["title"]] = (await request.body()).decode()
        return JSONResponse(self.notes)

    def snapshot(self):
        return Snapshot(dict(self.notes))

    def restore(self, snapshot):
        self.notes = dict(snapshot.state)

    def contents(self):
        return dict(self.notes)

class Notes(ServiceClient):
    name, port, login = "notes", 8500, "no login"

    def probe(self):
        self.read()

    def read(self):
        return self.request("GET", "/").json()

    def write(self, title, text):
        self.request("PUT", f"/{title}", content=text)

def populate(company, notes):
    notes.write("welcome", f"Ask {company.staff[0].name}.")

def pytest_tac_services():
    return {"notes": ServiceDefinition(Notes, NotesServer, populate, "The team's notes.")}
"""
CASE = """
import pytest

PUT = "curl -sf -X PUT http://the-agent-company.com:8500"

@pytest.fixture
def draft(notes):
    notes.write("status", "draft")

@pytest.mark.tac(points=3, may_change=["notes:status"])
def test_publish(agent, checkpoint, company, notes, draft):
    agent.run(f'{PUT}/status -d published; {PUT}/told -d "$TAC_SERVICES"')
    with checkpoint("the company's note is there"):
        assert company.staff[0].name in notes.read()["welcome"]
    with checkpoint("the agent was told of the service"):
        assert "notes at http://the-agent-company.com:8500: no login" in notes.read()["told"]
    with checkpoint("the status has changed"):
        assert notes.read()["status"] == "pubished"
"""


def project_with(tmp_path, files, service=NOTES):
    return Project(tmp_path, files, conftest=CONFTEST + service)


@pytest.mark.usefixtures("sandboxes")
def test_an_agent_changes_it_and_is_graded_and_regraded_on_it(tmp_path):
    project = project_with(tmp_path, {"test_notes.py": CASE, "test_plain.py": answer_case("plain", "true")})
    first = project.pytest(*OBEDIENT, "--strict-markers", "-m", "notes")
    assert first.points("publish") == 2, first.output
    assert [(case.task, case.services) for case in first.run.record.plan] == [("publish", ("notes",))]
    assert [change.name for change in first["publish"].collateral] == ["notes:told"]

    project.write({"test_notes.py": CASE.replace("pubished", "published")})
    assert project.regrade(first).points("publish") == 3

    saved = first.evidence("publish") / "services/notes.json"
    snapshot = json.loads(saved.read_text())
    snapshot["state"]["status"] = "draft"
    saved.write_text(json.dumps(snapshot))
    assert project.regrade(first).points("publish") == 2


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("8500", "3000", "`notes` and `rocketchat` both use port 3000"),
        ('{"notes":', '{"memos":', 'must set `name = "memos"`'),
        ('"notes"', '"plane"', "plane is offered by 2 plugins"),
    ],
)
def test_a_wrong_definition_is_refused_before_collection(tmp_path, old, new, words):
    outcome = project_with(tmp_path, {}, NOTES.replace(old, new)).pytest("--collect-only")
    assert outcome.status == pytest.ExitCode.USAGE_ERROR and words in outcome.output, outcome.output


@pytest.mark.usefixtures("sandboxes")
def test_a_conftest_or_a_later_plugin_can_override_a_services_fixture(tmp_path):
    override = "import pytest\n@pytest.fixture\ndef owncloud(owncloud):\n    owncloud.put('{0}.txt', b'')\n    return owncloud\n"
    case = answer_case("drive", SOLVE, fixtures="owncloud")
    case += "        assert owncloud.exists('plugin.txt') and owncloud.exists('conftest.txt')\n"
    conftest = 'pytest_plugins = ["tac_plugin.fixtures", "mine"]\n' + override.format("conftest")
    project = Project(tmp_path, {"mine.py": override.format("plugin"), "test_drive.py": case}, conftest=conftest)
    assert project.pytest(*OBEDIENT).points("drive") == 1


def test_no_server_is_imported_until_a_case_needs_it(tmp_path):
    project = Project(tmp_path, {"test_drive.py": answer_case("drive", "true", fixtures="owncloud")})
    script = "import pytest, sys; assert pytest.main(['--collect-only']) == 0; print(*sys.modules)"
    modules = project.command(sys.executable, "-c", script, check=True).stdout.split()
    assert [name for name in modules if name.startswith("tac_plugin.services.") and name.endswith(".service")] == []
