"""TheAgentCompany's own tasks, as a suite."""

from tac_plugin.suites.official.report import OfficialReport
from tac_plugin.trial.suite import Suite


class OfficialSuite(Suite):
    report = OfficialReport()
