"""A scripted model on loopback, behind strict doubles of Anthropic's and OpenAI's APIs.

A script answers in the form of a chat completion, and the double words that answer in the API that was asked. The
rules of each API are in `providers/`.
"""

import itertools
import json
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from .providers.base import COMPLETION_TOKENS as COMPLETION_TOKENS
from .providers.base import DEFAULT_USAGE, Options, Refused, is_completion
from .providers.base import PROMPT_TOKENS as PROMPT_TOKENS
from .providers.chat import Chat
from .providers.chat_view import as_chat
from .providers.messages import Messages
from .providers.responses import Responses

MARKER_KEY = "sk-marker-7f3a9c51e0d24b68"

_APIS = {"/chat/completions": Chat, "/responses": Responses, "/messages": Messages}
_call_numbers = itertools.count(1)


@dataclass(frozen=True)
class _Delivery:
    one_piece: bool = False
    stop_after: int | None = None
    drops_connection: bool = False
    error: "Answer | None" = None
    before_event: Callable = lambda number: None


@dataclass
class Answer:
    """A body that is no chat completion is sent as it is: bytes too, for a proxy's error page."""

    body: dict | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    delivery: _Delivery = field(default_factory=_Delivery)


class _Failure(Answer):
    """An error that each vendor puts in its own shape."""


def _completion(message, finish_reason):
    choice = {"index": 0, "message": {"role": "assistant", **message}, "finish_reason": finish_reason}
    body = {"id": "scripted", "object": "chat.completion", "created": 1, "choices": [choice]}
    return Answer({**body, "usage": dict(DEFAULT_USAGE)})


def say(text, finish_reason="stop"):
    return _completion({"content": text}, finish_reason)


def call(name, /, **arguments):
    return calls((name, arguments))


def calls(*invocations, text=None):
    """Each is a tool's name and its arguments, as a dict or as the raw string to send. `text` comes before them."""
    tool_calls = [
        {
            "id": f"call_{next(_call_numbers)}",
            "type": "function",
            "function": {"name": name, "arguments": arguments if isinstance(arguments, str) else json.dumps(arguments)},
        }
        for name, arguments in invocations
    ]
    return _completion({"content": text, "tool_calls": tool_calls}, "tool_calls")


def fail(status, message="", headers=None, **fields):
    """`fields` are those of OpenAI's errors, such as `code`. Anthropic's have none."""
    return _Failure({"error": {"message": message or f"scripted {status}", **fields}}, status, headers or {})


def _delivered(answer, **how):
    answer = say(answer) if isinstance(answer, str) else answer
    return replace(answer, delivery=replace(answer.delivery, **how))


def in_one_piece(answer):
    """Plain JSON, even if a stream was asked for."""
    return _delivered(answer, one_piece=True)


def cut(answer, after, cleanly=False):
    """The connection drops after so many events (counted from the end if negative), or halfway through plain JSON.

    With `cleanly`, the HTTP body ends properly, as it does behind a proxy.
    """
    return _delivered(answer, stop_after=after, drops_connection=not cleanly)


def fail_in_stream(answer, after, error=None):
    """After so many events comes the vendor's error event. A request for no stream gets the `fail` itself."""
    return _delivered(answer, stop_after=after, error=error or fail(500))


def paused(answer, after, until):
    """Waits after so many events until the `threading.Event` is set. Plain JSON waits before its first byte."""

    def wait(number):
        assert number not in (after, None) or until.wait(120), "the stream was never released"

    return _delivered(answer, before_event=wait)


def paced(answer, seconds):
    """Waits so long before each event."""
    return _delivered(answer, before_event=lambda number: time.sleep(seconds))


def in_order(*replies):
    """A `respond` that gives each reply once, then refuses with a 400. A reply may itself be a `respond`."""
    remaining = iter(replies)

    def respond(request):
        reply = next(remaining, fail(400, "the script has no more replies"))
        return reply(request) if callable(reply) else reply

    return respond


class Held:
    """A `respond` that keeps every request waiting until `release`, or the end of the block."""

    def __init__(self, respond=lambda request: "ok"):
        self._respond = respond
        self._released = threading.Event()
        self.arrived = threading.Event()

    def __call__(self, request):
        self.arrived.set()
        assert self._released.wait(120), "the request was never released"
        return self._respond(request)

    def release(self):
        self._released.set()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.release()


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            answer, events = model._answer(self.path, request, self.headers)
            # The caller may have stopped waiting.
            with suppress(ConnectionError):
                self._send_whole(answer) if events is None else self._send_events(answer, events)
        except Exception:
            self.close_connection = True
            model._crashes.append(traceback.format_exc())

    def _start(self, answer, headers):
        self.send_response(answer.status)
        for name, value in {"Connection": "close", **headers, **answer.headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def _send_whole(self, answer):
        body = answer.body if isinstance(answer.body, bytes) else json.dumps(answer.body).encode()
        sent = body if answer.delivery.stop_after is None else body[: len(body) // 2]
        answer.delivery.before_event(None)
        length = len(body if answer.delivery.drops_connection else sent)
        self._start(answer, {"Content-Type": "application/json", "Content-Length": length})
        self.wfile.write(sent)

    def _send_events(self, answer, events):
        self._start(answer, {"Content-Type": "text/event-stream; charset=utf-8", "Transfer-Encoding": "chunked"})
        for number, event in enumerate(events):
            answer.delivery.before_event(number)
            name = f"event: {event['type']}\n" if isinstance(event, dict) and "type" in event else ""
            data = event if isinstance(event, str) else json.dumps(event, ensure_ascii=False)
            chunk = f"{name}data: {data}\n\n".encode(errors="backslashreplace")
            self.wfile.write(b"%x\r\n%b\r\n" % (len(chunk), chunk))
        if not answer.delivery.drops_connection:
            self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class ScriptedModel:
    """`respond` gets each request's body on a thread of its own, and may be replaced at any time.

    A request that the vendor would refuse never reaches `respond`, and `refusals` holds the reason. `requests`,
    `headers` and `paths` hold every request, and `tokens` the counts of each scripted reply. On a path of no known API,
    there are no rules. If `respond` raises, so does leaving the block. The options:

    thinking      Replies carry reasoning, which must come back as the vendor says.
    window        The server counts tokens, refuses a prompt of more than so many, and has a prompt cache.
    max_pictures  The most pictures in a request.
    strict_roles  Chat Completions demands Mistral's order of roles.
    extra_fields  Fields that a compatible server takes besides the vendor's.
    key           The only key that is accepted, or None if none is needed. By default any key will do.
    """

    def __init__(self, respond, **options):
        self._options = options
        self._crashes = []
        self._lock = threading.Lock()
        self.reset(respond)
        self._server = _Server(("127.0.0.1", 0), _Handler)
        self._server.model = self
        self.address = f"127.0.0.1:{self._server.server_port}"
        self.url = f"http://{self.address}/v1"
        key = options["key"] if isinstance(options.get("key"), str) else MARKER_KEY
        self.env = {
            "OPENAI_BASE_URL": self.url,
            "OPENAI_API_KEY": key,
            "ANTHROPIC_BASE_URL": f"http://{self.address}",
            "ANTHROPIC_API_KEY": key,
        }

    def reset(self, respond, **options):
        """Forgets all so far, for the next test that shares this endpoint. `options` hold until the next reset."""
        with self._lock:
            self.respond = respond
            self.requests, self.headers, self.paths, self.refusals, self.tokens = [], [], [], [], []
            self._apis = {ending: api(Options(**self._options | options)) for ending, api in _APIS.items()}

    def _answer(self, path, request, headers):
        """The answer as it goes out, and its events if it is streamed."""
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            self.paths.append(path)
            api = next((api for ending, api in self._apis.items() if urlsplit(path).path.endswith(ending)), None)
            try:
                prompt = api and _checked(api, request, headers)
            except Refused as refusal:
                self.refusals.append(refusal.message)
                error = fail(refusal.status, refusal.message, **refusal.fields)
                answer = fail_in_stream(say(None), 2, error) if refusal.in_stream else error
                body = api.empty_reply(request) if refusal.in_stream else answer.body
                return _worded(api, request, replace(answer, body=body))
        answer = self._scripted(request)
        if api is None:
            return answer, None
        if answer.status == 200 and isinstance(answer.body, dict):
            with self._lock:
                answer = replace(answer, body=self._reply(api, request, prompt, answer.body))
        return _worded(api, request, answer)

    def _scripted(self, request):
        try:
            answer = self.respond(request)
        except Exception:
            self._crashes.append(traceback.format_exc())
            return fail(400, "the script raised")
        return say(answer) if isinstance(answer, str) else answer

    def _reply(self, api, request, prompt, body):
        if is_completion(body):
            self.tokens.append(api.tokens(request, prompt, body))
            body = api.render(request, prompt, body, self.tokens[-1])
        if not api.is_reply(body):
            return body
        api.remember(request, body)
        return {"model": request["model"], **body}

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()
        assert not self._crashes, f"the model's script raised:\n{self._crashes[0]}"


def _checked(api, request, headers):
    try:
        return api.check(request, headers)
    except (AttributeError, KeyError, TypeError) as error:
        raise Refused(f"The request does not have the documented form: {error!r}") from error


def _worded(api, request, answer):
    if isinstance(answer, _Failure):
        return Answer(
            api.error(answer.status, **answer.body["error"]), answer.status, answer.headers, answer.delivery
        ), None
    delivery = answer.delivery
    error = delivery.error and _worded(api, request, delivery.error)[0]
    is_reply = answer.status == 200 and isinstance(answer.body, dict) and api.is_reply(answer.body)
    if not (is_reply and request.get("stream")) or delivery.one_piece:
        return error or answer, None
    events = list(api.events(request, answer.body))[: delivery.stop_after]
    return answer, events + (api.error_events(events, error.body) if error else [])


def by_brief(scripts):
    """A `respond` that follows, for each case, the script whose key is in its brief."""
    responders = {key: script if callable(script) else in_order(*script) for key, script in scripts.items()}

    def respond(request):
        # Some agents put a user message of their own before the brief.
        said = (str(message["content"]) for message in as_chat(request)["messages"] if message["role"] == "user")
        brief = next(text for text in said if any(key in text for key in responders))
        return responders[max((key for key in responders if key in brief), key=len)](request)

    return respond
