"""Hashes of rows."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, cast, func, select
from sqlalchemy.dialects.postgresql import array

from tablelaw.errors import SourceError
from tablelaw.sources.protocols import Column, Expression, Snapshot

HASH_RANGE = 2**31 - 1
_POSTGRES = {"integer": func.hashint8, "float": func.hashfloat8, "decimal": func.hash_numeric}


def row_hash(snapshot: Snapshot, columns: Sequence[Column]) -> Expression:
    """A number from 0 up to `HASH_RANGE` that depends on these columns' values alone."""
    values = [snapshot.relation.c[column.name] for column in columns]
    number: Expression
    if snapshot.dialect == "postgres":
        number = func.hash_array(array([_postgres_hash(snapshot, each) for each in columns]))
        number = func.hashint4(number)
    else:
        number = func.hash(*values)
    return _in_range(number)


def value_hash(snapshot: Snapshot, value: Expression) -> Expression:
    """A number from 0 up to `HASH_RANGE` that is equal for equal canonical values, or for NULLs."""
    # Postgres has no hash function for values of any type, but it has one for any array.
    is_postgres = snapshot.dialect == "postgres"
    return _in_range(func.hash_array(array([value])) if is_postgres else func.hash(value))


def column_hash(snapshot: Snapshot, column: Column) -> Expression | None:
    """The `value_hash` of a column as it is stored, or None if equal values would not share one."""
    # Spark's hash ignores collations.
    if "collate" in column.data_type:
        return None
    number = value_hash(snapshot, snapshot.relation.c[column.name])
    try:
        snapshot.rows(select(number).limit(1))
    except SourceError:
        # Postgres can group a few types that it cannot hash.
        return None
    return number


def _in_range(number: Expression) -> Expression:
    return func.abs(cast(func.mod(number, HASH_RANGE), BigInteger), type_=BigInteger)


def _postgres_hash(snapshot: Snapshot, column: Column) -> Expression:
    value = snapshot.relation.c[column.name]
    if column.kind in ("text", "other"):
        return func.hashtext(snapshot.as_text(column.name))
    if column.kind in _POSTGRES:
        return _POSTGRES[column.kind](value)
    return func.hash_array(array([value]))
