"""A small furnished GitLab, and ways to talk to it."""

import os
import subprocess
from datetime import date

import httpx

TODAY = date(2025, 6, 16)
PASSWORD = "correct-horse"
APP = "projects/root%2Fapp"
ADA, BEN, CLEO = 2, 3, 4
PNG = b"\x89PNG\r\n\x1a\n" + bytes(16)
FILES = {"README.md": "# App\n", "src/main.py": "def greet():\n    return 'hello'\n", "docs/read me.txt": "Grüße\n"}


class Api:
    """Each method returns the JSON of an answer, which must have the status `expect`, or else be a success."""

    def __init__(self, url, token="root-token"):
        headers = {"PRIVATE-TOKEN": token} if token else {}
        self.http = httpx.Client(base_url=f"{url}/api/v4/", headers=headers, trust_env=False, verify=False)

    def call(self, method, path, /, *, expect=None, **values):
        carried = {"params" if method in ("GET", "DELETE") else "json": values}
        response = self.http.request(method, path, **carried)
        assert response.status_code == expect if expect else response.is_success, (response, response.text)
        return response.json() if response.content else None

    def __getattr__(self, method):
        return lambda path, /, **values: self.call(method.upper(), path, **values)

    def column(self, field, path, /, **params):
        return [row[field] for row in self.get(path, **params)]

    def commit(self, branch, files, message="Change files", **values):
        """A new branch begins at main. A file whose content is None is deleted."""
        branches = self.column("name", f"{APP}/repository/branches")
        start = branch if branch in branches else "main"
        present = self.column("path", f"{APP}/repository/tree", ref=start, recursive=True) if branches else []
        actions = [
            {
                "action": "delete" if text is None else "update" if path in present else "create",
                "file_path": path,
                "content": text,
            }
            for path, text in files.items()
        ]
        where = {"branch": branch, "start_branch": start}
        return self.post(f"{APP}/repository/commits", **where, commit_message=message, actions=actions, **values)

    def propose(self, branch, files, **values):
        """Returns the path of a new merge request."""
        self.commit(branch, files)
        values = {"title": f"Merge {branch}", "target_branch": "main"} | values
        return f"{APP}/merge_requests/{self.post(f'{APP}/merge_requests', source_branch=branch, **values)['iid']}"


class Git:
    """The real git, in one folder. Returns all that it printed."""

    def __init__(self, folder, url):
        self.folder, self._url = folder, url
        folder.mkdir()

    def url(self, login="root:root-token", project="root/app.git"):
        return f"{self._url.replace('//', f'//{login}@') if login else self._url}/{project}"

    def __call__(self, *arguments, fails=False, stdin=None):
        people = {
            f"GIT_{role}_{key}": value
            for role in ("AUTHOR", "COMMITTER")
            for key, value in (("NAME", "Pat"), ("EMAIL", "pat@example.com"))
        }
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1", "GIT_TERMINAL_PROMPT": "0", **people}
        done = subprocess.run(["git", *arguments], cwd=self.folder, env=environment, input=stdin, capture_output=True)
        printed = (done.stdout + done.stderr).decode(errors="replace").strip()
        assert bool(done.returncode) == fails, printed
        return printed

    def clone(self, login="root:root-token"):
        self("clone", self.url(login), ".")

    def commit(self, name="new.txt", content=b"new\n", message="Add a file"):
        (self.folder / name).write_bytes(content)
        self("add", ".")
        self("commit", "-m", message)
        return self("rev-parse", "HEAD")


def furnish(api):
    """root/app is public, with Ada as a developer and Ben as a reporter. Cleo is a stranger. root/vault is private."""
    for name in ("Ada Okafor", "Ben Ito", "Cleo Marsh"):
        username = name.split()[0].lower()
        api.post("users", username=username, name=name, email=f"{username}@example.com", password=PASSWORD)
    api.post("projects", name="app", visibility="public", description="Greets people")
    api.post("projects", name="vault", initialize_with_readme=True)
    api.post(f"{APP}/members", user_id=ADA, access_level=30)
    api.post(f"{APP}/members", user_id=BEN, access_level=20)
    api.commit("main", FILES, "Start the app", created_at="2025-01-10T09:00:00Z")
