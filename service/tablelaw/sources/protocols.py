"""What engines and jobs may ask of any source."""

from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import date, tzinfo
from typing import Any, Literal, Protocol

import pyarrow as pa
from sqlalchemy import ColumnElement, FromClause, Select, SelectBase

from tablelaw.budget import Budget
from tablelaw.sources.settings import ReadSettings
from tablelaw.words import double_quoted

Expression = ColumnElement[Any]
Query = Select[*tuple[Any, ...]]
Batches = Iterator[pa.RecordBatch]
PartitionedRows = Iterable[tuple[int, pa.RecordBatch | pa.Table]]
"""These are batches of rows, each with the number of the partition that it goes to."""
DialectName = Literal["postgres", "duckdb", "spark"]
ColumnKind = Literal[
    "integer", "decimal", "float", "date", "timestamp", "time", "interval", "text", "other"
]


@dataclass(frozen=True, slots=True)
class TableName:
    """A relation in a source's catalog. A file has one, named by its stem, in no schema."""

    schema: str | None
    name: str
    only_by_name: bool = field(default=False, compare=False)
    """No pattern selects it: a partition, or a table of an extension."""

    def __str__(self) -> str:
        """Spell the name as the configuration and the views do."""
        parts = (self.name,) if self.schema is None else (self.schema, self.name)
        return ".".join(double_quoted(part) if set(part) & set('."*?') else part for part in parts)


@dataclass(frozen=True, slots=True)
class Column:
    name: str
    data_type: str
    kind: ColumnKind
    skipped_reason: str | None = None
    """Why it cannot be profiled: excluded, unreadable, or of a type that cannot be grouped."""
    derived_from: tuple[str, ...] | None = None
    """For a generated or computed column, the columns that it is made from."""
    unreadable_cells: int = 0
    """How many of a file's cells, before any filter, its type cannot hold. They read as NULL."""
    unreadable_rows: tuple[int, ...] = ()
    """The numbers of the first few rows with such a cell."""
    base_type: str | None = None
    """In Postgres, the catalog's name for its type with domains resolved, or `enum`."""

    @property
    def numeric(self) -> bool:
        return self.kind in ("integer", "decimal", "float")


@dataclass(frozen=True, slots=True)
class ForeignKey:
    columns: tuple[str, ...]
    table: TableName
    referenced: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class TableInfo:
    name: TableName
    columns: tuple[Column, ...]
    """In table order, the computed ones last."""
    declared_keys: tuple[tuple[str, ...], ...]
    """What the catalog guarantees to be unique, NULLs apart; the primary key first."""
    estimated_rows: int | None
    filtered: bool = False
    """Row security applies to the reader."""
    notices: tuple[str, ...] = ()
    """What was left out of a file or assumed about it, in sentences that hold no cell value."""
    form: str = "table"
    """Postgres tells a table from a partitioned table, a foreign table and a view."""
    foreign_keys: tuple[ForeignKey, ...] = ()
    """Those that the catalog declares on usable columns, whether or not they were validated."""

    @property
    def usable_columns(self) -> tuple[Column, ...]:
        return tuple(column for column in self.columns if column.skipped_reason is None)


class Snapshot(Protocol):
    """One unchanging state of a table, with `where` and `computed` applied.

    Queries are SQLAlchemy Core statements over `relation`. They obey the budget, raise only
    tablelaw's errors, and leave the snapshot usable after they fail or are cancelled.
    """

    timezone: tzinfo
    """The zone in which `run_date` is a day."""

    @property
    def info(self) -> TableInfo: ...

    @property
    def dialect(self) -> DialectName: ...

    @property
    def relation(self) -> FromClause:
        """Its `.c[name]` is the column itself, which groups by the source's own equality."""

    @property
    def row_key(self) -> Mapping[str, Expression]:
        """The parts of a row's name, which can be ordered by; empty for a view with no key."""

    def row_key_part(self, name: str, value: Expression | None = None) -> Expression:
        """A part of the row key, or a `value` of its type, as an integer, a boolean or text."""

    def column(self, name: str) -> Column:
        """Look a column up, or raise a UsageError that says why it cannot be used."""

    def canonical(self, name: str) -> Expression:
        """A flat value whose Arrow bytes are equal just where GROUP BY finds the column equal.

        NULL stays NULL. It may be a window function, so it belongs in a select list only.
        """

    def as_text(self, name: str, value: Expression | None = None) -> Expression:
        """The column, or a `value` of its type, as text for people and for row keys.

        The column gives an unreadable cell as it is written in the file.
        """

    def as_written(self) -> "Snapshot":
        """The same rows, in which each column whose type merges distinct cells is text.

        N/A and #REF! are both NULL among numbers. Whatever asks only which cells are equal,
        as dependencies and keys do, reads this snapshot. For a database it is the same one.
        """

    @property
    def run_date(self) -> date:
        """The day that the run stands for."""

    def condition(self, setting: str, fragment: str) -> Expression:
        """Admit a user's SQL condition, or raise a UsageError that names the `setting`."""

    def narrowed(self, condition: Expression) -> "Snapshot":
        """The same state of the table, with only the rows that meet a condition on `relation`."""

    def tables(self) -> Sequence[TableName]:
        """Every table of its source."""

    def other(self, name: TableName) -> "Snapshot":
        """Open a whole table of the same source, or this one again, as of the same moment.

        Each call gives a `relation` of its own, and a query on either snapshot may join them.
        """

    def rows(self, query: SelectBase) -> list[tuple[Any, ...]]:
        """Run a query with a small result."""

    def batches(self, query: SelectBase) -> Generator[pa.RecordBatch]:
        """Stream a large result. Exhaust or close the iterator before the next query.

        Integers, floats and booleans arrive as such. Postgres sends all else as text.
        """

    def sql(self, query: SelectBase) -> str:
        """Spell a query so that a user can run it against the source as it stands."""


class Source(Protocol):
    """A database or file. It holds no lock or connection between calls, unless `kept_open`."""

    def tables(self) -> Sequence[TableName]:
        """Every table and view outside the system's own schemas, in order."""

    def snapshot(
        self, name: TableName, settings: ReadSettings, run_date: date, budget: Budget
    ) -> AbstractContextManager[Snapshot]:
        """Open a table. The settings' `key` is checked to be unique."""
