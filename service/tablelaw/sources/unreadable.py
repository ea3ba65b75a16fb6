"""The cells of a file that are no value of their column's type, such as N/A among amounts."""

from sqlalchemy import select

from tablelaw.findings.evidence import Observation
from tablelaw.findings.identity import RowKey
from tablelaw.sources.protocols import Column, Snapshot, TableInfo
from tablelaw.sources.row_keys import row_key_columns, to_row_key
from tablelaw.words import counted, listed

_NAMED_COLUMNS = 3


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


def file_observations(info: TableInfo) -> list[Observation]:
    """Say what was left out of a file. Cells are named by their rows, and never by their text."""
    observations = [Observation("file_notice", (), notice) for notice in info.notices]
    columns = [column for column in info.usable_columns if column.unreadable_cells]
    if len(columns) <= _NAMED_COLUMNS:
        return observations + [_observation([column], _in_column(column)) for column in columns]
    each = (f"{c.name} {c.unreadable_cells:,} from row {c.unreadable_rows[0]}" for c in columns)
    message = (
        f"{len(columns)} columns of numbers or times have unreadable cells: {', '.join(each)}. "
        "If one text stands for a missing value, name it with --null (`null` in a configuration)."
    )
    return [*observations, _observation(columns, message)]


def _in_column(column: Column) -> str:
    count, rows = column.unreadable_cells, [str(row) for row in column.unreadable_rows]
    more = [f"{count - len(rows):,} more"] * (count > len(rows))
    kind = "number" if column.numeric else column.kind
    return (
        f"{column.name} has {counted(count, 'cell')} with no {kind}, "
        f"in the file's data row{'s' * (count > 1)} {listed([*rows, *more])}."
    )


def _observation(columns: list[Column], message: str) -> Observation:
    cells = sum(column.unreadable_cells for column in columns)
    return Observation("unreadable_cells", tuple(c.name for c in columns), message, cells)
