"""Our own suites. Shared code reaches them only through this module."""

from tac_plugin.suites.briefcase.suite import BriefcaseSuite
from tac_plugin.suites.company import CompanySuite
from tac_plugin.suites.official.suite import OfficialSuite
from tac_plugin.suites.selfcheck import SelfcheckSuite
from tac_plugin.trial.suite import Suite

BUILT_IN: dict[str, Suite] = {
    "company": CompanySuite(),
    "official": OfficialSuite(),
    "briefcase": BriefcaseSuite(),
    "selfcheck": SelfcheckSuite(),
    "custom": Suite(),
}
REPORTS = {name: suite.report for name, suite in BUILT_IN.items()}
