"""A real gateway process, with a scripted endpoint behind each role."""

import itertools
import json
import os
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path
from unittest import mock

import anthropic
import httpx
import httpx2
import openai

from tac_plugin.gateway import launcher
from tac_plugin.gateway.client import Gateway
from tac_plugin.schema.models import GatewayConfig, ModelConfig
from tests.support.model import MARKER_KEY, ScriptedModel

KEYS = {"agent": MARKER_KEY, "colleagues": "npc-marker-52c1d7e90ab3", "judge": "grader-marker-e84f06b1c7d2"}
RETRIES = 2
HELLO = [{"role": "user", "content": "Hello"}]
STREAMED = {"stream": True, "stream_options": {"include_usage": True}}
TOOLS = [{"type": "function", "function": {"name": "bash", "parameters": {"type": "object", "properties": {}}}}]
PIXEL = {"type": "image_url", "image_url": {"url": "data:image/png;base64,iVBORw0KGgoAAAANSUhEUgAAAAEAAAAB"}}


def watched_environment(folder):
    return {"PYTHONPATH": str(Path(__file__).with_name("watched")), "ADDRESS_LIST": str(folder / "addresses")}


class Rig:
    """`models` gives each role's ModelConfig fields. Endpoint and key default to the role's own."""

    def __init__(self, folder, endpoints, models, limits):
        self.folder = folder
        self.endpoints = endpoints
        self.files = launcher.GatewayFiles(folder)
        self.config = GatewayConfig(
            models={
                role: ModelConfig(**{"base_url": endpoints[role].url, "api_key_env": f"{role}_secret", **fields})
                for role, fields in models.items()
            },
            **{"retries": RETRIES, "backoff": 0.01, **limits},
        )
        self.gateway = Gateway(folder, os.getpid(), self.config)
        self._logs = {}
        self._numbers = itertools.count()

    def start(self):
        keys = {f"{role}_secret": key for role, key in KEYS.items()}
        first = next(iter(self.endpoints.values()))
        # Or litellm would fall back on Ollama's default address.
        usual = first.env | {"OLLAMA_API_BASE": f"http://{first.address}"}
        with mock.patch.dict(os.environ, keys | usual | watched_environment(self.folder)):
            launcher.start_once(self.files, os.getpid(), self.config)

    def reset(self):
        while self._logs:
            self._logs.popitem()[0].close()
        for endpoint in self.endpoints.values():
            endpoint.reset(lambda request: "ok")

    def open(self, role="agent", **options):
        log = self.folder / "calls" / f"{next(self._numbers)}.jsonl"
        session = self.gateway.open(role, log, **options)
        self._logs[session] = log
        return session

    def calls(self, session):
        log = self._logs[session]
        return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []

    def openai(self, token, prefix="", **options):
        """The vendor's client, on the socket that is forwarded into sandboxes."""
        transport = httpx.HTTPTransport(uds=str(self.gateway.endpoint.address), verify=False)
        http = httpx.Client(transport=transport, trust_env=False)
        return openai.OpenAI(base_url=f"http://localhost{prefix}/v1", api_key=token, http_client=http, **options)

    def anthropic(self, token, **options):
        transport = httpx2.HTTPTransport(uds=str(self.gateway.endpoint.address), verify=False)
        http = httpx2.Client(transport=transport, trust_env=False)
        options = {"api_key": token, "timeout": 120, "_strict_response_validation": True, **options}
        return anthropic.Anthropic(base_url="http://localhost", http_client=http, **options)

    def addresses(self):
        """Every host and port that the process has connected to or looked up."""
        listed = self.folder / "addresses"
        return set(listed.read_text().split()) if listed.exists() else set()


@contextmanager
def running_gateway(models, double=None, **limits):
    """`double` holds the options of every `ScriptedModel`."""
    with ExitStack() as stack:
        # pytest's own temporary paths can be too long for a socket.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tac-")))
        endpoints = {role: stack.enter_context(ScriptedModel(lambda request: "ok", **double or {})) for role in models}
        rig = Rig(folder, endpoints, models, limits)
        stack.callback(rig.gateway.stop)
        rig.start()
        yield rig
        assert rig.addresses() <= {endpoint.address for endpoint in endpoints.values()}
