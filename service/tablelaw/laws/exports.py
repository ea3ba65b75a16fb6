"""The forms in which a law can be handed to another tool."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Protocol, TypeVar

from tablelaw.findings.identity import Nulls

if TYPE_CHECKING:
    from tablelaw.sources.protocols import Expression, Query, Snapshot, TableName

Exported = TypeVar("Exported", covariant=True)


class ExportTarget(Protocol[Exported]):
    """Writes one rule for dbt or as a constraint. A law calls the method that fits it best.

    A target that has no such form raises a UsageError with the reason, and the rule is left out.
    """

    @property
    def snapshot(self) -> "Snapshot":
        """The table as the store remembers it. Queries can be built on it, but not run."""

    def no_rows(self, violations: "Query") -> Exported:
        """The query finds nothing."""

    def row_condition(self, holds: "Expression") -> Exported:
        """The condition is false for no row."""

    def aggregate_condition(self, holds: "Expression") -> Exported:
        """The condition on aggregates of all rows is true."""

    def not_null(self, columns: Sequence[str], holds: "Expression") -> Exported: ...

    def one_of(self, column: str, values: Sequence[str], holds: "Expression") -> Exported:
        """The column is of a text type, and has one of these values or NULL."""

    def unique(self, columns: Sequence[str], nulls: Nulls) -> Exported: ...

    def dependency(self, determinant: Sequence[str], dependent: str, nulls: Nulls) -> Exported: ...

    def reference(
        self, columns: Sequence[str], table: "TableName", referenced: Sequence[str]
    ) -> Exported: ...
