"""The law that a table has enough rows, and not too many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import Field, model_validator
from sqlalchemy import func

from tablelaw.findings.laws import Measured
from tablelaw.laws.scanning import TableLaw
from tablelaw.settings import Settings
from tablelaw.sources.protocols import Expression, Snapshot
from tablelaw.words import counted

_Count = Annotated[int, Field(ge=0, lt=2**63)]


class RowBounds(Settings):
    min: _Count | None = None
    """The fewest rows that are allowed."""
    max: _Count | None = None
    """The most rows that are allowed."""

    @model_validator(mode="after")
    def _can_pass_and_fail(self) -> Self:
        if not self.min and self.max is None:
            raise ValueError("give a `min` above 0, a `max` or both")
        if self.max is not None and (self.min or 0) > self.max:
            raise ValueError("`min` is above `max`")
        return self


@dataclass(frozen=True, slots=True)
class RowCount(TableLaw):
    kind = "row_count"
    heading = "Row counts"
    declared_by = ("row_count",)

    row_count: RowBounds
    """The bounds on the number of rows."""

    @property
    def column_names(self) -> tuple[str, ...]:
        return ()

    def describe(self, values: bool = True) -> str:
        low, high = self.row_count.min, self.row_count.max
        if high is None:
            return f"there {'is' if low == 1 else 'are'} at least {counted(low or 0, 'row')}"
        if low:
            return f"there are between {low:,} and {high:,} rows"
        return f"there {'is' if high == 1 else 'are'} at most {counted(high, 'row')}"

    def aggregates(self, snapshot: Snapshot, selected: Expression) -> Sequence[Expression]:
        count = func.count().filter(selected)
        low, high = self.row_count.min or 0, self.row_count.max
        return [count >= low if high is None else count.between(low, high), count]

    def measured(self, totals: Sequence[Any]) -> Measured:
        holds, count = totals
        return Measured(self, int(not holds), 1, detail=counted(count, "row"))


LAWS = (RowCount,)
