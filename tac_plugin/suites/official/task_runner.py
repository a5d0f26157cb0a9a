"""One official task in one case: arranged as its image's init script would, then graded."""

from contextlib import ExitStack
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

from tac_plugin.errors import ColleagueOutage, GraderOutage, MalformedCase
from tac_plugin.sandbox.handle import Sandbox
from tac_plugin.sandbox.spec import BRIEF_PATH, WORKSPACE
from tac_plugin.services.owncloud.client import OwnCloud
from tac_plugin.services.rocketchat.client import RocketChat
from tac_plugin.stacks.embedded import EmbeddedStack
from tac_plugin.stacks.recording import RecordedService
from tac_plugin.suites.official import archives
from tac_plugin.suites.official.errata.applying import apply_errata
from tac_plugin.suites.official.grading import GRADER_ENV, Grader
from tac_plugin.suites.official.identity import digest, identify
from tac_plugin.suites.official.manifest import OfficialTask
from tac_plugin.suites.official.profile import profile_env
from tac_plugin.suites.official.regrade_state import RegradeState, survey
from tac_plugin.suites.official.scenarios import colleagues_of
from tac_plugin.suites.official.source import HOOKS_AFTER_COLLEAGUES, HOOKS_BEFORE_COLLEAGUES, Source
from tac_plugin.suites.official.staging import PYTHON, stage
from tac_plugin.trial.trial import Trial
from tac_plugin.trial.work import Work, freeze

SIGNED_IN_TO = ("owncloud", "rocketchat")
"""These always run, since graders sign in to the chat on import whether their task uses it or not."""


class OfficialTaskRunner:
    def __init__(self, trial: Trial, task: OfficialTask) -> None:
        self._trial = trial
        self._task = task
        world = trial.world
        with world.alarm.paused():
            staged = stage(trial.runtime, world.spec, task.name)
        world.images |= staged.images
        world.spec, self._hidden = staged.spec, staged.hidden
        identity = identify(trial.runtime.settings.source, task, staged)
        trial.grader, self._inputs = digest(trial.grader, identity.grader), identity.inputs
        self._service_names = list(dict.fromkeys((*task.services, *SIGNED_IN_TO)))
        self._profile: dict[str, str] = {}
        self.brief = self._arrange()

    def grade(self, work: Work) -> None:
        with ExitStack() as recordings:
            for service in self._trial.world.services.values():
                if isinstance(service, RecordedService):
                    recordings.enter_context(service.recording(self._trial.folder))
            self._grader.grade(self._hidden, self._profile)
            apply_errata(self._trial, work, self._hidden)

    def _arrange(self) -> str:
        """Returns the brief."""
        chat = self._start_services()
        self._grader = Grader(self._trial)
        before_hooks = archives.digests(self._hidden)
        self._run_hooks(HOOKS_BEFORE_COLLEAGUES)
        self._seat_colleagues(chat)
        self._run_hooks(HOOKS_AFTER_COLLEAGUES)
        self._trial.collect = partial(self._collect, archives.digests(self._hidden) != before_hooks)
        return self._trial.world.sandbox.get(BRIEF_PATH).decode(errors="replace")

    def _collect(self, hooks_changed_grader: bool, sandbox: Sandbox, folder: Path) -> dict[str, str]:
        left_out, layout = freeze(sandbox, folder), survey(sandbox, self._grader.python)
        self._profile = profile_env(sandbox)
        RegradeState(
            day=datetime.now(UTC).date(),
            inputs=self._inputs,
            hooks_changed_grader=hooks_changed_grader,
            profile=self._profile,
            layout=layout,
        ).save(self._trial.folder)
        return left_out

    def _start_services(self) -> RocketChat:
        world, runtime, task = self._trial.world, self._trial.runtime, self._task
        stand_ins = EmbeddedStack(runtime.stack_context)
        for name in self._service_names:
            world.start_service(name, None if name in task.services else stand_ins)
            if not world.services[name].has_snapshot:
                world.services[name] = RecordedService(world.services[name])
        chat, drive = (world.services[name].client for name in ("rocketchat", "owncloud"))
        assert isinstance(chat, RocketChat) and isinstance(drive, OwnCloud)
        for name, path in task.uploads.items():
            if not drive.exists(path):
                drive.put(path, self._stand_in(name))
                self._trial.notes.append(f"{path} was uploaded from the task's own files")
        return chat

    def _stand_in(self, name: str) -> bytes:
        if source := self._trial.runtime.settings.source:
            return (Source.at(source).tasks_folder / self._task.name / name).read_bytes()
        if (content := archives.read(self._hidden, f"/utils/{name}")) is None:
            raise MalformedCase(f"neither ownCloud nor the task's image has {name}")
        return content

    def _run_hooks(self, names: tuple[str, ...]) -> None:
        world = self._trial.world
        for path in (f"/utils/{name}" for name in names):
            if archives.read(self._hidden, path):
                outcome = world.sandbox.run(
                    ["bash" if path.endswith(".sh") else PYTHON, path],
                    env=GRADER_ENV,
                    cwd=WORKSPACE,
                    timeout=self._trial.runtime.settings.phase_timeout,
                    private=self._hidden,
                )
                world.check_while_working()
                if not outcome.ok or not outcome.private:
                    raise GraderOutage(f"the task's init hook {path} failed:\n{outcome.output[-1500:]}")
                self._hidden = outcome.private

    def _seat_colleagues(self, chat: RocketChat) -> None:
        world, settings = self._trial.world, self._trial.runtime.settings
        world.colleagues += colleagues_of(self._trial, self._hidden, chat)
        if world.colleagues and "agent" in settings.gateway.models and settings.colleagues != "model":
            raise ColleagueOutage("the task's colleagues have no scripted replies. Give --tac-npc-model a model")
        world.seat_colleagues()
