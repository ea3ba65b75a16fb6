"""Reads the values of rows that break a law."""

from collections.abc import Sequence

from sqlalchemy import FromClause, null, or_, select

from tablelaw.findings.identity import RowKey
from tablelaw.findings.laws import Cells, ViolatingRow
from tablelaw.sources.protocols import Expression, Snapshot
from tablelaw.sources.row_keys import has_row_key, row_key_columns, to_row_key

_KEYS_PER_QUERY = 500


def rows_where(
    snapshot: Snapshot,
    broken: Expression,
    columns: Sequence[str],
    limit: int,
    blamed_column: str | None = None,
    expected: Expression | None = None,
    *,
    origin: FromClause | None = None,
    order: Sequence[Expression] = (),
) -> list[ViolatingRow]:
    """Return the first rows by key that meet `broken`, each with the text of these columns.

    `origin` is a join of the snapshot's relation, and `order` takes precedence over the key.
    """
    texts = [snapshot.as_text(name).label(f"text_{at}") for at, name in enumerate(columns)]
    due = (null() if expected is None else expected).label("expected")
    query = select(due, *texts, *row_key_columns(snapshot)).select_from(
        snapshot.relation if origin is None else origin
    )
    fetched = snapshot.rows(
        query.where(broken).order_by(*order, *(snapshot.row_key.values() or texts)).limit(limit)
    )
    return [
        ViolatingRow(
            to_row_key(snapshot, cells[len(columns) :]),
            dict(zip(columns, cells, strict=False)),
            blamed_column,
            expected_text,
        )
        for expected_text, *cells in fetched
    ]


def named_rows(
    snapshot: Snapshot, keys: Sequence[RowKey], columns: Sequence[str]
) -> list[Cells | None]:
    """Return the text of these columns in each of the named rows, or None if it is gone."""
    found: dict[tuple[object, ...], Cells] = {}
    for start in range(0, len(keys), _KEYS_PER_QUERY):
        wanted = keys[start : start + _KEYS_PER_QUERY]
        named = or_(*(has_row_key(snapshot, key) for key in wanted))
        for row in rows_where(snapshot, named, columns, len(wanted)):
            found[*row.row_key.values()] = row.values
    return [found.get(tuple(key[part] for part in snapshot.row_key)) for key in keys]
