"""What is done with a case, given what the run's folder holds of it: keep it, grade it again, or try it again."""

import pytest
from _pytest.runner import runtestprotocol  # pytest has no public way to run an item and hold its reports back

from tac_plugin.errors import EvidenceLacking
from tac_plugin.plugin.collection import DECLARATION
from tac_plugin.plugin.configuration import RUNTIME, show_progress
from tac_plugin.plugin.item_hooks import COURSE
from tac_plugin.plugin.outcomes import attached_to, properties, restate
from tac_plugin.runs.circuit_breaker import CircuitBreaker
from tac_plugin.runs.store import load_result
from tac_plugin.runs.tries import SUBMISSION
from tac_plugin.schema.records import Result
from tac_plugin.trial.regrading import Regrading
from tac_plugin.trial.trial import Trial


@pytest.hookimpl(tryfirst=True, specname="pytest_runtest_protocol")
def pytest_keep_stored_result(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    """It is told again, so that the JUnit file and the exit status are those of the whole run."""
    if DECLARATION not in item.stash or not (stored := _stored(item)):
        return None
    if item.config.option.tac_regrade:
        stands = stored.status != "scored" and not _has_submission(item)
    else:
        stands = stored.status != "error"
    if not stands:
        return None
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    item.stash[COURSE] = None
    verdict, ending = runtestprotocol(item, log=False, nextitem=nextitem)  # which ends its neighbours' fixtures
    suite = item.config.stash[RUNTIME].reports[stored.suite]
    restate(verdict, stored, suite)
    if not item.config.option.tac_regrade:  # errors that lay apart are not in a row now
        _breaker(item.config).record(stored)
    ending.user_properties += properties(stored, suite)
    _tell(item, [verdict, ending])
    return True


def pytest_runtest_protocol(item: pytest.Item, nextitem: pytest.Item | None) -> bool | None:
    config, option = item.config, item.config.option
    if DECLARATION not in item.stash or option.setuponly:
        return None
    # Each worker asks for itself, since one that xdist stops still runs all the cases that it has been sent.
    breaker = _breaker(config)
    if reason := breaker.reason():
        item.session.shouldstop = reason
        return True
    item.ihook.pytest_runtest_logstart(nodeid=item.nodeid, location=item.location)
    for retries_left in reversed(range(option.tac_retries + 1)):
        reports, result = _try(item, nextitem, Regrading) if option.tac_regrade else _try_what_failed(item, nextitem)
        fault = result.not_regraded or result.error
        if not (fault and retries_left) or fault.stops_run or fault.kind in ("skipped", *EvidenceLacking.KINDS):
            break
        show_progress(
            config, f"trying {result.task} again, after this {fault.kind} error: {_first_line(fault.message)}"
        )
    breaker.record(result)
    if fault and fault.stops_run:
        item.session.shouldstop = fault.message
    _tell(item, reports)
    return True


def _try_what_failed(item: pytest.Item, nextitem: pytest.Item | None) -> tuple[list[pytest.TestReport], Result]:
    if _stored(item) and _has_submission(item):
        reports, result = _try(item, nextitem, Regrading)
        if not result.not_regraded:
            return reports, result
        show_progress(item.config, f"the agent must do {result.task} again: {result.not_regraded.message}")
    return _try(item, nextitem, Trial)


def _try(
    item: pytest.Item, nextitem: pytest.Item | None, course: type[Trial]
) -> tuple[list[pytest.TestReport], Result]:
    item.stash[COURSE], own_properties = course, list(item.user_properties)
    reports = runtestprotocol(item, log=False, nextitem=nextitem)
    item.user_properties[:] = own_properties
    result = attached_to(verdict := reports[-2])
    assert result
    if result.passed and not verdict.passed:
        restate(verdict, result, item.config.stash[RUNTIME].reports[result.suite])
    return reports, result


def _tell(item: pytest.Item, reports: list[pytest.TestReport]) -> None:
    for report in reports:
        item.ihook.pytest_runtest_logreport(report=report)
    item.ihook.pytest_runtest_logfinish(nodeid=item.nodeid, location=item.location)


def _breaker(config: pytest.Config) -> CircuitBreaker:
    return CircuitBreaker(config.stash[RUNTIME].private_folder, config.option.tac_max_outages)


def _stored(item: pytest.Item) -> Result | None:
    return load_result(item.config.stash[RUNTIME].place.folder, item.stash[DECLARATION].case)


def _has_submission(item: pytest.Item) -> bool:
    return (item.config.stash[RUNTIME].place.folder / item.stash[DECLARATION].case.folder / SUBMISSION).exists()


def _first_line(message: str) -> str:
    return message.partition("\n")[0][:200]
