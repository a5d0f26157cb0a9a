import pytest

from tests.support.model import ScriptedModel
from tests.trial.support import Obedient


@pytest.fixture
def model(sandboxes):
    with ScriptedModel(Obedient()) as endpoint:
        yield endpoint
