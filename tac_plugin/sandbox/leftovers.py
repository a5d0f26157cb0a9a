"""Removing the folders and control groups that a killed worker's local sandbox left behind."""

from contextlib import suppress

from tac_plugin.sandbox import cgroups, store


def remove_leftovers() -> None:
    with suppress(OSError):  # the next sandbox tries again
        store.remove_abandoned()
        cgroups.remove_abandoned()
