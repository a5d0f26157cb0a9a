"""What the briefcase suite adds: its dataset, its larger system and its judge."""

from tac_plugin.doctor.choice import Choice
from tac_plugin.doctor.workstation import NotBuilt
from tac_plugin.suites.briefcase import preparation
from tac_plugin.suites.briefcase.dataset import Dataset


def check_dataset(choice: Choice) -> str:
    if not (dataset := _dataset(choice)):
        return "the run will download it, which is not tried here"
    return f"{len(dataset.tasks)} task(s) in {dataset.folder}"


def check_software(choice: Choice) -> str:
    preparation.require_promised_software(choice.runtime)
    if dataset := _dataset(choice):
        preparation.require_working_judge(choice.runtime, dataset)
        return "all that the prompt promises works, and so do the judge's converters"
    return "all that the prompt promises works"


def _dataset(choice: Choice) -> Dataset | None:
    try:
        return preparation.planned_dataset(choice.runtime, [case for case in choice.plan if case.suite == "briefcase"])
    except NotBuilt:
        return None
