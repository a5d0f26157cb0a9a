"""The agent `openclaw`: the real OpenClaw, at work in the case's sandbox."""

from tac_plugin.agents.base import Agent, Assignment, Interface, RunContext, Stop
from tac_plugin.agents.openclaw_config import OpenClawSettings, configuration
from tac_plugin.agents.openclaw_download import archive
from tac_plugin.agents.openclaw_process import OpenClaw
from tac_plugin.agents.openclaw_system import ensure_openclaw, with_openclaw
from tac_plugin.agents.traffic import gateway_env, recording_traffic
from tac_plugin.agents.validation import read_harness_settings
from tac_plugin.sandbox.spec import SandboxSpec

HOW_IT_ENDS = """\
Nobody answers questions here: your first reply without a tool call hands in your work. A program that must outlive \
the command that starts it needs `setsid`."""


class OpenClawAgent(Agent):
    model_use = "required"
    interface = Interface(shell="exec")

    @classmethod
    def prepare(cls, runtime: RunContext) -> None:
        read_harness_settings(OpenClawSettings, runtime.settings.harness_settings, "OpenClaw")
        archive(runtime.progress)

    @classmethod
    def equip(cls, runtime: RunContext, spec: SandboxSpec) -> SandboxSpec:
        return with_openclaw(runtime.sandboxes, spec, runtime.progress)

    def __init__(self, assignment: Assignment) -> None:
        super().__init__(assignment)
        assert assignment.model
        sandbox, settings = assignment.sandbox, assignment.settings
        ensure_openclaw(sandbox, assignment.progress)
        config = configuration(
            OpenClawSettings.model_validate(settings.harness_settings),
            url=gateway_env(assignment, adapted=True)["OPENAI_BASE_URL"],
            token=assignment.model.token,
            workspace=sandbox.spec.workdir,
            vision=settings.vision,
            command_timeout=settings.command_timeout,
        )
        self._openclaw = OpenClaw(sandbox, assignment.model, config, assignment.folder)
        self._briefing = [assignment.describe_services(), HOW_IT_ENDS]

    def work(self, message: str) -> Stop:
        assignment = self.assignment
        message, self._briefing = "\n\n".join(filter(None, [message.strip(), *self._briefing])), []
        with recording_traffic(assignment):
            reply = self._openclaw.tell(message, assignment.clock, assignment.check)
        return Stop("submitted" if reply.is_complete else "no_action", reply.text)
