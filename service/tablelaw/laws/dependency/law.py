"""Functional dependencies and keys as laws. Both are about classes of rows that agree."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from tablelaw.findings.identity import Nulls, Subject
from tablelaw.findings.laws import Measured, ViolatingRow
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.laws.protocols import Law
from tablelaw.settings import ColumnNames
from tablelaw.words import listed

if TYPE_CHECKING:
    from tablelaw.compute.table import OpenTable
    from tablelaw.sources.protocols import Query, Snapshot


class _OfClasses(Law):
    __slots__ = ()
    nulls: Nulls

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.subject.all_columns

    def label(self, values: bool = True) -> str:
        return self.subject.label

    @classmethod
    def measure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        from tablelaw.laws.dependency.rows import count_violations

        snapshot = table.snapshot
        return [Measured(law, *count_violations(snapshot, law.subject, law.nulls)) for law in laws]

    @classmethod
    def remeasure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        from tablelaw.laws.dependency.search.tracking import count_again

        asked = [(law.subject, law.nulls) for law in laws]
        counts = count_again(table.counts(table.profiled_columns), asked)
        return [Measured(law, *own) for law, own in zip(laws, counts, strict=True)]

    def violations(self, snapshot: "Snapshot") -> "Query":
        from tablelaw.laws.dependency.rows import violating_rows_query

        return violating_rows_query(snapshot, self.subject, self.nulls)

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        from tablelaw.laws.dependency.rows import first_violations

        subject = self.subject
        return [
            ViolatingRow(row.row_key, row.values, subject.dependent, row.expected, row.witness_key)
            for row in first_violations(table.snapshot, subject, self.nulls, limit)
        ]

    @property
    def _set_aside(self) -> str:
        return " Rows with a NULL in these columns are set aside." * (self.nulls == "ignore")


@dataclass(frozen=True, slots=True)
class DependencyLaw(_OfClasses):
    """Rows that agree on the determinant agree on the dependent."""

    kind = "dependency"
    heading = "Dependencies"
    declared_by = ("determinant", "dependent")

    determinant: ColumnNames
    dependent: str
    nulls: Nulls = "equal"
    """`ignore` drops rows with a NULL in any of the rule's columns."""

    def __post_init__(self) -> None:
        if self.dependent in self.determinant:
            raise ValueError("the dependent is part of the determinant, so the rule cannot fail")

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.determinant, self.dependent)

    def definition(self) -> dict[str, Any]:
        """It is written by hand, since a search may find a million."""
        settings = {"determinant": list(self.determinant), "dependent": self.dependent}
        return settings if self.nulls == "equal" else {**settings, "nulls": self.nulls}

    def describe(self, values: bool = True) -> str:
        if not self.determinant:
            return f"{self.dependent} has one value"
        verb = "determines" if len(self.determinant) == 1 else "determine"
        return f"{listed(self.determinant)} {verb} {self.dependent}"

    def meaning(self) -> str:
        rows = f"Rows with the same {listed(self.determinant)}" if self.determinant else "All rows"
        return f"{rows} should have the same {self.dependent}.{self._set_aside}"

    def in_table_order(self, snapshot: "Snapshot") -> Self:
        return replace(self, determinant=_in_table_order(self.determinant, snapshot))

    def export(self, target: ExportTarget[Exported]) -> Exported:
        return target.dependency(self.determinant, self.dependent, self.nulls)


@dataclass(frozen=True, slots=True)
class KeyLaw(_OfClasses):
    """No two rows agree on these columns."""

    kind = "key"
    heading = "Keys"
    declared_by = ("unique",)

    unique: ColumnNames
    """Columns that no two rows may share."""
    nulls: Nulls = "equal"
    """`ignore` drops rows with a NULL in any of the rule's columns."""

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.unique)

    def describe(self, values: bool = True) -> str:
        if not self.unique:
            return "there is one row"
        verb = "is unique" if len(self.unique) == 1 else "are unique together"
        return f"{listed(self.unique)} {verb}"

    def meaning(self) -> str:
        columns = listed(self.unique) or "values"
        return f"No two rows should have the same {columns}.{self._set_aside}"

    def extent(self, measured: Measured, table_rows: int) -> str:
        has_nulls = bool(measured.measures.get("nullable"))
        return Law.extent(self, measured, 0) + ", has NULLs" * has_nulls

    def in_table_order(self, snapshot: "Snapshot") -> Self:
        return replace(self, unique=_in_table_order(self.unique, snapshot))

    def export(self, target: ExportTarget[Exported]) -> Exported:
        return target.unique(self.unique, self.nulls)


def _in_table_order(names: Sequence[str], snapshot: "Snapshot") -> tuple[str, ...]:
    return tuple(column.name for column in snapshot.info.columns if column.name in names)


LAWS = (DependencyLaw, KeyLaw)
