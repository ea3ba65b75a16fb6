"""The cells of a file that are no value of their column's type, such as N/A among amounts."""

from sqlalchemy import select

from tablelaw.findings.identity import RowKey
from tablelaw.sources.protocols import Snapshot
from tablelaw.sources.row_keys import row_key_columns, to_row_key


def unreadable_cells(snapshot: Snapshot, name: str, limit: int) -> list[tuple[RowKey, str]]:
    """Return the first such cells of a column, each as its row's key and its original text."""
    if not snapshot.column(name).unreadable_cells:
        return []
    text = snapshot.as_text(name)
    query = select(text, *row_key_columns(snapshot)).where(
        snapshot.relation.c[name].is_(None), text.is_not(None)
    )
    rows = snapshot.rows(query.order_by(*snapshot.row_key.values()).limit(limit))
    return [(to_row_key(snapshot, parts), cell) for cell, *parts in rows]
