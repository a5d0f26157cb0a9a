from tac_plugin.stacks.base import StackContext
from tac_plugin.stacks.registry import BUILT_IN_SERVICES
from tac_plugin.suites.registry import BUILT_IN


def context(settings, folder, progress=print):
    """As a run with no plugin but ours would pass it to a stack."""
    suites = {name: suite.services for name, suite in BUILT_IN.items()}
    return StackContext(settings, folder, progress, BUILT_IN_SERVICES, suites)
