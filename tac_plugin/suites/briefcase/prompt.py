"""The agent's prompt: the dataset's templates, corrected where they would be untrue of this run."""

import re
from dataclasses import dataclass

from tac_plugin.agents.base import Interface
from tac_plugin.schema.settings import Settings
from tac_plugin.suites.briefcase.dataset import Dataset, Task, fill
from tac_plugin.suites.briefcase.system import HOME

PROMISED_COMMAND_SECONDS = 1200
NETWORKS = {
    "packages": "pip and apt can install packages. Nothing else on the internet can be reached.",
    "open": "The public internet can be reached.",
}
NO_FINISH_TOOL = f"When the deliverables are saved in `{HOME}`, end your work. They are collected from there."

_FINISH = r"\{(?:finish_tool_name|abandon_task_finish)\}"
_FRAME = re.compile(r"\s*(#|</?\w+>\s*$)")
_CONTENT = re.compile(r"\{(?:max_turns|scenario_overview|week_overview|task|expected_output_filenames)\}")


@dataclass(frozen=True)
class Prompt:
    system: str | None
    """None for an agent that takes no system prompt, whose brief then begins with that text."""
    brief: str
    corrections: list[str]


def build_prompt(dataset: Dataset, task: Task, interface: Interface, settings: Settings) -> Prompt:
    templates = [dataset.templates["eval_system"], dataset.templates["eval_submission"]]
    corrections = []
    # Templates are corrected before they are filled, so that a brief is never touched.
    for pattern, replacement, account in _corrections(interface, settings):
        corrected = [re.sub(pattern, replacement, template) for template in templates]
        if corrected != templates and account not in corrections:
            corrections.append(account)
        templates = corrected
    if not interface.finish:
        templates = [_without_finish_tool(template) for template in templates]
        templates[0] = f"{templates[0].rstrip()}\n\n{NO_FINISH_TOOL}\n"
        corrections.append("the agent has no finish tool, so the passages on it are left out")
    values = {
        "max_turns": settings.max_turns,
        "finish_tool_name": interface.finish,
        "abandon_task_finish": interface.abandon or interface.finish,
        "scenario_overview": task.scenario_overview,
        "week_overview": task.week_overview,
        "task": task.brief,
        "expected_output_filenames": "\n".join(f"- {name}" for name in task.deliverables),
    }
    system, brief = (fill(template, **values) for template in templates)
    if interface.takes_system_prompt:
        return Prompt(system, brief, corrections)
    return Prompt(None, f"{system.rstrip()}\n\n{brief}", corrections)


def _corrections(interface: Interface, settings: Settings) -> list[tuple[str, str, str]]:
    as_root = "commands run as root, not as `user` with sudo"
    corrections = [
        (_sentence_with("UID 1000"), f"Commands run as root, starting from `{HOME}`.", as_root),
        (" ?" + _sentence_with(r"\bsudo\b"), "", as_root),
    ]
    if interface.shell:
        corrections.append(("code_exec", interface.shell, f"the shell tool is `{interface.shell}`"))
    else:
        corrections.append(("(?:the )?`?code_exec`?(?: tool)?", "a shell", "no shell tool is named"))
    if (seconds := settings.command_timeout) != PROMISED_COMMAND_SECONDS:
        corrections.append((r"\b20[ -]minutes?", f"{seconds:g} seconds", f"a command may take {seconds:g} s"))
    if (network := settings.network or "none") != "none":
        section = r"(?ms)^## No network\n.*?(?=^## |^</|\Z)"
        corrections.append((section, f"## Network\n\n{NETWORKS[network]}\n\n", f"the network is `{network}`"))
    return corrections


def _sentence_with(pattern: str) -> str:
    """A full stop within a word, as in a version number, ends no sentence."""
    words = r"(?:[^.\n]|\.(?=\S))*"
    return rf"(?:(?<![^\n])|(?<=\. )){words}{pattern}{words}\.?"


def _without_finish_tool(template: str) -> str:
    paragraphs = []
    for paragraph in template.replace("finish summary", "last message").split("\n\n"):
        if re.search(_FINISH, paragraph):
            kept = (line for line in paragraph.split("\n") if _FRAME.match(line) or _CONTENT.search(line))
            paragraph = "\n".join(map(_without_finish_sentences, kept))
        paragraphs.append(paragraph)
    return "\n\n".join(filter(None, paragraphs))


def _without_finish_sentences(line: str) -> str:
    shortened = re.sub(_sentence_with(_FINISH), lambda found: found[0] if _CONTENT.search(found[0]) else "", line)
    return re.sub(_FINISH, "(no tool)", shortened).strip()
