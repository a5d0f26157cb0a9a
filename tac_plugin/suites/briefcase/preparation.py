"""What must hold before the first briefcase case begins."""

from collections.abc import Callable, Sequence
from pathlib import Path

from tac_plugin.errors import Refusal
from tac_plugin.gateway.client import ModelSession
from tac_plugin.sandbox.spec import SandboxSpec
from tac_plugin.schema.briefcase_settings import PINNED_CHECK_COUNTS
from tac_plugin.schema.records import Case
from tac_plugin.suites.briefcase import judging
from tac_plugin.suites.briefcase.dataset import Dataset
from tac_plugin.suites.briefcase.hub import obtain
from tac_plugin.suites.briefcase.judging.context import JudgeContext
from tac_plugin.suites.briefcase.promised_software import missing_software
from tac_plugin.suites.briefcase.system import HOME, PROMISED_ENV, own_spec
from tac_plugin.trial.suite import SuiteContext
from tac_plugin.util.cache import once


def prepare(runtime: SuiteContext, plan: Sequence[Case]) -> None:
    dataset = planned_dataset(runtime, plan)
    once(runtime.private_folder / "promises", lambda: require_promised_software(runtime))
    require_working_judge(runtime, dataset)
    models = runtime.settings.gateway.models
    if "agent" in models and models["agent"].name == models["judge"].name:
        runtime.progress(f"Warning: {models['agent'].name} will judge its own work.")


def planned_dataset(runtime: SuiteContext, plan: Sequence[Case]) -> Dataset:
    """A download's cases are collected from known facts, so they are held against what arrived."""
    settings = runtime.settings.briefcase
    dataset = obtain(settings, runtime.progress)
    remedy = f"Run that folder as it is with --tac-briefcase-data {dataset.folder}, or remove it to download it again."
    if not settings.data and dataset.tasks.keys() != PINNED_CHECK_COUNTS.keys():
        raise Refusal(f"{dataset.folder / 'tasks.jsonl'} holds other tasks: {', '.join(dataset.tasks)}. {remedy}")
    for case in plan:
        if case.total not in (None, count := len(dataset.tasks[case.task].checks)):
            found = f"{count} binary checks for {case.task}, not {case.total}"
            raise Refusal(f"{dataset.folder / 'checks.jsonl'} holds {found}. {remedy}")
    return dataset


def require_promised_software(runtime: SuiteContext) -> None:
    with runtime.sandboxes.start(agents_spec(runtime)) as sandbox:
        broken = missing_software(sandbox)
    if broken:
        remedy = "Add them to the image, or leave out --tac-image."
        if not runtime.settings.image:
            remedy = "Raise tac_memory_mb or tac_processes, or remove the built systems so that they are built again."
        raise Refusal(f"The prompt promises software that does not work in the sandbox: {', '.join(broken)}. {remedy}")


def require_working_judge(runtime: SuiteContext, dataset: Dataset) -> None:
    def open_session(log: Path, max_turns: int | None) -> ModelSession:
        return runtime.gateway.open("judge", log, max_turns=max_turns)

    judging.prepare(judge_context(runtime, dataset, open_session))


def agents_spec(runtime: SuiteContext) -> SandboxSpec:
    if image := runtime.settings.image:
        return SandboxSpec(system=image, workdir=HOME, env=PROMISED_ENV, limits=runtime.settings.limits)
    return own_spec(runtime.sandboxes, runtime.settings.limits, runtime.progress)


def judge_context(
    runtime: SuiteContext, dataset: Dataset, open_session: Callable[[Path, int | None], ModelSession]
) -> JudgeContext:
    return JudgeContext(
        dataset=dataset,
        settings=runtime.settings.briefcase.judge,
        sandboxes=runtime.sandboxes,
        spec=own_spec(runtime.sandboxes, runtime.settings.limits, runtime.progress),
        open_session=open_session,
        gateway=runtime.gateway.endpoint,
        private_folder=runtime.private_folder,
        progress=runtime.progress,
    )
