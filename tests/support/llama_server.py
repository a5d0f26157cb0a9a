"""llama.cpp's server with a small model, and what its own log says of each request."""

import os
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path

from tests.support.tools import missing

TEMPLATE = Path(__file__).with_name("chat_template.jinja")
LISTENING = re.compile(r"server is listening on (http://\S+)")
REQUEST = re.compile(
    r"error: request \((?P<refused>\d+) tokens\) exceeds the available context size"
    r"|prompt eval time = .*? / +(?P<uncached>\d+) tokens.*\n"
    r" +eval time = .*? / +(?P<completion>\d+) tokens(?s:.*?)"
    r"stop processing: n_tokens = (?P<held>\d+)"
)


@dataclass
class Request:
    answered: bool
    prompt_tokens: int
    cached_tokens: int = 0
    completion_tokens: int = 0


class LlamaServer:
    def __init__(self, log, window):
        program, model = (
            os.environ.get(name) or missing(f"{name} is not set; `eval $(.ci/llama)` installs llama.cpp and a model")
            for name in ("TAC_LLAMA_SERVER", "TAC_LLAMA_MODEL")
        )
        self._log = log
        self._command = [
            *(program, "--model", model, "--chat-template-file", TEMPLATE, "--ctx-size", str(window)),
            *("--host", "127.0.0.1", "--port", "0", "--offline"),
            *("--parallel", "1", "--threads", "1", "--temp", "0", "--n-predict", "64"),
        ]

    def __enter__(self):
        with self._log.open("w") as output:
            self._process = subprocess.Popen(self._command, stdout=output, stderr=output)
        deadline = time.monotonic() + 120
        while not (listening := LISTENING.search(self._log.read_text())):
            if self._process.poll() is not None or time.monotonic() > deadline:
                self.__exit__()
                raise AssertionError(f"llama-server did not start:\n{self._log.read_text()}")
            time.sleep(0.05)
        self.url = listening[1]
        return self

    def __exit__(self, *_):
        self._process.terminate()
        try:
            self._process.wait(60)
        finally:
            self._process.kill()

    def requests(self):
        """In order. The log is written in the background, so it is whole only once the server has stopped."""
        return [_request(match) for match in REQUEST.finditer(self._log.read_text())]


def _request(match):
    if match["refused"]:
        return Request(False, int(match["refused"]))
    completion = int(match["completion"])
    # The last token of a reply is never fed back, so the server does not hold it.
    prompt = int(match["held"]) + 1 - completion
    return Request(True, prompt, prompt - int(match["uncached"]), completion)
