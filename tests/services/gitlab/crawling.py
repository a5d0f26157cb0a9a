"""Reading the pages over plain HTTP, and following their links."""

import re
from collections import deque
from html.parser import HTMLParser

import httpx

from tac_plugin.services.base import PASSWORD as ROOT_PASSWORD
from tests.services.gitlab.support import PASSWORD


class Document(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.response, self.elements, self.text = response, [], ""
        if response.headers["content-type"].startswith("text/html"):
            self.feed(response.text)

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs)))

    def handle_data(self, data):
        self.text += data

    @property
    def token(self):
        return next(attrs["content"] for _, attrs in self.elements if attrs.get("name") == "csrf-token")

    @property
    def addresses(self):
        return [attrs[name] for _, attrs in self.elements for name in ("href", "src") if name in attrs]


class Visitor(httpx.Client):
    def __init__(self, url):
        super().__init__(base_url=url, follow_redirects=True, trust_env=False, verify=False)

    def read(self, address):
        return Document(self.get(address))

    def send_form(self, address, **fields):
        return self.post(address, data={"authenticity_token": self.read("/explore").token, **fields})

    def sign_in(self, username):
        password = ROOT_PASSWORD if username == "root" else PASSWORD
        self.send_form("/users/sign_in", **{"user[login]": username, "user[password]": password}).raise_for_status()

    def crawl(self, start, kind_of=str):
        """Every page that links lead to, or one of each kind. Yields its address, where that was found, and the page."""
        queue, seen = deque([(start, "")]), {kind_of(start)}
        while queue:
            address, source = queue.popleft()
            yield address, source, (document := self.read(address))
            for found in document.addresses:
                found = found.partition("#")[0]
                if found.startswith("/") and not found.startswith("//") and kind_of(found) not in seen:
                    seen.add(kind_of(found))
                    queue.append((found, address))


def shape(address):
    """What the addresses of one kind of page share, whatever the ref, file, number or value in the query."""
    path, _, query = address.partition("?")
    if path == "/users/sign_in":
        return path
    path = re.sub(r"/-/(tree|blob|raw|blame|edit|new|commits?|archive|graphs)/[^/]+(/?).*", r"/-/\1\2", path)
    return re.sub(r"/\d+\b", "/N", path), query.partition("=")[0]
