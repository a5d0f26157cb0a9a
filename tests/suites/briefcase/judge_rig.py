"""A `JudgeContext` with the real gateway and real sandboxes, whose judge is a scripted endpoint."""

import base64
import os
import re
import tempfile
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from tac_plugin.gateway.client import Gateway
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.schema.briefcase_settings import JudgeSettings
from tac_plugin.schema.models import GatewayConfig, ModelConfig
from tac_plugin.suites.briefcase.dataset import SUBMISSION_MARKER, Check, Dataset, Task
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.system import ENV, HOME, briefcase_system
from tests.support.model import MARKER_KEY, ScriptedModel, calls, fail

TEMPLATES = {
    "judge_system": "You grade a deliverable against a check.",
    "judge_user": "Brief: {task_markdown}\nCheck: {check_description}\nPass: {score_1_criteria}\n"
    f"Fail: {{score_0_criteria}}\n{SUBMISSION_MARKER}\nDecide now.",
}


class JudgeRig:
    def __init__(self, sandboxes, spec, gateway, private_folder, model):
        self.sandboxes, self.spec, self.gateway, self.private_folder = sandboxes, spec, gateway, private_folder
        self.model = model

    def context(self, dataset, respond=None, **settings):
        """`dataset` may be one task. `respond` becomes the judge, and earlier requests are forgotten."""
        if respond:
            self.model.reset(respond)
        return JudgeContext(
            dataset=dataset if isinstance(dataset, Dataset) else Dataset(Path(), {dataset.id: dataset}, TEMPLATES),
            settings=JudgeSettings(**settings),
            sandboxes=self.sandboxes,
            spec=self.spec,
            open_session=lambda log, max_turns: self.gateway.open("judge", log, max_turns=max_turns),
            gateway=self.gateway.endpoint,
            private_folder=self.private_folder,
            progress=print,
        )


@contextmanager
def open_judge_rig(sandboxes, *, small=False, judge=None):
    """For a module-scoped fixture. The gateway remembers a rejected key, so test that in a rig of its own.

    `small` takes the agent's usual system, which reads text files, and spares a test the mark `slow`.
    `judge` is the `ModelConfig` of a real model.
    """
    spec = SandboxSpec(system=None if small else briefcase_system(sandboxes, print), workdir=HOME, env=ENV)
    with (
        ScriptedModel(lambda request: fail(400, "no script was set")) as model,
        tempfile.TemporaryDirectory(prefix="tac-") as private,
        patch.dict(os.environ, {"TAC_TEST_JUDGE_KEY": MARKER_KEY}),
    ):
        judge = judge or ModelConfig(name="openai/scripted", base_url=model.url, api_key_env="TAC_TEST_JUDGE_KEY")
        gateway = Gateway(Path(private), os.getpid(), GatewayConfig(models={"judge": judge}, retries=0))
        try:
            yield JudgeRig(sandboxes, spec, gateway, Path(private), model)
        finally:
            gateway.stop()


def task_of(*graded, brief="Write up the deal."):
    """A task with a check C1, C2, ... for each argument, which names its files, comma-separated."""
    checks = tuple(
        Check(
            id=f"C{number}",
            task_id="t1",
            type="A",
            scoring="binary",
            files=files,
            description=f"Point C{number} is made.",
            passes=f"It gives figure {number}.",
            fails=f"It lacks figure {number}.",
        )
        for number, files in enumerate(graded, 1)
    )
    names = tuple(dict.fromkeys(name for check in checks for name in check.files))
    return Task("t1", brief, "The scenario.", "The week.", names, {}, checks, ())


def text_of(request, *roles):
    contents = [
        message.get("content") or "" for message in request["messages"] if message["role"] in roles or not roles
    ]
    return "\n".join(c if isinstance(c, str) else "\n".join(part.get("text", "") for part in c) for c in contents)


def pictures_of(request):
    parts = [
        part
        for message in request["messages"]
        if isinstance(message.get("content"), list)
        for part in message["content"]
    ]
    return [base64.b64decode(part["image_url"]["url"].partition(",")[2]) for part in parts if "image_url" in part]


def checks_of(request):
    """The ids that a harness's conversation is about."""
    return re.findall(r'<check id="(.+?)">', text_of(request, "user"))


def files_of(request):
    return re.findall(rf"- {HOME}/deliverables/(.+?), with its", text_of(request, "user"))


def verdicts(passed):
    """A reply of the judge `agent`, from check ids and booleans."""
    return calls(
        *(("verdict", {"check_id": id, "reasoning": f"Seen for {id}.", "passed": passed[id]}) for id in passed)
    )


def after_looking(respond):
    """A judge `agent` that renders the first part of each file, and then does as `respond` says."""

    def look_first(request):
        if not text_of(request, "tool"):
            return calls(*(("render", {"file": name}) for name in files_of(request)))
        return respond(request)

    return look_first


def deciding(passes=lambda check_id, request: True):
    """A judge `agent` that looks, and then gives every verdict."""
    return after_looking(lambda request: verdicts({id: passes(id, request) for id in checks_of(request)}))


def read_picture(sandbox, jpeg):
    """By OCR, in a sandbox of the briefcase system."""
    result = sandbox.run("OMP_THREAD_LIMIT=1 tesseract - - --psm 11 2>/dev/null", stdin=jpeg)
    assert result.ok
    return result.output
