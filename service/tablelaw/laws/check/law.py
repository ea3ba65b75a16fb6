"""The law that a SQL condition is not false."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from sqlalchemy import not_

from tablelaw.errors import UsageError
from tablelaw.findings.laws import Measured, ViolatingRow
from tablelaw.laws.evidence import rows_where
from tablelaw.laws.scanning import RowLaw
from tablelaw.sources.functions.counting import count_false_and_null, count_where, false_and_null
from tablelaw.sources.functions.types import is_boolean
from tablelaw.sources.names import mentioned_columns, without_private_literals
from tablelaw.sources.protocols import Expression, Snapshot

if TYPE_CHECKING:
    from tablelaw.compute.table import OpenTable


@dataclass(frozen=True, slots=True)
class Check(RowLaw):
    """As in a CHECK constraint, a row passes if the condition is NULL."""

    kind = "check"
    heading = "Checks"
    declared_by = ("check",)

    check: str
    """A condition on one row, in the source's SQL."""

    @property
    def column_names(self) -> tuple[str, ...]:
        """Only a table can tell which words of the condition are columns."""
        return ()

    def describe(self, values: bool = True) -> str:
        return " ".join(self.check.split())

    def label(self, values: bool = True) -> str:
        """A label reaches alerts and logs, where the values that the SQL names do not belong."""
        return without_private_literals(self.check)

    def validate(self, snapshot: Snapshot) -> None:
        if not is_boolean(snapshot, self.holds(snapshot)):
            raise UsageError(
                f"`check` of {snapshot.info.name} must be true or false for a row. "
                "Write a comparison, such as `amount > 0`."
            )

    def holds(self, snapshot: Snapshot) -> Expression:
        return snapshot.condition("`check`", self.check)

    def aggregates(self, snapshot: Snapshot, selected: Expression) -> Sequence[Expression]:
        """Nothing but the condition itself can tell where it is NULL, and it may be costly."""
        failures = count_false_and_null(snapshot.dialect, selected, self.holds(snapshot))
        return [*failures, count_where(snapshot.dialect, selected)]

    def measured(self, totals: Sequence[Any]) -> Measured:
        return RowLaw.measured(self, [*false_and_null(totals[:-1]), totals[-1]])

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        snapshot = table.snapshot
        columns = mentioned_columns(self.check, table.profiled_columns)
        blamed = columns[0] if len(columns) == 1 else None
        return rows_where(snapshot, not_(self.holds(snapshot)), columns, limit, blamed)


LAWS = (Check,)
