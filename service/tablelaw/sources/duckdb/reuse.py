"""Keeps a connection, with what it has loaded or attached, from one snapshot to the next."""

import weakref
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Generic, Protocol, TypeVar

import duckdb

from tablelaw.budget import Budget
from tablelaw.sources.duckdb.connection import Connection, connect


class _Connected(Protocol):
    connection: Connection


Kept = TypeVar("Kept", bound=_Connected)


class CatalogPool(Generic[Kept]):
    def __init__(self, new_catalog: Callable[[Connection], Kept]) -> None:
        self._new_catalog = new_catalog
        self._idle: list[tuple[Kept, ExitStack]] = []
        weakref.finalize(self, _close_all, self._idle)

    @contextmanager
    def borrowed(self, budget: Budget, keep: Callable[[Kept], bool]) -> Iterator[Kept]:
        """Close the connection afterwards, unless the block succeeded and `keep` agrees."""
        with ExitStack() as held:
            if self._idle:
                catalog, kept = self._idle.pop()
                held.push(kept)
                catalog.connection = catalog.connection.resumed(budget)
            else:
                catalog = self._new_catalog(held.enter_context(connect(budget)))
            yield catalog
            if keep(catalog):
                # A connection that cannot be paused is closed, and its tables are read again.
                with suppress(duckdb.Error):
                    catalog.connection.pause()
                    self._idle.append((catalog, held.pop_all()))

    def close(self) -> None:
        _close_all(self._idle)


def _close_all(idle: list[tuple[Kept, ExitStack]]) -> None:
    while idle:
        idle.pop()[1].close()
