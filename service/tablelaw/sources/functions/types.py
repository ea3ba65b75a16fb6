"""The types of expressions."""

from sqlalchemy import false, func, select

from tablelaw.sources.protocols import Expression, Snapshot


def is_boolean(snapshot: Snapshot, condition: Expression) -> bool:
    """Of the three, only DuckDB takes a number or a text for a condition. No row is read."""
    if snapshot.dialect != "duckdb":
        return True
    query = select(func.typeof(func.any_value(condition))).select_from(snapshot.relation)
    return snapshot.rows(query.where(false())) == [("BOOLEAN",)]
