"""The `react` agent's tools in images that lack them, on a damaged system, and at a limit."""

import base64
import io
import os
import shutil
from pathlib import Path

import pytest
from PIL import Image

from tac_plugin.sandbox.docker import DockerSandboxes
from tests.agents import test_browser as tour
from tests.sandbox.images import image_from
from tests.support.browsing import last_result
from tests.support.model import ScriptedModel, by_brief, call
from tests.support.project import SOLVE, Project, answer_case

docker = pytest.mark.docker
both_sandboxes = pytest.mark.parametrize("sandbox", ["local", pytest.param("docker", marks=docker)], indirect=True)
PAGE = "data:text/html,<script>document.write(111 * 11)</script>"
FINISH = {"solve": call("bash", command=SOLVE), "submit": call("submit")}


@pytest.fixture(scope="module")
def standard_image(engine):
    return DockerSandboxes(print).standard_image


@pytest.fixture
def sandbox(request):
    request.getfixturevalue({"local": "sandboxes", "docker": "standard_image"}[request.param])
    return f"--tac-sandbox={request.param}"


def play(folder, steps, *options, cases=None, brief="[steps]"):
    """Returns the outcome, and what the agent saw after each step."""
    with ScriptedModel(by_brief({brief: list(steps.values())})) as model:
        project = Project(folder, {"test_cases.py": cases or answer_case("tools", brief)})
        outcome = project.pytest("--tac-model=openai/agent", *options, env=model.env)
    return outcome, dict(zip(steps, map(last_result, model.requests[1:]), strict=False))


@pytest.fixture(scope="module")
def in_a_bare_image(tmp_path_factory, engine, standard_image):
    Image.new("RGB", (40, 30), "red").save(picture := io.BytesIO(), "PNG")
    draw = f"echo {base64.b64encode(picture.getvalue()).decode()} | base64 -d > red.png"
    steps = {
        "look for tools": call("bash", command="command -v chromium; python3 -c 'import PIL'"),
        **dict(list(tour.STEPS.items())[: list(tour.STEPS).index("kill the browser")]),
        "draw": call("bash", command=draw),
        "view": call("view_image", path="red.png"),
        "view nothing": call("view_image", path="gone.png"),
        "open nothing": call("browser_navigate", url="file:///workspace/gone.html"),
        "open a folder": call("browser_navigate", url="file:///workspace/"),
        "serve": call(
            "bash",
            command="python3 -m http.server 5000 &> /dev/null & "
            "until (: < /dev/tcp/127.0.0.1/5000) 2> /dev/null; do sleep 0.1; done",
        ),
        "open the server": call("browser_navigate", url="http://localhost:5000/done.html"),
        "submit": call("submit"),
    }
    return play(tmp_path_factory.mktemp("bare"), steps, f"--tac-image={engine}", cases=tour.CASES, brief="[browse]")


@docker
def test_a_bare_image_downloads_uploads_and_posts_to_embedded_services(in_a_bare_image):
    outcome, after = in_a_bare_image
    assert "No module named 'PIL'" in after["look for tools"] and "/chromium" not in after["look for tools"]
    assert outcome.points("browsing") == 3


@docker
def test_the_sidecars_browser_sees_the_agents_files_and_servers(in_a_bare_image):
    _, after = in_a_bare_image
    assert "file:///workspace/done.html?size=Large" in after["order"] and "Thank you" in after["order"]
    assert "Cannot read /workspace/gone.html" in after["open nothing"]
    assert "upload me.txt" in after["open a folder"]
    assert "Thank you" in after["open the server"]


@docker
def test_a_picture_in_a_bare_image_is_shown(in_a_bare_image):
    outcome, after = in_a_bare_image
    pictures = [Image.open(path) for path in (outcome.evidence("browsing") / "images").iterdir()]
    (red,) = [picture for picture in pictures if picture.size == (40, 30)]
    assert red.getpixel((0, 0)) == pytest.approx((255, 0, 0), abs=3)
    assert "No such file" in after["view nothing"]


@both_sandboxes
def test_an_agent_that_breaks_its_own_python_is_told_and_scored(tmp_path, sandbox):
    steps = {
        "break": call("bash", command="cp -a /usr/local/lib/*/site-packages/greenlet /tmp; pip uninstall -y greenlet"),
        "browse": call("browser_navigate", url=PAGE),
        "mend": call("bash", command="cp -a /tmp/greenlet /usr/local/lib/*/site-packages/"),
        "browse again": call("browser_navigate", url=PAGE),
    }
    outcome, after = play(tmp_path, steps | FINISH, sandbox)
    assert outcome.points("tools") == 1
    assert "The browser cannot start" in after["browse"] and "1221" in after["browse again"]


@docker
def test_a_browser_that_fails_in_a_fresh_sandbox_too_is_an_outage(tmp_path, standard_image):
    with image_from(standard_image.name, "RUN ln -sf /bin/false /usr/bin/chromium") as broken:
        spoil = (
            "from tac_plugin.sandbox.engine import local_image\nfrom tac_plugin.sandbox.docker import DockerSandboxes\n"
            f"DockerSandboxes.standard_image = local_image({broken!r})\n"
        )
        steps = {"browse": call("browser_navigate", url=PAGE)} | FINISH
        outcome, _ = play(tmp_path, steps, "--tac-sandbox=docker", cases=spoil + answer_case("tools", "[steps]"))
    assert (outcome["tools"].status, outcome["tools"].error.kind) == ("error", "sandbox")
    assert "Chromium did not start" in outcome["tools"].error.message


@pytest.mark.privileged
@both_sandboxes
def test_limits_are_stored_and_an_out_of_memory_kill_is_told_and_counted(tmp_path, sandbox):
    steps = {"hog": call("python", code="hog = b'x' * 900_000_000")}
    outcome, after = play(tmp_path, steps | FINISH, sandbox, "-o", "tac_memory_mb=400", "-o", "tac_cpus=1.5")
    result = outcome["tools"]
    assert "ran out of memory" in after["hog"] and "memory" not in after["solve"]
    assert (outcome.points("tools"), result.out_of_memory_kills, result.caps["memory_mb"]) == (1, 1, 400)
    assert result.caps.get("cpus") == (1.5 if "docker" in sandbox else None)


@docker
def test_browsers_work_side_by_side_with_their_shared_memory(tmp_path, standard_image):
    heavy = (
        "data:text/html,<body><script>for (let n = 0; n < 12; n++) {"
        "const c = document.body.appendChild(document.createElement('canvas')); c.width = c.height = 2000;"
        "c.getContext('2d').fillRect(0, 0, 2000, 2000)}; document.write(111 * 11)</script>"
    )

    def answer_from_the_page(request):
        return call("bash", command=SOLVE if "1221" in last_result(request) else "true")

    script = [
        call("bash", command="head -c 200M /dev/zero > /dev/shm/fill && echo room"),
        lambda request: call("browser_navigate", url=heavy if last_result(request).strip() == "room" else PAGE[:15]),
        answer_from_the_page,
        call("browser_screenshot"),
        call("submit"),
    ]
    names = ["one", "two"]
    with ScriptedModel(by_brief({f"[{name}]": script for name in names})) as model:
        project = Project(tmp_path, {"test_cases.py": "".join(answer_case(name, f"[{name}]") for name in names)})
        outcome = project.pytest("--tac-model=openai/agent", "--tac-sandbox=docker", "-n", "2", env=model.env)
    for name in names:
        assert outcome.points(name) == 1 and outcome[name].caps["shared_memory_mb"] == 1024
        assert len(list((outcome.evidence(name) / "images").iterdir())) == 1


@docker
def test_auto_picks_docker_where_bubblewrap_is_missing(tmp_path, standard_image):
    (programs := tmp_path / "bin").mkdir()
    for program in Path(shutil.which("bash")).parent.iterdir():
        if program.name not in ("bwrap", "docker"):
            (programs / program.name).symlink_to(program)
    (programs / "docker").symlink_to(shutil.which("docker"))
    project = Project(tmp_path, {"test_cases.py": answer_case("where", "[brief]")})
    outcome = project.pytest(f"--tac-agent-command=test -e /.dockerenv && {SOLVE}", env={"PATH": os.fspath(programs)})
    assert outcome.points("where") == 1
    assert outcome["where"].images == {standard_image.name: standard_image.digest}
