"""A package index on loopback, for pip and apt, that can be made to fail."""

import hashlib
import io
import threading
import zipfile
from contextlib import contextmanager

from tests.support.web import web_server

WHEEL = "tiny_tool-1.0-py3-none-any.whl"
HANG, HANG_MIDWAY, BREAK_OFF = "hang", "hang midway", "break off"


def wheel():
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("tiny_tool.py", "print('installed')")
        archive.writestr("tiny_tool-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny-tool\nVersion: 1.0\n")
        archive.writestr("tiny_tool-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        archive.writestr("tiny_tool-1.0.dist-info/RECORD", "")
    return content.getvalue()


@contextmanager
def package_index():
    """`fault(path)` gives a status, one of the three faults above, or None. `release` lets hung requests go on."""
    content = wheel()
    files = {
        "/simple/": '<a href="tiny-tool/">tiny-tool</a>',
        "/simple/tiny-tool/": f'<a href="/files/{WHEEL}#sha256={hashlib.sha256(content).hexdigest()}">it</a>',
        "/simple/pip/": '<a href="/files/pip-1.0.tar.gz">it</a>',
        f"/files/{WHEEL}": content,
        "/files/pip-1.0.tar.gz": "a file",
    }

    def respond(request):
        fault = index.fault(request.path)
        if fault in (HANG_MIDWAY, BREAK_OFF):
            request.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: 900000\r\n\r\n" + b" " * 300_000)
        if fault in (HANG, HANG_MIDWAY):
            index.release.wait()
        if fault in (HANG_MIDWAY, BREAK_OFF):
            return ""
        return (fault, "") if isinstance(fault, int) else files.get(request.path, (404, ""))

    with web_server(respond) as index:
        index.fault, index.release = lambda path: None, threading.Event()
        index.handle_error = lambda *_: None  # clients leave
        try:
            yield index
        finally:
            index.release.set()
