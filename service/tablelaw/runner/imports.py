"""Imports the searches while a table is opened, which mostly waits for the database.

Two threads can deadlock if they enter one library by different modules. So the source's driver is
imported before, and a table's steps start only afterwards.
"""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from threading import Thread

from tablelaw.laws.registry import finders
from tablelaw.laws.settings import DiscoverySettings

_WITH_SUSPECTS = ("laws.dependency.useful", "compute.hybrid.reading", "suspects.finder")
_threads: dict[tuple[str, ...], Thread] = {}


def import_searches(settings: DiscoverySettings | None) -> Callable[[], None]:
    """Start the imports, and return the function that waits for them."""
    if settings is None:
        return lambda: None
    if (key := (settings.keep, *settings.searched_kinds)) not in _threads:
        # It is no daemon, since a library that is still loading can crash the interpreter's exit.
        thread = Thread(target=_import, args=[settings], name="imports", daemon=False)
        thread.start()
        _threads[key] = thread
    return _threads[key].join


def _import(settings: DiscoverySettings) -> None:
    # An import fails if the process is ending. Any other failure recurs in the step that cares.
    with suppress(Exception):
        # Numba would enter this package by a submodule, and a source may import it too.
        import_module("numpy.random")
        list(finders(settings.searched_kinds, "FINDER"))
        for module in _WITH_SUSPECTS * settings.seeks_suspects:
            import_module(f"tablelaw.{module}")
