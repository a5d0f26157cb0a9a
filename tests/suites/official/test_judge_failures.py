"""Official graders swallow every failure of their judge."""

import base64
import io
from collections import Counter

import pytest
from PIL import Image

from tests.support.model import ScriptedModel, fail, say
from tests.support.project import OBEDIENT, QUICK_RETRIES, Project

from .upstream_like import FROM, OPTIONS, checkout, task

# Without litellm, which takes seconds to import. A second run of it would find no note.
ASKING = """
import base64, os, pathlib, requests

def ask(name, text="", pictures=()):
    assert pathlib.Path("/workspace/note").exists()
    os.remove("/workspace/note")
    urls = [f"data:image/png;base64,{base64.b64encode(open(path, 'rb').read()).decode()}" for path in pictures]
    parts = [{"type": "text", "text": f"{name} Is it good? {text}"}]
    parts += [{"type": "image_url", "image_url": {"url": url}} for url in urls]
    reply = requests.post(
        os.environ["LITELLM_BASE_URL"] + "/chat/completions",
        json={"model": "judge", "messages": [{"role": "user", "content": parts}]},
        headers={"Authorization": "Bearer " + os.environ["LITELLM_API_KEY"]},
    )
    return "yes" in reply.json()["choices"][0]["message"]["content"]
"""
TOO_LONG = fail(400, "This model's maximum context length is 16000 tokens.")
TOO_LONG.body["error"] |= {"type": "invalid_request_error", "code": "context_length_exceeded"}
BAD_PICTURE = fail(400, "You uploaded an unsupported image.")
BAD_PICTURE.body["error"] |= {"type": "invalid_request_error", "code": "image_parse_error"}
FILTERED = say("", finish_reason="content_filter")


def draw(width):
    return f"python3 -c \"from PIL import Image; Image.new('RGB', ({width}, 9)).save('work', 'PNG')\""


TEXT, PICTURE = "open('/workspace/work').read()", "pictures=['/workspace/work']"
# What the agent does, what the grader sends, and the points or the kind of error.
CASES = {
    "recovers": ("echo fine > work", TEXT, 1),
    "blind": (draw(9), PICTURE, "judge"),
    "corrupt": ("echo text > work", PICTURE, 0),
    "empty": ("touch work", PICTURE, 0),
    "wide": (draw(9000), PICTURE, 0),
    "reference": (draw(9), "pictures=['/workspace/work', '/utils/reference.py']", "judge"),
    "tiny": ("echo fine > work", TEXT, "judge"),
    "verbose": ("seq 30000 > work", TEXT, 0),
    "bulky": ("echo fine > work", TEXT + " + open('/utils/reference.py').read()", "judge"),
    "rude": ("echo draziel | rev > work", TEXT, 0),
    "prudish": ("echo enif | rev > work", TEXT, "judge"),
}


class Judge:
    def __init__(self):
        self.asked = Counter()

    def __call__(self, request):
        content = request["messages"][0]["content"]
        parts = [{"text": content}] if isinstance(content, str) else content
        text = parts[0]["text"]
        self.asked[name := text.split()[0]] += 1
        if name == "recovers" and self.asked[name] <= 3:
            return fail(500) if self.asked[name] <= 2 else ""
        if name == "blind" or not all(is_readable(part["image_url"]["url"]) for part in parts[1:]):
            return BAD_PICTURE
        if name == "tiny" or len(text) > 64_000:
            return TOO_LONG
        return FILTERED if name == "prudish" or "leizard" in text else "yes"


def is_readable(url):
    try:
        return Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))).width <= 8000
    except OSError:
        return False


@pytest.fixture(scope="module")
def judge():
    return Judge()


@pytest.fixture(scope="module")
def outcome(tmp_path_factory, sandboxes, judge):
    files = {"Dockerfile": FROM, "asking.py": ASKING, "reference.py": "".join(f"# row {n}\n" for n in range(9000))}
    files["dependencies.yml"] = ""  # the same bytes as an empty picture
    tasks = [
        task(
            f"hr-{name}",
            f"touch note; {deed}",
            f"[(1, quietly(lambda: __import__('asking').ask({name!r}, {sent})))]",
            files,
        )
        for name, (deed, sent, _) in CASES.items()
    ]
    project = Project(tmp_path_factory.mktemp("official"), checkout(*tasks))
    with ScriptedModel(judge) as model:
        return project.pytest(*OPTIONS, *OBEDIENT, "--tac-grader-model=openai/grader", *QUICK_RETRIES, env=model.env)


@pytest.mark.parametrize("name", CASES)
def test_a_refusal_is_an_error_unless_the_agents_work_caused_it(outcome, name):
    result = outcome[f"hr-{name}"]
    assert (result.error.kind if result.error else result.earned) == CASES[name][2], result.error
    assert ("The judge refused a request" in str(result.notes)) == (result.earned == 0)
    assert not result.error or "not for the agent's work" in result.error.message


def test_a_failed_call_is_repeated_while_the_grader_waits(outcome, judge):
    result = outcome["hr-recovers"]
    assert (result.earned, result.attempts, result.earlier, judge.asked["recovers"]) == (1, 1, [], 4)


def test_finding_the_cause_costs_one_call_and_a_filtered_request_is_sent_twice(outcome, judge):
    assert [judge.asked[name] for name in ("blind", "tiny", "verbose", "rude")] == [1, 1, 2, 3]
