"""A loopback server with the calls of the Hugging Face Hub that a dataset's download makes."""

import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote, urlsplit

from tac_plugin.suites.briefcase.hub import REPOSITORY


@contextmanager
def hub_server(revisions):
    """`revisions` holds each commit's files. Names added to `server.lost` answer 404."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.paths.append(path := unquote(urlsplit(self.path).path))
            verb, revision, name = [*path.partition(f"/datasets/{REPOSITORY}/")[2].split("/", 2), "", ""][:3]
            files, status, body = revisions.get(revision), 200, b""
            if files is None or name in server.lost:
                status = 404
            elif verb == "resolve":
                body = files[name].encode()
            elif verb == "tree":
                listing = [
                    {"type": "file", "path": n, "size": len(text), "oid": _hash(text)} for n, text in files.items()
                ]
                body = json.dumps(listing).encode()
            else:
                siblings = [{"rfilename": each} for each in files]
                body = json.dumps({"id": REPOSITORY, "sha": revision, "siblings": siblings}).encode()
            self.send_response(status)
            headers = {"Content-Length": len(body), "X-Repo-Commit": revision, "ETag": f'"{_hash(body.decode())}"'}
            for header, value in headers.items():
                self.send_header(header, str(value))
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.lost = [], set()
        server.env = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_DISABLE_TELEMETRY": "1"}
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


def _hash(text):
    return hashlib.sha1(text.encode()).hexdigest()
