"""The judge `openclaw`: the real OpenClaw opens the files, and its last reply holds the verdicts."""

from pydantic import Field

from tac_plugin.agents.openclaw_config import OpenClawSettings, configuration
from tac_plugin.agents.openclaw_process import OpenClaw
from tac_plugin.agents.openclaw_system import with_openclaw
from tac_plugin.agents.traffic import GATEWAY_PORT
from tac_plugin.agents.trajectory import Trajectory
from tac_plugin.agents.trajectory_builder import TrajectoryBuilder
from tac_plugin.errors import JudgeOutage
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.judging.harness import Harness, JudgeConversation, read_settings

METHOD = """\
Open each text.txt with `read`{pictures}, and use `exec` to look further. You can make {turns} replies. When you have \
decided, reply with no tool call and with this JSON object, which has one entry for each check. No file is read for \
verdicts.

{form}"""
PICTURES = " and the pictures with `view_image`"
REMINDER = "{faults} Still without a verdict: {ids}. Reply in this form:\n\n{form}"
NOT_LOOKED = "Nothing was recorded, since you have opened no file. Open them first."
NOT_WHOLE = "Nothing was recorded, since your reply was empty or cut off. Keep each reasoning short."
REMINDERS = 1


class OpenClawJudgeSettings(OpenClawSettings):
    command_timeout: float = Field(default=300, gt=0, allow_inf_nan=False)


class OpenClawHarness(Harness):
    def __init__(self, context: JudgeContext) -> None:
        super().__init__(context)
        self._settings = read_settings(OpenClawJudgeSettings, context)

    def prepare(self) -> None:
        self.sandbox_spec(self.context.spec)

    def sandbox_spec(self, spec: SandboxSpec) -> SandboxSpec:
        return with_openclaw(self.context.sandboxes, spec, self.context.progress)

    def run(self, conversation: JudgeConversation) -> None:
        settings, collector, session = self.context.settings, conversation.collector, conversation.session
        openclaw = self._start_openclaw(conversation)
        record = TrajectoryBuilder(
            Trajectory(conversation.folder, "judge", session.model), session.follow(conversation.folder).new_calls
        )
        method = METHOD.format(
            pictures=PICTURES * settings.vision, turns=settings.max_turns, form=collector.sealed_form
        )
        message = "\n\n".join([conversation.rules, conversation.request, method])
        for _ in range(1 + REMINDERS):
            try:
                words = openclaw.tell(message, conversation.clock, record.catch_up)
            finally:
                record.catch_up()
            if not record.saw_results:
                faults = NOT_LOOKED
            else:
                faults = " ".join(collector.add_sealed(words.text)) if words.is_complete else NOT_WHOLE
            if not collector.unjudged:
                return
            message = REMINDER.format(
                faults=faults, ids=", ".join(collector.unjudged), form=collector.sealed_form
            ).strip()
        raise JudgeOutage(f"OpenClaw ended with {words.text[:200]!r}. {faults}".strip())

    def _start_openclaw(self, conversation: JudgeConversation) -> OpenClaw:
        conversation.sandbox.forward(GATEWAY_PORT, self.context.gateway.connect)
        config = configuration(
            self._settings,
            url=f"http://127.0.0.1:{GATEWAY_PORT}/v1",
            token=conversation.session.token,
            workspace=conversation.sandbox.spec.workdir,
            vision=self.context.settings.vision,
            command_timeout=self._settings.command_timeout,
        )
        return OpenClaw(conversation.sandbox, conversation.session, config, conversation.folder)
