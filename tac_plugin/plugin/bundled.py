"""Finding the suites that come with the package, from a checkout or from an installation."""

import sys
from importlib.resources import files
from pathlib import Path
from types import ModuleType

import pytest

from tac_plugin.plugin.configuration import RUNTIME
from tac_plugin.runs.store import load_record

MARKER_FILE = ".tac-suites"
PROJECT_FILES = ("conftest.py", "pytest.ini", "pytest.toml", "pyproject.toml")


def suite_of(path: Path) -> str | None:
    """The bundled suite whose folder holds `path`."""
    return next((folder.name for folder in (path, *path.parents) if (folder.parent / MARKER_FILE).exists()), None)


def argument_paths(config: pytest.Config) -> list[Path]:
    return [(config.invocation_params.dir / arg.partition("::")[0]).resolve() for arg in config.args]


def implied_suites(config: pytest.Config) -> set[str]:
    """Those whose data the options name."""
    option = config.option
    given = {"official": option.tac_source, "briefcase": option.tac_briefcase_data or option.tac_briefcase_revision}
    return {suite for suite, data in given.items() if data}


def add_bundled_cases(config: pytest.Config) -> None:
    """Collect the bundled suites too when they are asked for and no path was given."""
    option, here = config.option, config.invocation_params.dir
    asked = option.tac_bundled or option.tac_task or implied_suites(config) or set(option.tac_suite) - {"custom"}
    asked = asked or (option.tac_resume and _resumes_bundled_cases(config))
    if not asked or config.args_source is pytest.Config.ArgsSource.ARGS:
        return
    if any((path / MARKER_FILE).exists() or (path / "cases" / MARKER_FILE).exists() for path in argument_paths(config)):
        return
    # Searching a folder that is no project, such as a home folder, would be slow and would run strangers' files.
    if not any((here / name).exists() for name in PROJECT_FILES) and not any(here.glob("test_*.py")):
        config.args.clear()
    config.args.append(str(files("tac_plugin.cases")))


def keep_projects_conftest(plugin: object, manager: pytest.PytestPluginManager) -> None:
    """In an editable install, the suites bring in the checkout's conftest.py, which takes the name `conftest`."""
    modules = [each for _, each in manager.list_name_plugin() if isinstance(each, ModuleType)]
    conftests = [each for each in modules if each.__name__ == "conftest"]
    if len(conftests) > 1 and plugin is conftests[-1]:
        folder = Path(conftests[-1].__file__ or "").parent
        if (folder / "cases" / MARKER_FILE).exists():
            sys.modules["conftest"] = conftests[-2]


def _resumes_bundled_cases(config: pytest.Config) -> bool:
    folder = config.stash[RUNTIME].place.folder
    return (folder / "run.json").exists() and any(case.suite != "custom" for case in load_record(folder).plan)
