"""What a kind of database provides, for `SqlSnapshot` to build on."""

from collections.abc import Callable, Generator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import pyarrow as pa
from sqlalchemy import SelectBase, case, func, null

from tablelaw.sources.protocols import Column, DialectName, Expression, ForeignKey, TableName

Canonical = Callable[[Expression], Expression]


def unrepeatable(functions: Sequence[str]) -> str | None:
    """The objection to functions with side effects, or with another result each time."""
    if not functions:
        return None
    return f"{functions[0]}() has side effects or differs from call to call."


def unchanged(value: Expression) -> Expression:
    return value


def ranked(value: Expression) -> Expression:
    """The canonical form that suits any type, at the price of a sort."""
    return case((value.is_distinct_from(null()), func.dense_rank().over(order_by=value)))


@dataclass(frozen=True, slots=True)
class StoredColumn:
    column: Column
    canonical: Canonical = ranked
    composite: bool = False
    """SQL's IS NULL looks inside its values."""
    written: str | None = None
    """A hidden column of text that tells apart the cells which this one merges."""


@dataclass(frozen=True, slots=True)
class Place:
    """A part of a row's position, which names the row where no key does."""

    name: str
    column: str
    """The hidden column that holds it."""
    integer: bool = True


@dataclass(frozen=True, slots=True)
class StoredTable:
    """A relation as its catalog has it. A column with a `skipped_reason` is never selected."""

    name: TableName
    columns: tuple[StoredColumn, ...]
    place: tuple[Place, ...] = ()
    primary_key: tuple[str, ...] = ()
    unique_keys: tuple[tuple[str, ...], ...] = ()
    estimated_rows: int | None = None
    filtered: bool = False
    notices: tuple[str, ...] = ()
    form: str = "table"
    foreign_keys: tuple[ForeignKey, ...] = ()


class Session(Protocol):
    """A connection that sees one state of one table. It raises only tablelaw's errors."""

    @property
    def dialect(self) -> DialectName: ...

    @property
    def table(self) -> StoredTable: ...

    def tables(self) -> Sequence[TableName]: ...

    def other(self, name: TableName) -> "Session":
        """A session on any table of the source, in the same transaction."""

    def spell(self, query: SelectBase, *, for_user: bool = False) -> str:
        """Render a query with its values inline; `for_user`, to run in any SQL client."""

    def objection(self, sql: str) -> str | None:
        """Why this is not one valid, repeatable query that only reads, or None.

        No row is read to find out, so the answer may quote the database.
        """

    def describe(self, name: str, sql: str) -> StoredColumn:
        """The one column that a query returns, under the given name."""

    def as_text(self, value: Expression) -> Expression: ...

    def rows(self, sql: str) -> list[tuple[Any, ...]]: ...

    def batches(self, sql: str) -> Generator[pa.RecordBatch]: ...
