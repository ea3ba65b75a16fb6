"""Imports the searches while a table is opened, which mostly waits for the database."""

from importlib import import_module
from threading import Thread

from tablelaw.laws.registry import finders
from tablelaw.laws.settings import DiscoverySettings

_WITH_SUSPECTS = ("laws.dependency.useful", "compute.hybrid.reading", "suspects.finder")
_started: set[tuple[str, ...]] = set()


def import_searches(settings: DiscoverySettings | None) -> None:
    """Return at once. A step that needs a module before it is ready waits for it."""
    if settings and (key := (settings.keep, *settings.searched_kinds)) not in _started:
        _started.add(key)
        # It is no daemon, since a library that is still loading can crash the interpreter's exit.
        Thread(target=_import, args=[settings], name="imports", daemon=False).start()


def _import(settings: DiscoverySettings) -> None:
    # Numba enters this package by a submodule, which can deadlock with another importer.
    import_module("numpy.random")
    list(finders(settings.searched_kinds, "FINDER"))
    for module in _WITH_SUSPECTS * settings.seeks_suspects:
        import_module(f"tablelaw.{module}")
