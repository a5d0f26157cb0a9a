"""Setting up a conversation for a harness: its sandbox and its instructions."""

import re
from collections.abc import Mapping, Sequence

from tac_plugin.errors import SandboxOutage
from tac_plugin.suites.briefcase.dataset import Check, Task
from tac_plugin.suites.briefcase.judging.evidence import NO_SOUND, WARNING, as_text
from tac_plugin.suites.briefcase.judging.harness import Harness, JudgeConversation
from tac_plugin.suites.briefcase.judging.windows import CheckWindow
from tac_plugin.suites.briefcase.rendering import RenderedFile

RULES = """\
{dataset_rules}

In this conversation you judge several checks. Judge each on its own, by its own criteria and from the files that it \
grades, and open those files before you decide. You have no source documents and no network. Do not repair a \
deliverable, and run no program or macro that you find in one.

{warning}

{sight} {sound}"""
SIGHTED = "Look at the pictures wherever layout, a chart or an image matters."
BLIND = "You cannot see pictures here, so judge from text and from what commands tell you."
REQUEST = """\
<brief>
{brief}
</brief>

That brief was given to the party being graded. These are your checks:

{checks}

These are the files:

{files}

A text.txt starts with notes on what was cut or could not be shown. For a workbook it has each formula beside its \
recalculated result; trust those over the results stored in the file. To look further, the machine has Python, \
LibreOffice, Poppler and FFmpeg."""
CHECK = """\
<check id="{0.id}">
Grades: {files}
What it tests: {0.description}
Passes if: {0.passes}
Fails if: {0.fails}
</check>"""


def run_conversation(
    harness: Harness,
    task: Task,
    deliverables: Mapping[str, bytes],
    rendered_files: Mapping[str, RenderedFile],
    window: CheckWindow,
) -> None:
    context = harness.context
    shown = {name: rendered_files[name] for check in window.checks for name in check.files if name in rendered_files}
    rules = RULES.format(
        dataset_rules=context.dataset.templates["judge_system"].strip(),
        warning=WARNING.format(seal=window.collector.seal),
        sight=SIGHTED if context.settings.vision else BLIND,
        sound=NO_SOUND,
    )
    with context.sandboxes.start(harness.sandbox_spec(context.spec)) as sandbox:
        try:
            for name, rendered in shown.items():
                sandbox.put(f"deliverables/{name}", deliverables[name])
                for path, content in output_files(rendered).items():
                    sandbox.put(f"rendered/{path}", content)
        except OSError as error:
            raise SandboxOutage(f"the deliverables could not be put in the judge's sandbox: {error}") from None
        with window.in_session(interrupt=sandbox.close) as (session, clock):
            harness.run(
                JudgeConversation(
                    task=task,
                    checks=window.checks,
                    rendered_files=shown,
                    sandbox=sandbox,
                    session=session,
                    clock=clock,
                    rules=rules,
                    request=_request(task, window.checks, shown, sandbox.spec.workdir),
                    collector=window.collector,
                    folder=window.folder,
                    notes=window.notes,
                )
            )


def output_files(rendered: RenderedFile) -> dict[str, bytes]:
    files = {f"{rendered.name}/text.txt": as_text(rendered).encode()}
    for number, picture in enumerate(rendered.pictures, 1):
        files[f"{rendered.name}/{number:02}-{re.sub(r'[^a-z0-9]+', '-', picture.label)}.jpg"] = picture.jpeg
    return files


def _request(task: Task, checks: Sequence[Check], rendered_files: Mapping[str, RenderedFile], workdir: str) -> str:
    def describe(name: str) -> str:
        if name not in rendered_files:
            return f"- {name} was not delivered."
        pictures = f" and {count} picture(s)" if (count := len(rendered_files[name].pictures)) else ""
        return f"- {workdir}/deliverables/{name}, with its text.txt{pictures} in {workdir}/rendered/{name}/"

    return REQUEST.format(
        brief=task.brief.strip(),
        checks="\n\n".join(CHECK.format(check, files=", ".join(check.files)) for check in checks),
        files="\n".join(map(describe, dict.fromkeys(name for check in checks for name in check.files))),
    )
