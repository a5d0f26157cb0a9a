import pytest

from tac_plugin.stacks.compose.compose_file import compose_files
from tac_plugin.stacks.compose.memory import SANDBOX_MB, engine_mb, worker_mb
from tac_plugin.suites.official.manifest import manifest
from tests.support.project import Project

PROCESSORS = 10_000

# Loaded with -p, so that nothing but an option switches the plugin on.
REPORTER = """
import pytest

@pytest.hookimpl(tryfirst=True)
def pytest_configure(config):
    pytest.exit(f"workers={config.option.numprocesses}.")
"""


def test_a_worker_needs_the_memory_of_its_largest_case():
    vendor = {name: file.memory_mb for name, file in compose_files("vendor").items()}
    assert worker_mb("vendor", [(), ("owncloud",)]) == SANDBOX_MB + vendor["owncloud"]


@pytest.mark.docker
@pytest.mark.parametrize(
    ("options", "need"),
    [
        (["--tac-services=compose"], ("embedded", [])),
        (
            ["--tac-suite=official", "--tac-task=hr_salary_analysis"],
            ("vendor", [manifest()["hr-salary-analysis"].services]),
        ),
        (["--tac-task=sde-create-new-repo"], ("vendor", [manifest()["sde-create-new-repo"].services])),
        (["--tac-task=admin-remove-pages-pdf"], None),
        (["--tac-suite=official", "--tac-services=embedded"], None),
    ],
)
def test_n_auto_is_capped_by_the_engines_memory_on_compose_only(tmp_path, engine, options, need):
    project = Project(tmp_path, {"reporter.py": REPORTER}, conftest="")
    outcome = project.pytest(
        "-p", "reporter", "-nauto", "--maxprocesses=1", *options, env={"PYTEST_XDIST_AUTO_NUM_WORKERS": str(PROCESSORS)}
    )
    expected = max(engine_mb() // worker_mb(*need), 1) if need else PROCESSORS
    assert f"workers={expected}." in outcome.output
