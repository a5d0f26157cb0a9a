"""Quick cases that prove an installation."""

from tac_plugin.stacks.suite_services import SuiteServices
from tac_plugin.suites import BUNDLED_CASES
from tac_plugin.trial.suite import Suite


class SelfcheckSuite(Suite):
    cases = BUNDLED_CASES / "selfcheck"
    services = SuiteServices(accepts_vendor_data=True)
    grades_saved_state_only = True
