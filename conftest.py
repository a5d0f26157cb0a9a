import pytest

from tac_plugin.util.gc_freeze import gc_frozen


# Not `pytest_plugins`, which pytest refuses when another project collects these cases from an editable install.
def pytest_addoption(pluginmanager: pytest.PytestPluginManager) -> None:
    with gc_frozen():
        pluginmanager.import_plugin("tac_plugin.fixtures")
