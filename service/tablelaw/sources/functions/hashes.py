"""Hashes of rows."""

from collections.abc import Sequence

from sqlalchemy import BigInteger, cast, func
from sqlalchemy.dialects.postgresql import array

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
    return func.abs(cast(func.mod(number, HASH_RANGE), BigInteger), type_=BigInteger)


def _postgres_hash(snapshot: Snapshot, column: Column) -> Expression:
    value = snapshot.relation.c[column.name]
    if column.kind in ("text", "other"):
        return func.hashtext(snapshot.as_text(column.name))
    if column.kind in _POSTGRES:
        return _POSTGRES[column.kind](value)
    return func.hash_array(array([value]))
