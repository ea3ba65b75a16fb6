"""How laws are discovered: in one table, or among all the tables of a source."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Protocol, Self

from tablelaw.compute.table import OpenTable
from tablelaw.findings.evidence import Observation
from tablelaw.findings.laws import Measured
from tablelaw.findings.tables import ColumnProfile
from tablelaw.laws.protocols import Law
from tablelaw.laws.scanning import AggregateLaw
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.sources.protocols import TableName


@dataclass(frozen=True, slots=True)
class Search:
    """What a finder has to go by."""

    table: OpenTable
    settings: DiscoverySettings
    proposed: Sequence[Measured] = ()
    """Its own proposals, counted over all rows."""
    found: Mapping[str, Sequence[Measured]] = field(default_factory=dict)
    """What the finders before it in the registry have reported, by kind."""
    previous: Sequence[Law] = ()
    """The laws of its kinds that the last run knew. The runner measures them again."""
    recounted: Sequence[Measured] = ()
    """Those of `previous` that were counted along with the proposals."""

    def holding(self, counted: Iterable[Measured]) -> list[Measured]:
        """Return those that compared some rows, and are within `max_error`."""
        return [each for each in counted if each.compared_rows and self.settings.allows(each)]


@dataclass(frozen=True, slots=True)
class Found:
    laws: Mapping[str, Sequence[Measured]]
    """By kind, the best first."""
    observations: Sequence[Observation] = ()
    columns: Sequence[ColumnProfile] = ()
    """The table's columns with their counts, if the search made them."""
    complete_level: int | None = None
    reason: str | None = None
    """Why the search ended early. What it found is verified all the same."""


class Finder:
    """Finds the laws of one table. The proposals of all finders are counted in one scan."""

    def propose(self, table: OpenTable, settings: DiscoverySettings) -> Iterable[AggregateLaw]:
        """Suggest laws from a sample of the rows."""
        return ()

    def find(self, search: Search) -> Found:
        """Choose what to report. By default that is each proposal that is within `max_error`."""
        laws: dict[str, list[Measured]] = {}
        for each in search.holding(search.proposed):
            laws.setdefault(each.kind, []).append(each)
        return Found(laws)


@dataclass(frozen=True, slots=True)
class SourceSearch:
    """What a finder has to go by once every table of the job has been read."""

    open: Callable[[TableName], AbstractContextManager[OpenTable]]
    """Opens one of the job's tables again, with its settings and a budget of its own."""
    settings: Mapping[TableName, DiscoverySettings]
    """The tables that were observed."""
    found: Mapping[TableName, Sequence[Measured]]
    """What the source finders before it in the registry have reported."""
    known: Mapping[TableName, Sequence[Measured]]
    """The last run's laws of its kinds, which this run has counted already."""


class SourceFinder(Protocol):
    """Finds laws between tables. One is made for each table, with no arguments."""

    def observe(self, table: OpenTable, settings: DiscoverySettings) -> None:
        """Keep what is needed of a table, while it is open for its own searches."""

    def merge(self, other: Self) -> None:
        """Take over what another has observed, which may have been in another process."""

    def find(self, search: SourceSearch) -> Mapping[TableName, Found]:
        """Return each table's laws. A `reason` leaves the table partial."""
