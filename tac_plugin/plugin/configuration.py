"""From options to a `Runtime`, refusing what cannot work."""

import json
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeVar

import pytest
from pydantic import TypeAdapter, ValidationError

from tac_plugin.agents.base import Agent
from tac_plugin.errors import Refusal
from tac_plugin.plugin.options import NUMERIC_SETTINGS, REGRADING_OPTIONS
from tac_plugin.runs.store import load_record, new_run_folder
from tac_plugin.schema.briefcase_settings import REVISION, BriefcaseSettings, JudgeSettings
from tac_plugin.schema.models import CONNECTIONS, GatewayConfig, ModelConfig
from tac_plugin.schema.records import RunRecord
from tac_plugin.schema.roles import ROLE_WORDS
from tac_plugin.schema.sandbox_limits import Limits
from tac_plugin.schema.settings import Settings
from tac_plugin.schema.usage import Role
from tac_plugin.trial.runtime import RunPlace, Runtime
from tac_plugin.trial.suite import DefaultLimits, Suite
from tac_plugin.util.private_folder import new_private_folder
from tac_plugin.util.ranges import AMOUNT_OR_ZERO, FINITE

Extension = TypeVar("Extension")

RUNTIME = pytest.StashKey[Runtime]()
PROGRESS_PREFIX = pytest.StashKey[str]()

_NEVER_NEGATIVE = re.compile(r"_cost_per_|_token_cost|^temperature$")  # litellm's names for prices, and one more


def build_runtime(config: pytest.Config) -> Runtime:
    project_values(config, "", *NUMERIC_SETTINGS)  # refuses an impossible value, even one that this run would not use
    option, place = config.option, _place(config)
    progress = partial(show_progress, config)
    suites = _suites(config)
    if option.tac_regrade:
        settings = _settings_for_regrading(config, load_record(place.folder))
        return Runtime(
            settings,
            place,
            chosen("The run's agent", settings.agent, config.hook.pytest_tac_agents()),
            progress,
            suites,
        )
    model = option.tac_model or os.environ.get("TAC_MODEL") or None
    agent_name = option.tac_agent or ("command" if option.tac_agent_command else "react" if model else "reference")
    agent = chosen("--tac-agent", agent_name, config.hook.pytest_tac_agents())
    if not (isinstance(agent, type) and issubclass(agent, Agent)):
        raise Refusal(f"The agent `{agent_name}` must be a subclass of tac_plugin.agents.base.Agent, not {agent!r}.")
    if agent.model_use == "required" and not model:
        raise Refusal(f"The `{agent_name}` agent needs a model. Give --tac-model, or set TAC_MODEL.")
    if (agent_name == "command") != bool(option.tac_agent_command):
        raise Refusal("--tac-agent command and --tac-agent-command CMD go together.")
    if getattr(option, "dist", "no") == "each":
        raise Refusal("--dist each would run a case once a worker, into one folder. Use --tac-epochs.")
    with _checking_project():
        settings = _settings(config, agent_name, agent, model, suites)
    for suite in suites.values():
        suite.check_settings(settings)
    return Runtime(settings, place, agent, progress, suites)


def _suites(config: pytest.Config) -> dict[str, Suite]:
    offers = config.hook.pytest_tac_suites(config=config)
    names = [*(name for offer in reversed(offers) for name in offer), *config.option.tac_suite]
    suites = {name: chosen("--tac-suite", name, offers) for name in names}
    for name, suite in suites.items():
        if not (isinstance(suite, Suite) and re.fullmatch(r"\w[\w.-]*", name)):
            raise Refusal(f"The suite `{name}` must be an instance of tac_plugin.trial.suite.Suite with a plain name.")
        if unknown := suite.limits.keys() - DefaultLimits.__optional_keys__:
            raise Refusal(f"The suite `{name}` sets limits that do not exist: {', '.join(sorted(unknown))}.")
    return suites


def hold(config: pytest.Config, resource: AbstractContextManager[None]) -> None:
    """Until pytest ends."""
    stack = ExitStack()
    stack.enter_context(resource)
    config.add_cleanup(stack.close)


def uncaptured(config: pytest.Config) -> AbstractContextManager[None]:
    capture = config.pluginmanager.get_plugin("capturemanager")
    return capture.global_and_fixture_disabled() if capture else nullcontext()


def show_progress(config: pytest.Config, message: str) -> None:
    """Through standard error, the one stream of an xdist worker that reaches the terminal."""
    with uncaptured(config):
        print(f"{config.stash.get(PROGRESS_PREFIX, '')}\ntac: {message}\n", end="", file=sys.stderr, flush=True)


def chosen(option: str, name: str, offers: list[Mapping[str, Extension]]) -> Extension:
    matches = [offer[name] for offer in offers if name in offer]
    if not matches:
        raise Refusal(f"{option} {name} is unknown. Choose from: {', '.join(sorted(set().union(*offers)))}.")
    if len(matches) > 1:
        raise Refusal(f"{option} {name} is offered by {len(matches)} plugins. Rename all but one.")
    return matches[0]


@contextmanager
def _checking_project() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        faults = (f"{fault['loc'][-1] if fault['loc'] else error.title}: {fault['msg']}" for fault in error.errors())
        raise Refusal(f"A tac_ setting of the project is wrong. {'; '.join(faults)}") from None


def _settings_for_regrading(config: pytest.Config, record: RunRecord) -> Settings:
    """The run's own, but for what the command line says about grading."""
    if record.imported:
        raise Refusal("An imported run holds no work to grade.")
    option, stored = config.option, record.settings
    given = {name for arg in config.invocation_params.args if (name := str(arg).partition("=")[0]).startswith("--tac-")}
    if fixed := sorted(given - REGRADING_OPTIONS):
        raise Refusal(f"{', '.join(fixed)} cannot change once the agent has worked. Regrading takes it from the run.")
    models, briefcase = dict(stored.gateway.models), stored.briefcase
    with _checking_project():
        if "--tac-grader-model" in given:
            models["judge"] = _model(config, "judge", option.tac_grader_model)
        if given & {"--tac-grader-model", "--tac-judge"}:
            harness = option.tac_judge if "--tac-judge" in given else briefcase.judge.harness
            judge = _briefcase(config).judge.model_copy(update={"harness": harness})
            briefcase = briefcase.model_copy(update={"judge": judge})
        gateway = _gateway(config, models)
    if data := _existing_folder(config, "--tac-briefcase-data"):
        briefcase = briefcase.model_copy(update={"data": data})
    changes = {
        "gateway": gateway,
        "briefcase": briefcase,
        "judge_named": stored.judge_named or "--tac-grader-model" in given,
        "scoring": option.tac_scoring if "--tac-scoring" in given else stored.scoring,
        "source": _existing_folder(config, "--tac-source") or stored.source,
        "source_data": _existing_folder(config, "--tac-source-data") or stored.source_data,
        "phase_timeout": option.tac_phase_timeout if "--tac-phase-timeout" in given else stored.phase_timeout,
        "run_cost_limit": option.tac_run_cost_limit,
    }
    return stored.model_copy(update=changes)


def _gateway(config: pytest.Config, models: dict[Role, ModelConfig]) -> GatewayConfig:
    patience = project_values(config, "tac_model_", "retries", "backoff", "timeout")
    workers = getattr(config, "workerinput", {}).get("workercount", 1)
    connections = config.option.tac_max_connections or max(CONNECTIONS, workers)
    return GatewayConfig(models=models, max_connections=connections, **patience)


def _settings(
    config: pytest.Config, agent_name: str, agent: type[Agent], model: str | None, suites: Mapping[str, Suite]
) -> Settings:
    option = config.option
    names: dict[Role, str | None] = {
        "agent": None if agent.model_use == "never" else model,
        "colleagues": None if option.tac_npc_model == "scripted" else option.tac_npc_model,
        "judge": option.tac_grader_model or model,
    }
    colleagues: Literal["model", "scripted", "unset"] = "model" if names["colleagues"] else "scripted"
    if names["agent"] and not option.tac_npc_model:
        colleagues = "unset"
    gateway = _gateway(config, {role: _model(config, role, name) for role, name in names.items() if name})
    passed_on = ("agent_command", "image", "network", "attempts", "scoring", "seed", "epochs", "phase_timeout")
    budgets = ("token_limit", "cost_limit", "run_cost_limit")
    limits = {name: getattr(option, f"tac_{name}") for name in ("max_turns", "time_limit", "command_timeout")}
    limits["time_limit"] = limits["time_limit"] or agent.time_limit
    given = {name: limit for name, limit in limits.items() if limit}
    return Settings(
        agent=agent_name,
        harness_settings=_project_object(config, "tac_harness_settings"),
        gateway=gateway,
        judge_named=bool(option.tac_grader_model),
        colleagues=colleagues,
        vision=not option.tac_no_vision,
        limits=TypeAdapter(Limits).validate_python(
            project_values(config, "tac_", "memory_mb", "disk_mb", "processes", "cpus")
        ),
        images=_images(config),
        service_timeout=option.tac_service_timeout,
        source=_existing_folder(config, "--tac-source"),
        source_data=_existing_folder(config, "--tac-source-data"),
        briefcase=_briefcase(config),
        suite_defaults={
            name: {limit: value for limit, value in suite.limits.items() if limit not in given}
            for name, suite in suites.items()
            if suite.limits
        },
        **{name: getattr(option, f"tac_{name}") for name in (*passed_on, *budgets)},
        **given,
    )


def _briefcase(config: pytest.Config) -> BriefcaseSettings:
    option = config.option
    if option.tac_briefcase_data and option.tac_briefcase_revision:
        raise Refusal("Give --tac-briefcase-data or --tac-briefcase-revision, not both.")
    if not re.fullmatch("[0-9a-f]{40}", revision := (option.tac_briefcase_revision or REVISION).lower()):
        raise Refusal("--tac-briefcase-revision takes a commit's whole hash, since a branch or tag can move.")
    judge = JudgeSettings(
        harness=option.tac_judge,
        harness_settings=_project_object(config, "tac_judge_harness_settings"),
        **project_values(config, "tac_judge_", "window", "retries", "max_turns", "timeout", "concurrency", "vision"),
    )
    return BriefcaseSettings(data=_existing_folder(config, "--tac-briefcase-data"), revision=revision, judge=judge)


def _model(config: pytest.Config, role: Role, name: str) -> ModelConfig:
    # A judge that defaults to the agent's model is found where that model is, at its price.
    borrowed = role == "judge" and not config.option.tac_grader_model
    prefix = f"tac_{ROLE_WORDS[role]}_"
    address = project_values(config, "tac_agent_", "base_url", "api_key_env") if borrowed else {}
    address |= project_values(config, prefix, "base_url", "api_key_env")
    parameters = _project_object(config, f"{prefix}settings")
    if borrowed:
        agents = _project_object(config, "tac_agent_settings")
        parameters = {name: price for name, price in agents.items() if "cost" in name} | parameters
    if role == "agent" and config.option.tac_temperature is not None:
        parameters["temperature"] = config.option.tac_temperature
    return ModelConfig(name=name, settings=parameters, **address)


def _project_object(config: pytest.Config, name: str) -> dict[str, Any]:
    try:
        table = dict(json.loads(config.getini(name) or "{}"))
    except (ValueError, TypeError) as error:
        raise Refusal(f"{name} must be a JSON object: {error}") from None
    for key, value in table.items():
        _check_numbers(f"{key} in {name}", value, bool(_NEVER_NEGATIVE.search(key)))
    return table


def _check_numbers(name: str, value: object, never_negative: bool) -> None:
    """Python's JSON reader takes NaN and Infinity."""
    if isinstance(value, dict | list):
        for each in value.values() if isinstance(value, dict) else value:
            _check_numbers(name, each, never_negative)
    elif never_negative and value is not None:
        AMOUNT_OR_ZERO.read(name, value)
    elif isinstance(value, float):
        FINITE.read(name, value)


def project_values(config: pytest.Config, prefix: str, *names: str) -> dict[str, Any]:
    try:
        return {name: _parsed(prefix + name, text) for name in names if (text := config.getini(prefix + name))}
    except TypeError as error:
        raise Refusal(f"{error}. Put the value in quotes.") from None


def _parsed(name: str, text: str) -> object:
    return NUMERIC_SETTINGS[name][0].read(name, text) if name in NUMERIC_SETTINGS else text


def _images(config: pytest.Config) -> dict[str, str]:
    given = [*config.getini("tac_images"), *config.option.tac_use_image]
    if wrong := [each for each in given if not all(each.partition("="))]:
        raise Refusal(f"An image is overridden as ROLE=IMAGE, not as {wrong[0]}.")
    return {role.strip(): image.strip() for role, _, image in (each.partition("=") for each in given)}


def _folder(config: pytest.Config, option: str) -> Path | None:
    given = config.getoption(option)
    return (config.invocation_params.dir / Path(given).expanduser()).resolve() if given else None


def _existing_folder(config: pytest.Config, option: str) -> Path | None:
    if (folder := _folder(config, option)) and not folder.is_dir():
        raise Refusal(f"{option} must be a folder, and {folder} is none.")
    return folder


def _place(config: pytest.Config) -> RunPlace:
    if told := getattr(config, "workerinput", {}).get("tac_place"):
        return RunPlace.model_validate_json(told)
    folder = _folder(config, "--tac-out") or new_run_folder(config.invocation_params.dir)
    if config.option.tac_resume and not config.option.tac_out:
        raise Refusal("--tac-resume needs the run's folder. Give --tac-out DIR.")
    return RunPlace(folder=folder, private_folder=new_private_folder(), owner_pid=os.getpid())
