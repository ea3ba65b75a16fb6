"""Laws that are measured by aggregates, so that all those of a table share one scan."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Self

from sqlalchemy import and_, false, not_, select, true
from sqlalchemy.sql import operators

from tablelaw.errors import SourceError, TablelawError, UsageError
from tablelaw.findings.laws import Measured, ViolatingRow
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.laws.protocols import Law
from tablelaw.sources.functions.counting import count_where, long_scan

if TYPE_CHECKING:
    from tablelaw.compute.table import OpenTable
    from tablelaw.sources.protocols import Expression, Query, Snapshot

# Postgres allows 1,664 entries in a select list.
_LAWS_PER_SCAN = 500


class AggregateLaw(Law):
    __slots__ = ()

    @abstractmethod
    def aggregates(self, snapshot: "Snapshot", selected: "Expression") -> Sequence["Expression"]:
        """Up to three aggregates over the rows of `snapshot.relation` that are `selected`."""

    @abstractmethod
    def measured(self, totals: Sequence[Any]) -> Measured:
        """Interpret the values of its aggregates."""

    @classmethod
    def measure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        return scan(table.snapshot, [(law, true()) for law in laws])


class TableLaw(AggregateLaw):
    """A law on the rows as a whole. It counts as one comparison, even if there are no rows."""

    __slots__ = ()

    @abstractmethod
    def aggregates(self, snapshot: "Snapshot", selected: "Expression") -> Sequence["Expression"]:
        """The first says whether it holds, and is never NULL."""

    def violations(self, snapshot: "Snapshot") -> "Query":
        from tablelaw.sources.row_keys import whole_row

        return select(*whole_row(snapshot)).where(false())

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        return ()

    def export(self, target: ExportTarget[Exported]) -> Exported:
        return target.aggregate_condition(self.aggregates(target.snapshot, true())[0])


class RowLaw(AggregateLaw):
    """A law that each row obeys or breaks by itself."""

    __slots__ = ()

    @abstractmethod
    def holds(self, snapshot: "Snapshot") -> "Expression":
        """True for a row that obeys it, false for one that breaks it, and NULL if it is no test."""

    def holds_quickly(self, snapshot: "Snapshot") -> "Expression":
        """The same as `holds`, for a scan of all rows. A kind may ask the source what is common."""
        return self.holds(snapshot)

    def compared(self, snapshot: "Snapshot") -> "Expression":
        """True where `holds` is not NULL. A kind may know a cheaper way to say so."""
        return self.holds(snapshot).is_not(None)

    @property
    def blamed_column(self) -> str | None:
        """The column whose value is at fault in a row that breaks it, if one is."""
        return self.column_names[0] if len(self.column_names) == 1 else None

    def expected(self, snapshot: "Snapshot") -> "Expression | None":
        """The text of what the blamed column should hold, if the law gives it."""
        return None

    def aggregates(self, snapshot: "Snapshot", selected: "Expression") -> Sequence["Expression"]:
        # Counting the few rows that are not compared is cheaper, and all laws share the last count.
        compared = self.compared(snapshot)
        # If all laws spell a column's IS NULL alike, the database counts it once.
        is_null_test = getattr(compared, "operator", None) is operators.is_not
        is_certain = is_null_test or compared is true()
        uncompared = not_(compared) if is_certain else compared.is_not(true())
        tests = not_(self.holds_quickly(snapshot)), uncompared, true()
        narrowed = tests if selected is true() else (and_(selected, test) for test in tests)
        return [count_where(snapshot.dialect, test) for test in narrowed]

    def measured(self, totals: Sequence[Any]) -> Measured:
        violating_rows, uncompared_rows, rows = map(int, totals)
        return Measured(self, violating_rows, rows - uncompared_rows)

    def violations(self, snapshot: "Snapshot") -> "Query":
        from tablelaw.sources.row_keys import whole_row

        return select(*whole_row(snapshot)).where(not_(self.holds(snapshot)))

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        from tablelaw.laws.evidence import rows_where

        snapshot = table.snapshot
        broken, expected = not_(self.holds(snapshot)), self.expected(snapshot)
        return rows_where(snapshot, broken, self.column_names, limit, self.blamed_column, expected)

    def export(self, target: ExportTarget[Exported]) -> Exported:
        return target.row_condition(self.holds(target.snapshot))


def scan(snapshot: "Snapshot", laws: Sequence[tuple[AggregateLaw, "Expression"]]) -> list[Measured]:
    """Measure each law on the rows that meet the condition beside it."""
    measured = []
    for start in range(0, len(laws), _LAWS_PER_SCAN):
        batch = laws[start : start + _LAWS_PER_SCAN]
        aggregates = [law.aggregates(snapshot, selected) for law, selected in batch]
        listed = {id(each): each.label(None) for own in aggregates for each in own}
        query = select(*listed.values()).select_from(snapshot.relation)
        totals = dict(zip(listed, long_scan(snapshot, query), strict=True))
        for (law, _), own in zip(batch, aggregates, strict=True):
            measured.append(law.measured([totals[id(each)] for each in own]))
    return measured


def scan_those_that_run(
    snapshot: "Snapshot", laws: Sequence[tuple[AggregateLaw, "Expression"]]
) -> Sequence[Measured | TablelawError]:
    """Do what `scan` does, but let no law whose SQL fails on some row take the others with it."""
    try:
        return scan(snapshot, laws)
    except (UsageError, SourceError) as error:
        if error.transient:
            raise
        if len(laws) == 1:
            return [error]
    halves = laws[: len(laws) // 2], laws[len(laws) // 2 :]
    return [outcome for half in halves for outcome in scan_those_that_run(snapshot, half)]
