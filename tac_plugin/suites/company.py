"""Our twins of TheAgentCompany's tasks."""

from tac_plugin.reporting.suite_report import SuiteReport
from tac_plugin.schema.records import Outcome, RunRecord
from tac_plugin.trial.suite import Suite


class CompanyReport(SuiteReport):
    def notes(self, record: RunRecord, outcomes: list[Outcome]) -> list[str]:
        return ["Company tasks are twins of the official ones. Their scores are not leaderboard scores."]


class CompanySuite(Suite):
    report = CompanyReport()
