"""A roll-up: a column of a header is the sum or the number of its lines in another table."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field

from tablelaw.findings.laws import Measured, ViolatingRow
from tablelaw.laws.protocols import Law
from tablelaw.laws.reference.law import KeyColumns
from tablelaw.settings import ColumnNames
from tablelaw.words import listed

if TYPE_CHECKING:
    from tablelaw.compute.table import OpenTable
    from tablelaw.laws.rollup.totals import Totals
    from tablelaw.sources.protocols import Query, Snapshot

Rounded = Literal["total", "lines"]


@dataclass(frozen=True, slots=True)
class Rollup(Law):
    """A header with no lines should hold 0. One with a NULL is set aside, and so is such a line."""

    kind = "rollup"
    heading = "Totals of lines"
    declared_by = ("lines",)

    column: str
    """The header's total or count."""
    lines: Annotated[str, Field(min_length=1)]
    """The table of the lines, which need not be in the job."""
    line_key: KeyColumns
    """The columns by which a line refers to its header."""
    header_key: KeyColumns
    """The header's columns that they refer to, in the same order."""
    sum: ColumnNames = ()
    """The lines' column to add up, or several whose product is added. Default: count the lines."""
    places: Annotated[int, Field(ge=0, le=18)] | None = None
    """The decimal places to which the total is rounded. Default: those of the column's type."""
    rounded: Rounded = "total"
    """Whether the total is rounded once, or each line by itself."""

    def __post_init__(self) -> None:
        if len(self.line_key) != len(self.header_key):
            raise ValueError("`line_key` and `header_key` should name as many columns")

    @property
    def column_names(self) -> tuple[str, ...]:
        return (self.column,)

    def identity(self) -> object:
        pairs = sorted(zip(self.line_key, self.header_key, strict=True))
        return [self.column, self.lines, pairs, sorted(self.sum)]

    def describe(self, values: bool = True) -> str:
        total = f"sum of {' × '.join(self.sum)} over" if self.sum else "number of"
        return f"{self.column} is the {total} its rows in {self.lines}"

    def meaning(self) -> str:
        return (
            f"It should hold, apart from rounding, that {self.describe()}. Those are the rows "
            f"that have its {listed(self.header_key)} as their {listed(self.line_key)}."
        )

    def validate(self, snapshot: "Snapshot") -> None:
        self._totals(snapshot)

    @classmethod
    def measure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        return [law._totals(table.snapshot).measured() for law in laws]

    def violations(self, snapshot: "Snapshot") -> "Query":
        return self._totals(snapshot).violations()

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        return self._totals(table.snapshot).first_violations(limit)

    def _totals(self, snapshot: "Snapshot") -> "Totals":
        from tablelaw.laws.rollup.totals import Totals

        return Totals(self, snapshot)


LAWS = (Rollup,)
