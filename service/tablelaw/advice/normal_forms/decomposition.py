"""Writes the SQL that splits a table into its parts. tablelaw prints it, and never runs it."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import (
    Column,
    ForeignKeyConstraint,
    MetaData,
    PrimaryKeyConstraint,
    Table,
    UniqueConstraint,
    select,
)
from sqlalchemy.schema import CreateTable

from tablelaw.findings.schema import SchemaPart
from tablelaw.sources.functions.types import can_index
from tablelaw.sources.protocols import Snapshot
from tablelaw.sources.spelling import NamedType, quoted, spell


@dataclass(frozen=True, slots=True)
class Script:
    """Without a snapshot, every column is text and there are no rows to copy."""

    snapshot: Snapshot | None
    nullable: Collection[str] = ()
    repeating: SchemaPart | None = None
    """This is the part that keeps the table's duplicate rows, and so has no key."""

    def statements(self, parts: Sequence[SchemaPart]) -> Iterator[str]:
        """Yield the statements.

        A part gets a foreign key to each earlier part whose key it holds.
        """
        metadata = MetaData()
        keyed: list[tuple[tuple[str, ...], Table]] = []
        for part in parts:
            table = Table(part.name, metadata, *map(self._column, part.columns))
            for key, other in keyed:
                if set(key) <= set(part.columns):
                    table.append_constraint(ForeignKeyConstraint(key, [other.c[n] for n in key]))
            if part != self.repeating and self._can_index(part.key_columns):
                has_nulls = any(name in self.nullable for name in part.key_columns)
                constraint = UniqueConstraint if has_nulls else PrimaryKeyConstraint
                table.append_constraint(constraint(*part.key_columns))
                keyed.append((part.key_columns, table))
            lines = spell(CreateTable(table)).strip().replace(", \n\t", ",\n\t")
            yield lines.replace("\n\t", "\n    ") + ";"
            if self.snapshot is not None:
                rows = select(*(self.snapshot.relation.c[name] for name in part.columns))
                rows = rows if part == self.repeating else rows.distinct()
                yield f"INSERT INTO {quoted(part.name)}\n{self.snapshot.sql(rows)};"

    def _can_index(self, key: Sequence[str]) -> bool:
        dialect = "postgres" if self.snapshot is None else self.snapshot.dialect
        return can_index(dialect, [*map(self._type, key)])

    def _type(self, name: str) -> str:
        return "text" if self.snapshot is None else self.snapshot.column(name).data_type

    def _column(self, name: str) -> Column[Any]:
        # A DuckDB enum comes without its labels.
        return Column(name, NamedType(re.sub(r"\bENUM\b", "VARCHAR", self._type(name))))
