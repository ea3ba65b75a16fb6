"""Imports the searches while a table is opened, which mostly waits for the database."""

from functools import cache
from importlib import import_module
from threading import Thread

from tablelaw.laws.registry import finders
from tablelaw.laws.settings import DiscoverySettings

_WITH_SUSPECTS = ("laws.dependency.useful", "compute.hybrid.reading", "suspects.finder")


def import_searches(settings: DiscoverySettings | None) -> None:
    """Return at once. A step that needs a module before it is ready waits for it."""
    if settings is not None:
        _start(tuple(settings.searched_kinds), settings.seeks_suspects)


@cache
def _start(kinds: tuple[str, ...], with_suspects: bool) -> None:
    def run() -> None:
        # Numba enters this package by a submodule, which can deadlock with another importer.
        import_module("numpy.random")
        list(finders(kinds, "FINDER"))
        for module in _WITH_SUSPECTS * with_suspects:
            import_module(f"tablelaw.{module}")

    # It is no daemon, since a library that is still loading can crash the interpreter's exit.
    Thread(target=run, name="imports", daemon=False).start()
