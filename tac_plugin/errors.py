"""The faults that the harness tells apart. `tac_plugin.trial.policy` decides what each does to a score."""


class BadDeliverable(Exception):
    """Something that the agent controls is missing or unreadable. It costs points and is never an error."""


class Refusal(Exception):
    """A request that cannot work. The message names the remedy."""


class NotBuilt(Exception):
    """`tac-eval doctor` has met something large that would have to be pulled or built first."""


class Outage(Exception):
    """A fault that is not the agent's, so the case ends with no score."""

    kind = "harness"
    stops_run = False


class SandboxOutage(Outage):
    kind = "sandbox"


class ServiceOutage(Outage):
    kind = "service"


class EngineOutage(Outage):
    kind = "engine"


class NetworkOutage(Outage):
    kind = "network"


class ModelOutage(Outage):
    kind = "model"


class ModelRejected(ModelOutage):
    """A bad key, an unknown model or a spent quota, which every later case would meet too."""

    stops_run = True


class OverBudget(ModelRejected):
    """The run has spent its dollars. Unlike a case's own limits, that says nothing of the agent."""

    kind = "budget"


class ColleagueOutage(Outage):
    kind = "colleague"


class JudgeOutage(Outage):
    kind = "judge"


class JudgeFailed(JudgeOutage):
    """A briefcase check was left without a valid verdict."""

    kind = "judge_failed"


class GraderOutage(Outage):
    kind = "grader"


class DeadlinePassed(Outage):
    kind = "deadline"


class DiskFull(Outage):
    kind = "disk"
    stops_run = True


class EvidenceLacking(Outage):
    """Saved work cannot be graded again."""

    KINDS = ("evidence", "inputs")
    kind = "evidence"


class InputsChanged(EvidenceLacking):
    kind = "inputs"


class MalformedCase(Outage):
    kind = "case"
