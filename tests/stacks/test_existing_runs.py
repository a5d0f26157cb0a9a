"""Whole pytest runs on an existing stack."""

import threading

import pytest
from starlette.responses import HTMLResponse

from tac_plugin.services.rocketchat.client import RocketChat
from tests.suites.official.upstream_like import OPTIONS, checkout, task
from tests.support.browsing import last_result
from tests.support.model import ScriptedModel, by_brief, call
from tests.support.project import OBEDIENT, SOLVE, Project, answer_case

# Outlasts the controller's delay, so that a late reset or a second case would show in the listing.
LEAVE_A_FILE = """
dav() { curl -su theagentcompany:theagentcompany -X $1 http://the-agent-company.com:8092/remote.php/webdav/$2; }
dav PUT mine-$RANDOM$RANDOM; sleep 1
"""
ALONE = "[(1, drive('PROPFIND', '').text.count('webdav/mine-') == 1), (1, 'reset' not in drive('PROPFIND', '').text)]"


def needing(*services):
    return {"dependencies.yml": "".join(f"- {name}\n" for name in services)}


@pytest.mark.slow
def test_cases_that_share_a_service_take_turns_across_workers_and_runs(tmp_path, controller):
    needs = {"one": ["owncloud"], "two": ["rocketchat", "owncloud"], "three": ["owncloud", "plane", "rocketchat"]}
    tasks = [task(name, LEAVE_A_FILE, ALONE, needing(*services)) for name, services in needs.items()]
    project = Project(tmp_path, checkout(*tasks))
    options = [*OPTIONS, *OBEDIENT, "--tac-services", controller.host]
    runs = [project.start(*options, *more, env=controller.env) for more in (["-n", "2"], [])]
    for outcome in [finish() for _, finish in runs]:
        assert [outcome.points(name) for name in needs] == [2, 2, 2]
    assert sorted(controller.asked) == ["owncloud"] * 6 + ["plane"] * 2 + ["rocketchat"] * 4


@pytest.mark.slow
def test_cases_with_nothing_in_common_run_side_by_side(tmp_path, controller):
    # Neither reset happens until the other has been asked for.
    both_asked = threading.Barrier(2)
    controller.before_reset = lambda name: both_asked.wait(120)
    pages = {"gitlab": "8929/users/sign_in", "plane": "8091/api/instances/"}
    seen = "[(1, os.path.exists('/workspace/page'))]"
    tasks = [
        task(name, f"curl -sfo page http://the-agent-company.com:{page}", seen, needing(name))
        for name, page in pages.items()
    ]
    options = [*OPTIONS, *OBEDIENT, "--tac-services", controller.host, "--tac-service-timeout=120", "-n", "2"]
    outcome = Project(tmp_path, checkout(*tasks)).pytest(*options, env=controller.env)
    assert [outcome.points(name) for name in pages] == [1, 1]


@pytest.mark.slow
def test_the_selfcheck_proves_a_stack(tmp_path, controller):
    names = ["owncloud_file_reading", "rocketchat_load_npcs", "rocketchat_npc_reply"]
    options = [f"--tac-task={name}" for name in names]
    outcome = Project(tmp_path).pytest(*options, "--tac-services", controller.host, "-n", "2", env=controller.env)
    assert [outcome.points(name) for name in names] == [1, 1, 1]
    assert outcome.run.record.settings.services == controller.host


@pytest.mark.slow
def test_a_service_that_is_never_reset_is_an_error_and_no_zero(tmp_path, controller):
    controller.before_reset = lambda name: False
    options = ["--tac-task=rocketchat_load_npcs", "--tac-services", controller.host, "--tac-service-timeout=1"]
    result = Project(tmp_path).pytest(*options, env=controller.env)["rocketchat_load_npcs"]
    assert result.status == "error"
    assert "rocketchat was not reset" in result.error.message


@pytest.mark.slow
def test_a_passing_fault_on_the_graders_own_call_is_an_error(tmp_path, controller):
    async def moody(scope, receive, send):
        status = scope["path"].removeprefix("/status/")
        await (HTMLResponse("", int(status)) if status.isdigit() else api)(scope, receive, send)

    plane = controller.services["plane"]
    api, plane.app = plane.app, moody
    is_gone = "[(1, not quietly(lambda: requests.get('http://the-agent-company.com:8091/status/{}?key=x').ok))]"
    tasks = [task(f"pm-{status}", "true", is_gone.format(status), needing("plane")) for status in (404, 429, 502)]
    options = [*OPTIONS, *OBEDIENT, "--tac-services", controller.host]
    outcome = Project(tmp_path, checkout(*tasks)).pytest(*options, env=controller.env)
    assert outcome.points("pm-404") == 1
    for status in 429, 502:
        error = outcome[f"pm-{status}"].error
        assert (error.kind, error.message) == (
            "service",
            f"plane answered {status} to the grader's GET /status/{status}",
        )


def test_a_custom_case_is_refused_before_any_reset(tmp_path, controller):
    project = Project(tmp_path, {"test_own.py": answer_case("own", SOLVE, fixtures="owncloud")})
    outcome = project.pytest(*OBEDIENT, "--tac-services", controller.host, env=controller.env)
    assert (outcome.status, controller.asked) == (pytest.ExitCode.USAGE_ERROR, [])
    assert "custom cases need another company's" in outcome.output


@pytest.mark.slow
def test_the_browser_is_signed_in_to_pages_that_read_local_storage(tmp_path, controller):
    async def meteor_like(scope, receive, send):
        await (HTMLResponse(RESUMING_PAGE) if scope["path"] == "/home" else api)(scope, receive, send)

    def keep_page(request):
        pages.append(last_result(request))
        return call("submit")

    chat, pages = controller.services["rocketchat"], []
    api, chat.app = chat.app, meteor_like
    steps = [call("browser_navigate", url=f"http://the-agent-company.com:{RocketChat.port}/home"), keep_page]
    with ScriptedModel(by_brief({"members.txt": steps})) as model:
        options = ["--tac-task=rocketchat_load_npcs", "--tac-services", controller.host, "--tac-model=openai/agent"]
        outcome = Project(tmp_path).pytest(*options, env=controller.env | model.env)
    assert pages, outcome.output
    assert "Signed in as theagentcompany" in pages[0]


RESUMING_PAGE = """<body><script>
const headers = {"X-User-Id": localStorage["Meteor.userId"], "X-Auth-Token": localStorage["Meteor.loginToken"]};
fetch("/api/v1/me", {headers}).then(r => r.json()).then(me => document.body.append(`Signed in as ${me.username}`));
</script>"""
