"""The types of expressions."""

import re
from collections.abc import Sequence

from sqlalchemy import false, func, select

from tablelaw.sources.protocols import Column, DialectName, Expression, Snapshot

_POSTGRES_INDEX_COLUMNS = 32
_DUCKDB_CANNOT_INDEX = re.compile(r"^(INTERVAL|STRUCT|MAP|UNION)\b|\]$")


def is_boolean(snapshot: Snapshot, condition: Expression) -> bool:
    """Of the three, only DuckDB takes a number or a text for a condition. No row is read."""
    if snapshot.dialect != "duckdb":
        return True
    query = select(func.typeof(func.any_value(condition))).select_from(snapshot.relation)
    return snapshot.rows(query.where(false())) == [("BOOLEAN",)]


def text_needs_cast(dialect: DialectName, column: Column) -> bool:
    """Whether a quoted result of CASE must be cast before it can be compared with the column."""
    # Postgres makes it text, and compares no text with an enum or a date.
    return dialect == "postgres" and column.kind != "text"


def can_index(dialect: DialectName, data_types: Sequence[str]) -> bool:
    """Whether columns of these types can form a primary key."""
    if dialect == "duckdb":
        return bool(data_types) and not any(map(_DUCKDB_CANNOT_INDEX.search, data_types))
    return 0 < len(data_types) <= _POSTGRES_INDEX_COLUMNS
