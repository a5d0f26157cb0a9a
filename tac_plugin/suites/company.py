"""Our twins of TheAgentCompany's tasks."""

from tac_plugin.trial.suite import Suite


class CompanySuite(Suite):
    pass
