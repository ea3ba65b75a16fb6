"""Tolerance dependencies and tolerance keys as laws."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from tablelaw.errors import UsageError
from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured, ViolatingRow
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.laws.protocols import Law
from tablelaw.settings import ColumnNames, Share
from tablelaw.words import listed

if TYPE_CHECKING:
    from tablelaw.compute.table import OpenTable
    from tablelaw.sources.protocols import Query, Snapshot


class ToleranceLaw(Law):
    """Numbers are close within a relative `tolerance`, and other values only if they are equal."""

    __slots__ = ()
    heading = "Within tolerance"
    tolerance: Share

    @property
    def column_names(self) -> tuple[str, ...]:
        return self.subject.all_columns

    def label(self, values: bool = True) -> str:
        return self.subject.label

    def validate(self, snapshot: "Snapshot") -> None:
        columns = [snapshot.column(name) for name in self.column_names]
        if self.tolerance and not any(column.numeric for column in columns):
            raise UsageError("A tolerance applies to numbers, and none of these columns holds any.")

    def export(self, target: ExportTarget[Exported]) -> Exported:
        raise UsageError("SQL would compare every pair of rows to check a tolerance")


@dataclass(frozen=True, slots=True)
class ToleranceDependencyLaw(ToleranceLaw):
    """Rows that are close in the determinant are close in the dependent."""

    kind = "tolerance_dependency"
    declared_by = ("tolerance",)

    determinant: ColumnNames
    dependent: str
    tolerance: Share
    """Numbers within this share of each other count as equal."""

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.determinant, self.dependent)

    def describe(self, values: bool = True) -> str:
        rows = f"rows close in {listed(self.determinant)}" if self.determinant else "all rows"
        return f"{rows} are close in {self.dependent}"

    @classmethod
    def measure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        from tablelaw.audits.discovery.finder import explain_dependency

        counts = [explain_dependency(table, law.subject, law.tolerance, 0)[0] for law in laws]
        # Where no two rows are close, nothing was compared.
        return [
            Measured(law, own.violating_rows, table.row_count if own.close_pairs else 0)
            for law, own in zip(laws, counts, strict=True)
        ]

    def violations(self, snapshot: "Snapshot") -> "Query":
        from tablelaw.audits.tolerance.pair_queries import dependency_pairs_query

        return dependency_pairs_query(snapshot, self.subject, self.tolerance)

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        from tablelaw.audits.discovery.finder import explain_dependency
        from tablelaw.laws.evidence import named_rows

        _, pairs = explain_dependency(table, self.subject, self.tolerance, limit)
        rows = named_rows(table.snapshot, [row for row, _ in pairs], self.column_names)
        return [
            ViolatingRow(key, values, self.dependent, witness_key=witness)
            for (key, witness), values in zip(pairs, rows, strict=True)
            if values is not None
        ]


@dataclass(frozen=True, slots=True)
class ToleranceKeyLaw(ToleranceLaw):
    """Rows that are close in these columns are close in all. The worst other column counts."""

    kind = "tolerance_key"

    tolerance_key: ColumnNames
    tolerance: Share

    @property
    def subject(self) -> Subject:
        return Subject(self.kind, self.tolerance_key)

    def describe(self, values: bool = True) -> str:
        rows = f"rows close in {listed(self.tolerance_key)}" if self.tolerance_key else "all rows"
        return f"{rows} are close in every column"

    def validate(self, snapshot: "Snapshot") -> None:
        Law.validate(self, snapshot)

    @classmethod
    def measure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        return [replace(law._worst(table), law=law, compared_rows=table.row_count) for law in laws]

    def violations(self, snapshot: "Snapshot") -> "Query":
        raise UsageError("No one query lists the rows that break a tolerance key.")

    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        return self._worst(table).law.evidence(table, limit)

    def _worst(self, table: "OpenTable") -> Measured:
        others = (name for name in table.profiled_columns if name not in self.tolerance_key)
        parts = [
            ToleranceDependencyLaw(self.tolerance_key, name, self.tolerance) for name in others
        ]
        measured = ToleranceDependencyLaw.measure(parts, table)
        return max(measured, key=lambda each: each.violating_rows, default=Measured(self, 0, 0))


LAWS = (ToleranceDependencyLaw, ToleranceKeyLaw)
