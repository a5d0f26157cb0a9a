"""What `tac-eval doctor` checks for this suite: its dataset, its larger system and its judge."""

from collections.abc import Sequence

from tac_plugin.errors import NotBuilt
from tac_plugin.schema.records import Case
from tac_plugin.suites.briefcase import preparation
from tac_plugin.suites.briefcase.dataset import Dataset
from tac_plugin.trial.suite import SuiteContext


def check_dataset(runtime: SuiteContext, plan: Sequence[Case]) -> str:
    if not (dataset := _dataset(runtime, plan)):
        return "the run will download it, which is not tried here"
    return f"{len(dataset.tasks)} task(s) in {dataset.folder}"


def check_software(runtime: SuiteContext, plan: Sequence[Case]) -> str:
    preparation.require_promised_software(runtime)
    if dataset := _dataset(runtime, plan):
        preparation.require_working_judge(runtime, dataset)
        return "all that the prompt promises works, and so do the judge's converters"
    return "all that the prompt promises works"


def _dataset(runtime: SuiteContext, plan: Sequence[Case]) -> Dataset | None:
    try:
        return preparation.planned_dataset(runtime, plan)
    except NotBuilt:
        return None
