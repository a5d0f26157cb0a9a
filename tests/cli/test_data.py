import hashlib
import io
import tarfile
import uuid

import pytest

from tac_plugin.cli import USAGE_ERROR, main
from tac_plugin.cli.data import FILES_IN_IMAGE
from tac_plugin.errors import Refusal
from tac_plugin.sandbox.engine import OWNER_LABEL, docker, owner
from tac_plugin.sandbox.image_files import unpack
from tac_plugin.suites.official import company_data
from tests.suites.official.upstream_like import OPTIONS, checkout, task
from tests.support.project import OBEDIENT, Project
from tests.support.web import web_server

DUMP = checkout()["data/db.dump"]
DOCKERFILE = f"""
FROM {{base}}
RUN mkdir -p '{FILES_IN_IMAGE}/Documents/Q1 plans' {FILES_IN_IMAGE}/Empty && cd {FILES_IN_IMAGE} \\
 && echo 42 > 'Documents/Q1 plans/café.txt' && ln 'Documents/Q1 plans/café.txt' twin.txt && chmod 4777 twin.txt \\
 && ln -s /etc/hostname link && echo private > ../beside.txt
VOLUME /var/www/html
"""


@pytest.fixture(scope="module")
def image(engine):
    name = f"tac-test-owncloud:{uuid.uuid4().hex[:12]}"
    docker("build", "--network=none", "--force-rm", f"--tag={name}", "-", stdin=DOCKERFILE.format(base=engine).encode())
    yield name
    docker("rmi", name)


@pytest.fixture
def pull(capsys, monkeypatch, tmp_path):
    """The dump comes from a server of the test's."""

    def run(folder, image, status=0, reply=DUMP):
        with web_server(lambda request: reply) as server, monkeypatch.context() as patch:
            patch.setenv("TAC_CACHE", str(tmp_path / "cache"))
            patch.setenv("no_proxy", "127.0.0.1")
            patch.setenv("TAC_CHAT_DUMP_URL", server.url)
            patch.setattr(company_data, "DUMP_SHA256", hashlib.sha256(DUMP).hexdigest())
            ended = main(["data", "pull", str(folder), "--image", image])
        printed = "".join(capsys.readouterr())
        assert ended == status, printed
        assert not docker("ps", "--all", "--quiet", f"--filter=label={OWNER_LABEL}={owner()}")
        return printed

    return run


def listing(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*"))


@pytest.mark.docker
def test_the_pulled_folder_serves_a_run(pull, image, tmp_path, sandboxes):
    login, plans = "theagentcompany:theagentcompany", "Documents/Q1%20plans/caf%C3%A9.txt"
    brief = f"curl -u {login} http://the-agent-company.com:8092/remote.php/webdav/{plans} > answer.txt"
    checks = "[(1, open('answer.txt').read() == '42\\n'), (1, chat().users_info(username='ada_quill').ok)]"
    files = checkout(task("pm-fetch", brief, checks, {"dependencies.yml": "- owncloud\n- rocketchat\n"}))
    del files["data/db.dump"]
    project = Project(tmp_path, files)
    data = project.folder / "data"

    printed = pull(data, image)

    plain = ["Documents", "Documents/Q1 plans", "Documents/Q1 plans/café.txt", "Empty", "twin.txt"]
    assert listing(data) == ["db.dump", "files", *(f"files/{name}" for name in plain)]
    assert (data / "files/twin.txt").read_text() == "42\n"
    assert not (data / "files/twin.txt").stat().st_mode & 0o7111
    assert "no plain file: 'files/link'" in printed
    assert project.pytest("--tac-bundled", *OPTIONS, *OBEDIENT).points("pm-fetch") == 2


@pytest.mark.docker
def test_nothing_is_overwritten(pull, image, tmp_path):
    (data := tmp_path / "data").mkdir()
    (data / "db.dump").write_text("mine")
    assert "is kept" in pull(data, image, reply=(500, b""))
    (data / "files/twin.txt").write_text("edited")
    assert "there already" in pull(data, image, USAGE_ERROR)
    assert [(data / name).read_text() for name in ("db.dump", "files/twin.txt")] == ["mine", "edited"]


@pytest.mark.docker
def test_a_failure_leaves_nothing(pull, engine, image, tmp_path):
    (work := tmp_path / "work").mkdir()
    assert "put your own copy at" in pull(work / "data", image, USAGE_ERROR, reply=b"another file")
    assert f"{FILES_IN_IMAGE} could not be copied" in pull(work / "data", engine, USAGE_ERROR)
    with web_server(lambda request: (404, b"")) as registry:
        absent = f"{registry.url.removeprefix('http://')}/owncloud:1"
        assert "could not be pulled" in pull(work / "data", absent, USAGE_ERROR)
    assert listing(work) == []


def archive_of(*members):
    """Each is a name, or a name, a link's type and its target."""
    with tarfile.open(fileobj=(archive := io.BytesIO()), mode="w") as tar:
        for name, kind, target in (
            each if isinstance(each, tuple) else (each, tarfile.REGTYPE, "") for each in members
        ):
            member = tarfile.TarInfo(name)
            member.type, member.linkname = kind, target
            tar.addfile(member)
    archive.seek(0)
    return archive


@pytest.mark.parametrize(
    "member", ["files/../escaped", "{tmp}/escaped", "other/escaped", ("files/copy", tarfile.LNKTYPE, "files/../secret")]
)
def test_a_path_out_of_the_folder_is_refused(tmp_path, member):
    (tmp_path / "secret").touch()
    (folder := tmp_path / "files").mkdir()
    with pytest.raises(Refusal, match="outside its folder"):
        unpack(archive_of(member.format(tmp=tmp_path) if isinstance(member, str) else member), "files", folder)
    assert listing(tmp_path) == ["files", "secret"]


def test_a_link_is_neither_made_nor_followed(tmp_path):
    (folder := tmp_path / "files").mkdir()
    members = ("files/up", tarfile.SYMTYPE, ".."), "files/up/note", ("files/pipe", tarfile.FIFOTYPE, "")
    assert unpack(archive_of(*members), "files", folder).left_out == ["files/up", "files/pipe"]
    assert listing(tmp_path) == ["files", "files/up", "files/up/note"]
