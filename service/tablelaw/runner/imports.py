"""Imports the searches while the store and a table are opened, which mostly wait for databases.

Two threads can deadlock if they enter one library by different modules. So only Numba is imported
before the source's driver, and a table's steps start once the imports are done.
"""

from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from threading import Thread

from tablelaw.laws.registry import finders
from tablelaw.laws.settings import DiscoverySettings

_WITH_SUSPECTS = ("laws.dependency.useful", "compute.hybrid.reading", "suspects.finder")
_threads: dict[tuple[str, ...], Thread] = {}


def import_numba(settings: DiscoverySettings | None) -> None:
    """Return at once."""
    if settings and {"dependency", "key"} & {*settings.searched_kinds}:
        _started(("numba",), lambda: import_module("tablelaw.compute.kernels"))


def import_searches(settings: DiscoverySettings | None) -> Callable[[], None]:
    """Return the function that waits for the imports."""
    if settings is None:
        return lambda: None

    def run() -> None:
        list(finders(settings.searched_kinds, "FINDER"))
        for module in _WITH_SUSPECTS * settings.seeks_suspects:
            import_module(f"tablelaw.{module}")

    return _started((settings.keep, *settings.searched_kinds), run).join


def _started(key: tuple[str, ...], work: Callable[[], object]) -> Thread:
    earlier = list(_threads.values())

    def run() -> None:
        for thread in earlier:
            thread.join()
        # An import fails if the process is ending. Any other failure recurs in the step that cares.
        with suppress(Exception):
            # Numba would enter this package by a submodule, and a source may import it too.
            import_module("numpy.random")
            work()

    if key not in _threads:
        # It is no daemon, since a library that is still loading can crash the interpreter's exit.
        thread = Thread(target=run, name="imports", daemon=False)
        thread.start()
        _threads[key] = thread
    return _threads[key]
