"""The types of expressions."""

import re
from collections.abc import Sequence

from sqlalchemy import and_, false, func, select
from sqlalchemy.dialects.postgresql import array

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


def same_group(
    dialect: DialectName, one: Expression, other: Expression, *, may_be_array: bool
) -> Expression:
    """Compare as GROUP BY does, with NULL equal to NULL, in a form that a join can hash."""
    if dialect != "postgres":
        return one.is_not_distinct_from(other)
    # Postgres cannot hash a join on IS NOT DISTINCT FROM, and an extension's = may lie off the
    # search path. Arrays compare their elements as GROUP BY does, but take a NULL array for empty.
    equal: Expression = array([one]) == array([other])
    both_null = one.is_not_distinct_from(None) == other.is_not_distinct_from(None)
    return and_(equal, both_null) if may_be_array else equal


def compare_as_doubles(dialect: DialectName, one: Column, other: Column) -> bool:
    """Only Postgres has a decimal type that can hold any two others."""
    unlike = "decimal" in (one.kind, other.kind) and one.data_type != other.data_type
    return unlike and dialect != "postgres"
