"""One try of a case, as the set-up, call and teardown of a pytest item."""

import inspect
import warnings
from collections.abc import Generator
from contextlib import suppress

import pytest

from tac_plugin.errors import Outage
from tac_plugin.plugin.collection import DECLARATION
from tac_plugin.plugin.configuration import RUNTIME
from tac_plugin.plugin.grader_digest import grader_digest
from tac_plugin.plugin.outcomes import attach, properties, restate
from tac_plugin.runs.tries import save_interrupted_case
from tac_plugin.trial.trial import Trial

COURSE = pytest.StashKey[type[Trial] | None]()
"""The kind of try that comes next. None where the stored result stands."""
TRIAL = pytest.StashKey[Trial]()
OPEN_TRIAL = pytest.StashKey[Trial]()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item: pytest.Item) -> None:
    if not (declaration := item.stash.get(DECLARATION, None)):
        return
    if not (course := item.stash.get(COURSE, Trial)):
        pytest.skip("its result is stored")  # before any fixture runs
    trial = course(item.config.stash[RUNTIME], declaration.case, declaration.solution, (pytest.fail.Exception,))
    item.stash[TRIAL] = item.session.stash[OPEN_TRIAL] = trial
    assert isinstance(item, pytest.Function)
    trial.grader = grader_digest(item)
    trial.enter("setup")
    if not item.config.option.setuponly:
        trial.begin()


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem: pytest.Function) -> bool | None:
    if not (trial := pyfuncitem.stash.get(TRIAL, None)):
        return None
    parameters = inspect.signature(pyfuncitem.obj).parameters
    arguments = {name: value for name, value in pyfuncitem.funcargs.items() if name in parameters}
    trial.play(lambda: pyfuncitem.obj(**arguments))
    return True


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport(
    item: pytest.Item, call: pytest.CallInfo[None]
) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if not (trial := item.stash.get(TRIAL, None)) or (call.when == "setup" and report.passed):
        return report
    if call.when == "teardown":
        del item.stash[TRIAL]  # the item lives to the end of the run
        if report.failed:  # JUnit would count a second test case
            report.outcome, fault, report.longrepr = "passed", call.excinfo and call.excinfo.value, None
            warnings.warn(f"cleaning up after {item.name} failed: {fault!r}", stacklevel=1)
        return report
    error = call.excinfo.value if call.excinfo else None
    if isinstance(error, pytest.skip.Exception):
        result = trial.conclude(skip_reason=error.msg or "skipped")
    else:
        result = trial.conclude(error)
    suite = item.config.stash[RUNTIME].reports[result.suite]
    if call.when == "setup" and result.passed:  # an earlier grade stands, but pytest must not go on to the call
        attach(report, result)
    else:
        restate(report, result, suite)
    if result.error and result.error.kind == "harness" and call.excinfo and not isinstance(error, Outage):
        # The short style leaves out arguments and locals, which may hold a key.
        trace = call.excinfo.getrepr(style="short", tbfilter=lambda info: info.traceback.cut(path=item.path))
        report.longrepr = f"{report.longrepr}\n\n{trace}"
    item.user_properties.extend(properties(result, suite))
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_teardown(item: pytest.Item) -> Generator[None]:
    if trial := item.session.stash.get(OPEN_TRIAL, None):
        trial.limit_clean_up()  # the fixtures' finalizers may hang too
    try:
        yield
    finally:
        _close_open_trial(item.session)


@pytest.hookimpl(wrapper=True, trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> Generator[None]:
    """After Ctrl-C, no teardown has run."""
    runtime = session.config.stash[RUNTIME]
    try:
        if (trial := _close_open_trial(session)) and not trial.result and not session.config.option.setuponly:
            with suppress(OSError):
                save_interrupted_case(runtime.place.folder, trial.case)
    finally:
        if stack := getattr(runtime, "stack", None):
            stack.close()
    yield


def _close_open_trial(session: pytest.Session) -> Trial | None:
    if trial := session.stash.get(OPEN_TRIAL, None):
        del session.stash[OPEN_TRIAL]
        trial.close()
    return trial
