"""AA-Briefcase-Lite, as a suite."""

from tac_plugin.suites.briefcase.report import BriefcaseReport
from tac_plugin.trial.suite import Suite


class BriefcaseSuite(Suite):
    report = BriefcaseReport()
