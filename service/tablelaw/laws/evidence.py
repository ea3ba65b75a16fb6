"""Reads the rows that break a law, for the kinds whose violations are a condition on a row."""

from collections.abc import Sequence

from sqlalchemy import null, select

from tablelaw.findings.laws import ViolatingRow
from tablelaw.sources.protocols import Expression, Snapshot
from tablelaw.sources.row_keys import row_key_columns, to_row_key


def rows_where(
    snapshot: Snapshot,
    broken: Expression,
    columns: Sequence[str],
    limit: int,
    blamed_column: str | None = None,
    expected: Expression | None = None,
) -> list[ViolatingRow]:
    """Return the first rows by key that meet `broken`, each with the text of these columns."""
    texts = [snapshot.as_text(name).label(f"text_{at}") for at, name in enumerate(columns)]
    due = (null() if expected is None else expected).label("expected")
    query = select(due, *texts, *row_key_columns(snapshot)).select_from(snapshot.relation)
    fetched = snapshot.rows(
        query.where(broken).order_by(*(snapshot.row_key.values() or texts)).limit(limit)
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
