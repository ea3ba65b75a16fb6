"""Selects the rows of one shard, sorts them, and reads their keys."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import select

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.oversized.sorted_ranges import order_by
from tablelaw.audits.tolerance.plan import AuditPlan
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.compute.arrow import to_arrow
from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.row_size import AUDIT, SHORT_CELL_BYTES, text_work_bytes
from tablelaw.findings.identity import RowKey
from tablelaw.sources.functions.exact_numbers import TIMES
from tablelaw.sources.protocols import Query, Snapshot
from tablelaw.sources.row_keys import key_labels, row_key_columns

# Some rows are fetched to learn the length of their texts, unless the table is too short to matter.
_MEASURED_ROWS, _FEW_ROWS = 200, 10_000


def typical_row_bytes(snapshot: Snapshot, plan: AuditPlan, rows: int) -> int:
    """Estimate a row's memory from the first rows.

    Much longer texts later make a shard oversized.
    """
    short = work_bytes(plan) + SHORT_CELL_BYTES * (len(plan.encodings) + len(plan.key_parts))
    texts = (c.kind == "text" for c in snapshot.info.usable_columns if c.name in plan.key_parts)
    if rows <= _FEW_ROWS or not (any(texts) or any(r.tolerance is None for r in plan.encodings)):
        return short
    first = snapshot.batches(shard_query(snapshot, plan).limit(_MEASURED_ROWS))
    return short + max(map(text_work_bytes, first), default=0)


def work_bytes(plan: AuditPlan) -> int:
    return AUDIT.of(len(plan.encodings) + len(plan.determinants))


def shard_query(snapshot: Snapshot, plan: AuditPlan) -> Query:
    columns = []
    for encoding in plan.encodings:
        selected = encoding.selected(snapshot)
        columns.append(selected.label(plan.label(encoding)))
        if encoding.tolerance is None:
            needs_text = (
                encoding.column.kind != "text" or selected is not snapshot.relation.c[encoding.name]
            )
        else:
            needs_text = encoding.column.kind in TIMES and encoding in plan.dependents
        if needs_text:
            columns.append(snapshot.as_text(encoding.name).label(plan.label(encoding, "text")))
    return select(*columns, *row_key_columns(snapshot)).select_from(snapshot.relation)


def by_key(plan: AuditPlan, batches: list[pa.RecordBatch]) -> pa.Table:
    """Order rows by their keys, so that ties fall alike in every shard. The list is emptied."""
    table, labels = pa.Table.from_batches(batches), key_labels(plan.key_parts)
    batches.clear()
    if not labels or _ascends(table[labels[0]]):
        return table
    table = table.combine_chunks()
    return table.take(to_arrow(order_by(table, labels)))


def _ascends(column: pa.ChunkedArray) -> bool:
    return bool(pc.all(pc.less(column[:-1], column[1:]), skip_nulls=False).as_py())


def points_of(
    plan: AuditPlan, dependent: ColumnEncoding, axes: Mapping[ColumnEncoding, Axis], rows: Integers
) -> Floats:
    """Return a point for each row to plot, or none at all if there are not two numbers."""
    across = [encoding for encoding in plan.determinants if encoding.tolerance is not None]
    if not across or dependent.tolerance is None:
        return np.empty((0, 2))
    return np.stack([axes[r].values(axes[r].ranks[rows]) for r in (across[0], dependent)], axis=1)


def row_keys(table: pa.Table, key_parts: Sequence[str]) -> list[RowKey]:
    """Name the rows of a table that has the `row_key_columns`."""
    parts = [cells_of(table[label]) for label in key_labels(key_parts)]
    return [dict(zip(key_parts, key, strict=True)) for key in zip(*parts, strict=True)]


def key_order(key: RowKey) -> list[tuple[bool, object]]:
    """Return a sort key that orders the names of rows as `by_key` orders the rows."""
    return [(part is None, part) for part in key.values()]


def cells_of(column: pa.ChunkedArray) -> list[Any]:
    # DuckDB sends its widest integers as decimals.
    return [int(cell) if isinstance(cell, Decimal) else cell for cell in column.to_pylist()]
