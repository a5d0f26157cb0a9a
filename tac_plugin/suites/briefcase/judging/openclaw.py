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
from tac_plugin.suites.briefcase.court import Court
from tac_plugin.suites.briefcase.judging.harness import Harness, Hearing, read_settings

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
    def __init__(self, court: Court) -> None:
        super().__init__(court)
        self._settings = read_settings(OpenClawJudgeSettings, court)

    def prepare(self) -> None:
        self.equip(self.court.spec)

    def equip(self, spec: SandboxSpec) -> SandboxSpec:
        return with_openclaw(self.court.sandboxes, spec, self.court.progress)

    def hear(self, hearing: Hearing) -> None:
        settings, docket, session = self.court.settings, hearing.docket, hearing.session
        openclaw = self._seat(hearing)
        record = TrajectoryBuilder(
            Trajectory(hearing.folder, "judge", session.model), session.follow(hearing.folder).new_calls
        )
        method = METHOD.format(pictures=PICTURES * settings.vision, turns=settings.max_turns, form=docket.sealed_form)
        message = "\n\n".join([hearing.rules, hearing.request, method])
        for _ in range(1 + REMINDERS):
            try:
                words = openclaw.tell(message, hearing.clock, record.catch_up)
            finally:
                record.catch_up()
            if not record.saw_results:
                faults = NOT_LOOKED
            else:
                faults = " ".join(docket.enter_sealed(words.text)) if words.is_whole else NOT_WHOLE
            if not docket.unjudged:
                return
            message = REMINDER.format(faults=faults, ids=", ".join(docket.unjudged), form=docket.sealed_form).strip()
        raise JudgeOutage(f"OpenClaw ended with {words.text[:200]!r}. {faults}".strip())

    def _seat(self, hearing: Hearing) -> OpenClaw:
        hearing.sandbox.forward(GATEWAY_PORT, self.court.gateway.connect)
        config = configuration(
            self._settings,
            url=f"http://127.0.0.1:{GATEWAY_PORT}/v1",
            token=hearing.session.token,
            workspace=hearing.sandbox.spec.workdir,
            vision=self.court.settings.vision,
            command_timeout=self._settings.command_timeout,
        )
        return OpenClaw(hearing.sandbox, hearing.session, config, hearing.folder)
