"""The rows of one shard: the query that reads them, and the arrays and names made of it."""

import hashlib
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, Self

import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import select

from tablelaw.analysis.arrow import to_arrow
from tablelaw.analysis.counts import Integers
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget
from tablelaw.engines.audits.plan import AuditPlan
from tablelaw.engines.audits.readings import TIMES, Reading
from tablelaw.findings.identity import RowKey
from tablelaw.sources.protocols import Query, Snapshot
from tablelaw.sources.row_keys import key_labels, row_key_columns

# Beside the fetched cells: an axis for each column, and the sweep and scores of one dependent.
_AXIS_BYTES = 20
_SWEEP_BYTES = 150
_TYPICAL_CELL_BYTES = 16


def typical_row_bytes(plan: AuditPlan) -> int:
    return work_bytes(plan) + _TYPICAL_CELL_BYTES * (len(plan.readings) + len(plan.key_parts))


def work_bytes(plan: AuditPlan) -> int:
    return _SWEEP_BYTES + _AXIS_BYTES * (len(plan.readings) + len(plan.determinants))


def shard_query(snapshot: Snapshot, plan: AuditPlan) -> Query:
    columns = []
    for reading in plan.readings:
        selected = reading.selected(snapshot)
        columns.append(selected.label(plan.label(reading)))
        if reading.tolerance is None:
            needs_text = (
                reading.column.kind != "text" or selected is not snapshot.relation.c[reading.name]
            )
        else:
            needs_text = reading.column.kind in TIMES and reading in plan.dependents
        if needs_text:
            columns.append(snapshot.as_text(reading.name).label(plan.label(reading, "text")))
    return select(*columns, *row_key_columns(snapshot)).select_from(snapshot.relation)


class ShardRows:
    def __init__(self, plan: AuditPlan, table: pa.Table, budget: Budget) -> None:
        self._plan = plan
        self.table = table
        axes = in_threads(lambda r: r.axis(table[plan.label(r)]), plan.readings, budget)
        self.axes = dict(zip(plan.readings, axes, strict=True))

    @classmethod
    def by_key(cls, plan: AuditPlan, batches: list[pa.RecordBatch], budget: Budget) -> Self:
        """Number the rows in the order of their keys, so that ties fall alike in every shard.

        The list is emptied, to free its memory.
        """
        table = pa.Table.from_batches(batches)
        batches.clear()
        table = _sorted(table, key_labels(plan.key_parts))
        return cls(plan, table, budget)

    def keys(self, rows: Integers) -> list[RowKey]:
        return row_keys(self.table, self._plan.key_parts, rows)

    def texts(self, reading: Reading, rows: Integers) -> list[Any]:
        """The source's own spelling of a category or a time."""
        spelled = self._plan.label(reading, "text") in self.table.column_names
        return _cells(self._column("text" if spelled else "value", reading), rows)

    def fingerprints(self, readings: Sequence[Reading], rows: Integers) -> list[str]:
        cells = [
            self.texts(r, rows) if r.tolerance is None else _cells(self._column("value", r), rows)
            for r in sorted(readings, key=lambda reading: reading.name)
        ]
        spelled = (repr(row).encode() for row in zip(*cells, strict=True))
        return [hashlib.blake2b(row, digest_size=8).hexdigest() for row in spelled]

    def _column(self, role: str, reading: Reading) -> pa.ChunkedArray:
        return self.table[self._plan.label(reading, role)]


def row_keys(table: pa.Table, key_parts: Sequence[str], rows: Integers) -> list[RowKey]:
    """Name some rows of a table that has the `row_key_columns`."""
    parts = [_cells(table[label], rows) for label in key_labels(key_parts)]
    return [dict(zip(key_parts, key, strict=True)) for key in zip(*parts, strict=True)]


def _sorted(table: pa.Table, labels: list[str]) -> pa.Table:
    if not labels:
        return table
    first = table[labels[0]]
    if pc.all(pc.less(first[:-1], first[1:]), skip_nulls=False).as_py():
        return table
    return table.combine_chunks().sort_by([(label, "ascending") for label in labels])


def _cells(column: pa.ChunkedArray, rows: Integers) -> list[Any]:
    cells = column.take(to_arrow(rows)).to_pylist()
    # DuckDB sends its widest integers as decimals.
    return [int(cell) if isinstance(cell, Decimal) else cell for cell in cells]
