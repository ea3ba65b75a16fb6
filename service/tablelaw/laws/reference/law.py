"""A reference: each row's values in some columns are a key of a parent table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Self

from pydantic import Field

from tablelaw.findings.laws import Cells, Measured, ViolatingRow
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.laws.protocols import Law
from tablelaw.settings import ColumnNames
from tablelaw.words import listed

if TYPE_CHECKING:
    from tablelaw.compute.table import OpenTable
    from tablelaw.laws.reference.joins import Join
    from tablelaw.laws.reference.orphans import Orphans
    from tablelaw.sources.protocols import Query, Snapshot, TableName

KeyColumns = Annotated[ColumnNames, Field(min_length=1)]


@dataclass(frozen=True, slots=True)
class Reference(Law):
    """A row with a NULL in one of the columns refers to nothing, as in SQL."""

    kind = "reference"
    heading = "References"
    declared_by = ("references",)

    columns: KeyColumns
    """The columns that refer to another table."""
    references: Annotated[str, Field(min_length=1)]
    """The parent table, which need not be in the job."""
    referenced: KeyColumns
    """The parent's columns, in the same order."""

    def __post_init__(self) -> None:
        if len(self.columns) != len(self.referenced):
            raise ValueError("`columns` and `referenced` should name as many columns")

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.columns

    def identity(self) -> object:
        return [self.references, sorted(zip(self.columns, self.referenced, strict=True))]

    def describe(self, values: bool = True) -> str:
        if len(self.columns) == 1:
            return f"{self.columns[0]} is in {self.references}.{self.referenced[0]}"
        return f"({', '.join(self.columns)}) is in {self.references} ({', '.join(self.referenced)})"

    def meaning(self) -> str:
        return (
            f"Each row's {listed(self.columns)} should be the {listed(self.referenced)} of a row "
            f"of {self.references}. A row with a NULL there is set aside."
        )

    def validate(self, snapshot: "Snapshot") -> None:
        self.join(snapshot)

    def join(self, snapshot: "Snapshot") -> "Join":
        from tablelaw.laws.reference.joins import Join, other_table

        return Join(snapshot, self.columns, other_table(snapshot, self.references), self.referenced)

    @classmethod
    def measure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        return [law._orphans(table.snapshot).measured(law) for law in laws]

    def violations(self, snapshot: "Snapshot") -> "Query":
        return self._orphans(snapshot).rows()

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        return self._orphans(table.snapshot).first_rows(limit)

    def missing_keys(self, snapshot: "Snapshot", limit: int) -> Sequence[tuple[Cells, int]]:
        return self._orphans(snapshot).missing_keys(limit)

    def parent_name(self, snapshot: "Snapshot") -> "TableName":
        """If no job reads the parent, it is taken to be in its child's schema."""
        from tablelaw.sources.patterns import matching_tables, parse_table_name

        named = parse_table_name(self.references)
        assumed = replace(named, schema=named.schema or snapshot.info.name.schema)
        return next(iter(matching_tables(self.references, snapshot.tables())), assumed)

    def export(self, target: ExportTarget[Exported]) -> Exported:
        from sqlalchemy import Cast

        snapshot, parent = target.snapshot, self.parent_name(target.snapshot)
        key = self.join(snapshot).child_key if parent in snapshot.tables() else ()
        if any(isinstance(part, Cast) for part in key):
            # Unlike types are compared as text, which only its own query does.
            return Law.export(self, target)
        return target.reference(self.columns, parent, self.referenced)

    def _orphans(self, snapshot: "Snapshot") -> "Orphans":
        from tablelaw.laws.reference.orphans import Orphans

        return Orphans(self.join(snapshot))


LAWS = (Reference,)
