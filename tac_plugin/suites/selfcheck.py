"""Quick cases that prove an installation."""

from tac_plugin.trial.suite import Suite


class SelfcheckSuite(Suite):
    pass
