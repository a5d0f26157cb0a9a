"""Which cases a run holds: by suite, by name, and by what the run can give them."""

from collections import Counter
from collections.abc import Iterable, Sequence

import pytest

from tac_plugin.errors import Refusal
from tac_plugin.plugin.bundled import argument_paths, implied_suites, suite_of
from tac_plugin.plugin.collection import DECLARATION
from tac_plugin.schema.records import Case
from tac_plugin.trial.runtime import Runtime

DEFAULT_SUITES = {"company", "custom"}


def cases_of(items: Iterable[pytest.Item]) -> dict[pytest.Item, Case]:
    return {item: item.stash[DECLARATION].case for item in items if DECLARATION in item.stash}


def choose(config: pytest.Config, collected: Sequence[Case], matching: Sequence[Case]) -> list[Case]:
    """Narrow `matching`, the cases that pytest's own `-k` and `-m` left of `collected`."""
    option = config.option
    named = set(option.tac_suite) | {suite for path in argument_paths(config) if (suite := suite_of(path))}
    named = named or implied_suites(config)
    if empty := set(option.tac_suite) - {case.suite for case in collected}:
        raise Refusal(f"No case of the suite {', '.join(sorted(empty))} was found in: {' '.join(config.args)}")
    if not option.tac_suite:
        named |= {"custom"} if named and not implied_suites(config) else set()

    if option.tac_task:
        wanted = {case for name in option.tac_task for case in _named(name, collected, named)}
        return [case for case in matching if case in wanted]
    return [case for case in matching if case.suite in (named or DEFAULT_SUITES)]


def _named(name: str, collected: Sequence[Case], named_suites: set[str]) -> list[Case]:
    from difflib import get_close_matches

    key = _spelling(name)
    found = [case for case in collected if key in (_spelling(case.task), _spelling(case.twin_of or case.task))]
    if not found:
        close = get_close_matches(key, {_spelling(case.task) for case in collected})
        raise Refusal(f"No task is called {name}." + (f" Did you mean {' or '.join(close)}?" if close else ""))
    homes = {case.suite for case in found}
    suites = named_suites or (homes if len(homes) == 1 else DEFAULT_SUITES)
    if not homes & suites:
        raise Refusal(f"The task {name} is in another suite. Add {_suite_options(homes)}.")
    return [case for case in found if case.suite in suites]


def hint_for_empty_selection(matching: Sequence[Case]) -> str | None:
    homes = {case.suite for case in matching}
    return f"No case matches in the chosen suites. Try {_suite_options(homes)}." if homes else None


def refuse_unworkable(runtime: Runtime, plan: Sequence[Case]) -> None:
    settings = runtime.settings
    if twice := [folder for folder, count in Counter(case.folder for case in plan).items() if count > 1]:
        raise Refusal(f"Two cases are called {twice[0].parent.name}. Rename one, or give it `task=` in its marker.")
    suites = {case.suite for case in plan}
    if "briefcase" in suites and not settings.judge_named:
        raise Refusal("Briefcase tasks are graded by a judge, which has to be chosen. Give --tac-grader-model.")
    if "briefcase" in suites and runtime.agent.uses_solution and not settings.briefcase.data:
        raise Refusal("AA-Briefcase-Lite has no reference solutions. Give --tac-model, or another --tac-agent.")
    if "official" not in suites:
        return
    if settings.attempts > 1:
        raise Refusal("Official graders change the sandbox, so they cannot grade twice. Leave out --tac-attempts.")
    if runtime.agent.uses_solution:
        raise Refusal("Official tasks have no reference solutions. Give --tac-model, or another --tac-agent.")


def _spelling(name: str) -> str:
    return name.lower().replace("-", "_").removeprefix("test_")


def _suite_options(suites: set[str]) -> str:
    return " or ".join(f"--tac-suite {suite}" for suite in sorted(suites))
