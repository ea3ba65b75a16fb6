"""What every kind of law provides. All that follows the search is written once, against this."""

import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import MISSING, fields, replace
from functools import cache
from typing import TYPE_CHECKING, Any, ClassVar, Self

from pydantic import ConfigDict, TypeAdapter

from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import CellMapping, Cells, Measured, ViolatingRow
from tablelaw.laws.exports import Exported, ExportTarget
from tablelaw.settings import checked
from tablelaw.words import counted, percent

if TYPE_CHECKING:
    from tablelaw.compute.table import OpenTable
    from tablelaw.sources.protocols import Query, Snapshot

_MOST_ROWS = 0.9


class Law(ABC):
    """A typed statement about a table that rows can break.

    A subclass is a frozen dataclass. Its fields are the settings by which a rule of its kind is
    written in the configuration, and they are also what the store keeps. A law is the same class
    whether it was discovered, accepted or declared.
    """

    __slots__ = ()
    __dataclass_fields__: ClassVar[dict[str, Any]]
    __pydantic_config__ = ConfigDict(
        extra="forbid",
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
    )

    kind: ClassVar[str]
    heading: ClassVar[str]
    """The title of the section that lists discovered laws of this kind."""
    compared_rows_are: ClassVar[str] = "without NULLs"
    declared_by: ClassVar[tuple[str, ...]] = ()
    """A rule in the configuration is of this kind if it has one of these settings."""

    @property
    @abstractmethod
    def column_names(self) -> tuple[str, ...]:
        """The columns of its own table that it is about."""

    @abstractmethod
    def describe(self, values: bool = True) -> str:
        """Say it in a few plain words. Without `values`, name nothing that `with_cells` maps."""

    def label(self, values: bool = True) -> str:
        """The name that the views show, for a kind that has a notation of its own."""
        return self.describe(values)

    def meaning(self) -> str:
        """Say in whole sentences what it demands, for `explain`."""
        return f"It should hold that {self.describe()}."

    def extent(self, measured: Measured, table_rows: int) -> str:
        """Say how well it holds. Where it is about only a part of the table, say so too."""
        rows, compared_rows = measured.violating_rows, measured.compared_rows
        extent = (
            f"except in {counted(rows, 'row')} ({percent(measured.error)})" if rows else "always"
        )
        if compared_rows < _MOST_ROWS * table_rows:
            extent += f", among {counted(compared_rows, 'row')} {self.compared_rows_are}"
        return measured.detail or extent + ", as declared" * measured.declared

    def identity(self) -> object:
        """What makes it the same law from run to run, as JSON. Its id is a digest of this."""
        return self.definition()

    @property
    def subject(self) -> Subject:
        """Its name as a finding. One with cell values is stored under `concealed_subject`."""
        terms = json.dumps([self.kind, self.identity()], sort_keys=True, default=str)
        return Subject(self.kind, self.column_names, terms=terms, text=self.label())

    def concealed_subject(self, digest: CellMapping) -> Subject:
        """Its name without cell values, which a plain digest such as an id would give away."""
        concealed = self.with_cells(digest)
        if concealed is self:
            return self.subject
        return replace(concealed.subject, text=self.label(values=False))

    def definition(self) -> dict[str, Any]:
        """Its settings as JSON, without those that have their default."""
        written: dict[str, Any] = _adapter(type(self)).dump_python(self, mode="json")
        return {
            each.name: written[each.name]
            for each in fields(self)
            if each.default is MISSING or getattr(self, each.name) != each.default
        }

    @classmethod
    def from_definition(cls, definition: Mapping[str, Any]) -> Self:
        """Raise a UsageError that names each wrong setting."""
        law: Self = checked(_adapter(cls).validate_python, definition)
        return law

    def with_cells(self, mapped: CellMapping) -> Self:
        """Return the law with each cell value in it replaced. Most kinds hold none.

        A discovered law is stored with keyed digests in place of its values, and the values are
        read from the source again when it is next measured. A value that the table no longer has
        stays a digest, so a law must compare such values as text.
        """
        return self

    def in_table_order(self, snapshot: "Snapshot") -> Self:
        """Return it with any set of columns ordered as in the table."""
        return self

    def validate(self, snapshot: "Snapshot") -> None:
        """Raise a UsageError if it cannot be checked on this table. No row is read."""
        for name in self.column_names:
            snapshot.column(name)

    @classmethod
    @abstractmethod
    def measure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        """Count over all rows how far each of these valid laws holds, in their order."""

    @classmethod
    def remeasure(cls, laws: Sequence[Self], table: "OpenTable") -> Sequence[Measured]:
        """The same for the last run's discoveries, which may be very many."""
        return cls.measure(laws, table)

    @abstractmethod
    def violations(self, snapshot: "Snapshot") -> "Query":
        """Select every row that breaks it, with the row's key and all its columns."""

    @abstractmethod
    def evidence(self, table: "OpenTable", limit: int) -> Sequence[ViolatingRow]:
        """Read the first rows that break it, in an order that is the same from run to run."""

    def missing_keys(self, snapshot: "Snapshot", limit: int) -> Sequence[tuple[Cells, int]]:
        """For a law about another table, the commonest keys that it lacks, with their rows."""
        return ()

    def export(self, target: ExportTarget[Exported]) -> Exported:
        """Hand it to dbt or to a database. A kind with a closer form than this one names it."""
        return target.no_rows(self.violations(target.snapshot))

    def implies(self, other: "Law") -> bool:
        """Whether a reader who is told this law need not be told the other."""
        return False


@cache
def _adapter(kind: type[Law]) -> TypeAdapter[Any]:
    return TypeAdapter(kind)
