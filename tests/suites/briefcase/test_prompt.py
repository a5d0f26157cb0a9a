from dataclasses import replace

import pytest

from tac_plugin.agents.base import Interface
from tac_plugin.schema.settings import Settings
from tac_plugin.suites.briefcase.dataset import load_dataset
from tac_plugin.suites.briefcase.prompt import build_prompt
from tac_plugin.suites.briefcase.suite import BriefcaseSuite

from .small_week import SUBMISSION, week, write

STIRRUP = Interface("code_exec", "finish", "abandon_task_finish", takes_system_prompt=True)
BRIEF = "Keep {max_turns} and \\1. Use sudo, code_exec and {finish_tool_name} for 20 minutes."


@pytest.fixture
def dataset(tmp_path):
    return load_dataset(write(tmp_path, week({"t1": 1}, {"t1": BRIEF})))


def prompt_for(dataset, interface, **settings):
    return build_prompt(dataset, dataset.tasks["t1"], interface, Settings(**BriefcaseSuite.limits | settings))


def test_only_the_user_is_corrected_for_an_agent_with_the_datasets_tools(dataset):
    prompt = prompt_for(dataset, STIRRUP)
    assert prompt.system == (
        "You have 500 steps.\n\nEnd with `finish`, and list your files.\n\nTo give up, use `abandon_task_finish`.\n\n"
        "Put doubts in your finish summary.\n"
    )
    assert prompt.brief == SUBMISSION.replace(
        "You are `user` (UID 1000) in `/home/user`. You may use `sudo` if you must.",
        "Commands run as root, starting from `/home/user`.",
    ).format(
        finish_tool_name="finish",
        abandon_task_finish="abandon_task_finish",
        scenario_overview="The scenario.",
        week_overview="The week.",
        task=BRIEF,
        expected_output_filenames="- memo.txt",
    )
    assert prompt.corrections == ["commands run as root, not as `user` with sudo"]


def test_other_tools_get_their_names(dataset):
    prompt = prompt_for(dataset, Interface("bash", "submit", takes_system_prompt=True))
    assert "Work through the `bash` tool." in prompt.brief
    assert "To give up, use `submit`." in prompt.system
    assert "the shell tool is `bash`" in prompt.corrections


def test_an_agent_with_no_finish_tool_hears_of_none(dataset):
    prompt = prompt_for(dataset, Interface())
    ours, _, rest = prompt.brief.partition(BRIEF)
    assert (prompt.system, rest) == (None, "\n- memo.txt\n")
    assert ours.startswith("You have 500 steps.")
    assert not [word for word in ("finish", "abandon", "None", "code_exec", "Your paths", "{") if word in ours]
    assert "## Submitting your work\n\nFiles go in `/home/user`.\n\n</execution_context>" in ours


def test_a_template_of_one_paragraph_keeps_its_task(dataset):
    templates = dataset.templates | {"eval_submission": "Do this: {task} Then stop. Call {finish_tool_name}. Go."}
    prompt = prompt_for(replace(dataset, templates=templates), Interface())
    assert prompt.brief.endswith(f"Do this: {BRIEF} Then stop.  Go.")


def test_other_limits_are_told_and_recorded(dataset):
    prompt = prompt_for(dataset, STIRRUP, command_timeout=90, network="packages", max_turns=7)
    assert "You have 7 steps." in prompt.system
    assert "A command ends after 90 seconds." in prompt.brief
    assert "## Network\n\npip and apt can install packages." in prompt.brief
    assert "Do not try." not in prompt.brief
    assert BRIEF in prompt.brief
    assert prompt.corrections[1:] == ["a command may take 90 s", "the network is `packages`"]
