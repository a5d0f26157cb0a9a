import json
import subprocess

import httpx

from tac_plugin.services.plane.account import PUBLISHED_KEY
from tests.support.project import TAC_EVAL


def test_serve_prints_one_line_of_loopback_urls_that_hold_the_company():
    with subprocess.Popen([*TAC_EVAL, "serve", "--json"], stdout=subprocess.PIPE, text=True) as process:
        try:
            urls = json.loads(process.stdout.readline())
            assert set(urls) == {"owncloud", "rocketchat", "gitlab", "plane"}
            assert all(url.startswith("http://127.0.0.1:") for url in urls.values())
            with httpx.Client(trust_env=False) as http:
                login = ("theagentcompany", "theagentcompany")
                file = http.get(
                    f"{urls['owncloud']}/remote.php/webdav/Documents/People/staff_directory.xlsx", auth=login
                )
                session = http.post(f"{urls['rocketchat']}/api/v1/login", data={"user": login[0], "password": login[1]})
                projects = http.get(f"{urls['gitlab']}/api/v4/projects").json()
                tracked = http.get(
                    f"{urls['plane']}/api/v1/workspaces/tac/projects/", headers={"X-API-Key": PUBLISHED_KEY}
                )
            assert "root/waypost" in [project["path_with_namespace"] for project in projects]
            assert {project["identifier"] for project in tracked.json()["results"]} == {"SRV", "WEB"}
            assert (file.content[:2], session.json()["status"]) == (b"PK", "success")
        finally:
            process.terminate()
        assert (process.stdout.read(), process.wait()) == ("", 0)
