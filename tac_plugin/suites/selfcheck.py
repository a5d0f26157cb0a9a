"""Quick cases that prove an installation."""

from tac_plugin.trial.suite import BUNDLED_CASES, Suite


class SelfcheckSuite(Suite):
    cases = BUNDLED_CASES / "selfcheck"
