"""What the finders of the laws on a single column share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

import pyarrow as pa

from tablelaw.compute.table import OpenTable
from tablelaw.laws.finders import Finder, Found, Search
from tablelaw.laws.scanning import RowLaw
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.sources.protocols import Column

MIN_ROWS = 30
# What more rows than this do, such as being NULL or negative, is a habit and no mistake.
_MAX_ERROR = Decimal("0.01")


class ColumnFinder(Finder, ABC):
    @abstractmethod
    def law(self, column: Column, cells: pa.ChunkedArray, error: float) -> RowLaw | None:
        """Return the law that all but this share of a column's sampled cells obey."""

    def propose(self, table: OpenTable, settings: DiscoverySettings) -> Iterator[RowLaw]:
        error = float(min(settings.max_error, _MAX_ERROR))
        for column in table.snapshot.info.usable_columns if table.row_count >= MIN_ROWS else ():
            cells = table.sample()[column.name]
            if len(cells) - cells.null_count >= MIN_ROWS and (
                law := self.law(column, cells, error)
            ):
                yield law

    def find(self, search: Search) -> Found:
        close = [m for m in search.proposed if m.violating_rows <= _MAX_ERROR * m.compared_rows]
        return super().find(replace(search, proposed=close))
