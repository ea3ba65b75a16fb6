"""A table that is open for analysis, as each step of a job receives it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Self

import pyarrow as pa
from sqlalchemy import func, select

from tablelaw.budget import Budget
from tablelaw.compute.choice import choose_engine
from tablelaw.compute.counts import Counts
from tablelaw.errors import MemoryLimitError
from tablelaw.findings.tables import ColumnProfile, EngineName
from tablelaw.sources.protocols import Snapshot


def column_profiles(snapshot: Snapshot) -> list[ColumnProfile]:
    """Return what is known of the columns before any row is read."""
    return [
        ColumnProfile(column.name, column.data_type, skipped_reason=column.skipped_reason)
        for column in snapshot.info.columns
    ]


@dataclass(slots=True)
class OpenTable:
    """No step receives an empty table."""

    snapshot: Snapshot
    budget: Budget
    engine: EngineName
    row_count: int
    may_switch: bool = False
    _counts: dict[tuple[str, ...], Counts] = field(default_factory=dict)
    _sample: pa.Table | None = None
    _first_rows: pa.Table | None = None

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        budget: Budget,
        engine: EngineName | Literal["auto"],
        rows: int | None = None,
    ) -> Self:
        """Count the rows, since a view or a filter has no estimate, and choose the engine."""
        if rows is None:
            [(rows,)] = snapshot.rows(select(func.count()).select_from(snapshot.relation))
        chosen = choose_engine(snapshot, rows, budget) if engine == "auto" else engine
        if chosen == "pushdown":
            budget.allow_overhead()
        return cls(snapshot, budget, chosen, rows, may_switch=engine == "auto")

    @property
    def profiled_columns(self) -> tuple[str, ...]:
        return tuple(c.name for c in self.snapshot.info.usable_columns)

    def sample(self) -> pa.Table:
        """Up to 10,000 rows of the usable columns, and down to 1,000 of a wide table.

        They are chosen and ordered by a hash of their values, so the first n are a sample too.
        Integers are int64 and other numbers float64. Dates, timestamps (in UTC) and times are
        such, and NULL outside the years 1 to 9999. All else is text, cut to 256 characters.
        """
        if self._sample is None:
            from tablelaw.compute.sample import draw_sample

            self._sample = draw_sample(self.snapshot, self.row_count, self._read_first_rows)
        return self._sample

    def first_cells(self, names: Sequence[str], rows: int) -> list[list[Any]]:
        """Each column's cells in the first rows that the source gives, which are at most 1,000.

        Integers and floats are such. All else is text, cut to 256 characters.
        """
        places = {name: at for at, name in enumerate(self.profiled_columns)}
        return [self._read_first_rows().column(places[n])[:rows].to_pylist() for n in names]

    def _read_first_rows(self) -> pa.Table:
        if self._first_rows is None:
            from tablelaw.compute.sample import read_first_rows

            self._first_rows = read_first_rows(self.snapshot, self.row_count)
        return self._first_rows

    def where(self, fragment: str | None) -> "OpenTable":
        """The rows that pass a rule's filter, if it has one."""
        if fragment is None:
            return self
        selected = self.snapshot.narrowed(self.snapshot.condition("The filter `where`", fragment))
        return self.of(selected, self.budget, "auto" if self.may_switch else self.engine)

    def counts(self, columns: Sequence[str]) -> Counts:
        """The engine's counts over these columns. The last are kept for the next step."""
        names = tuple(columns)
        if names not in self._counts:
            self._counts.clear()
            self._counts[names] = self._new_counts(names)
        return self._counts[names]

    def _new_counts(self, columns: tuple[str, ...]) -> Counts:
        if self.engine == "hybrid":
            from tablelaw.compute.hybrid.reading import hybrid_counts

            try:
                return hybrid_counts(self.snapshot, columns, self.budget)
            except MemoryLimitError:
                if not self.may_switch:
                    raise
                self.engine = "pushdown"
                self.budget.allow_overhead()
        from tablelaw.compute.pushdown.counts import pushdown_counts

        return pushdown_counts(self, columns)
