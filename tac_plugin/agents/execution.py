"""Where the tools' own programs run, and how a command's result is shown to an agent."""

from tac_plugin.agents.trajectory import Observation
from tac_plugin.sandbox.handle import CommandResult, Sandbox

SHOWN_LIMIT = 16_000
TOOL_PYTHON = "/usr/local/bin/python3"
OUT_OF_MEMORY = "[The sandbox ran out of memory, and a process was killed.]"


def tool_sandbox(sandbox: Sandbox) -> Sandbox:
    """The sandbox that has Chromium and Pillow: the sidecar if there is one, or else the agent's own."""
    return sandbox.sidecar.sandbox() if sandbox.sidecar else sandbox


def observe_command(result: CommandResult) -> Observation:
    shown, half = result.output, SHOWN_LIMIT // 2
    if len(shown) > SHOWN_LIMIT:
        shown = f"{shown[:half]}\n[{len(shown) - SHOWN_LIMIT + result.dropped_bytes} characters cut]\n{shown[-half:]}"
    if result.out_of_memory:
        shown += f"\n{OUT_OF_MEMORY}"
    if result.timed_out:
        shown += "\n[The command ran out of time and was ended, with all that it started.]"
    elif result.exit_code:
        shown += f"\n[exit status {result.exit_code}]"
    return Observation(shown or "[no output]", result.output)
