"""AA-Briefcase-Lite, as a suite."""

from tac_plugin.trial.suite import Suite


class BriefcaseSuite(Suite):
    pass
