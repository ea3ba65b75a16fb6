"""Whole columns as axes, for the work that compares rows on all of them."""

from collections.abc import Mapping

import pyarrow as pa
from sqlalchemy import SelectBase

from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget
from tablelaw.engines.audits.readings import Reading
from tablelaw.sources.protocols import Expression, Snapshot

# Some of a table's columns, by their numbers.
Readings = Mapping[int, Reading]


def value_label(column: int) -> str:
    return f"value_{column}"


def value_columns(snapshot: Snapshot, readings: Readings) -> list[Expression]:
    return [reading.selected(snapshot).label(value_label(c)) for c, reading in readings.items()]


def read_table(snapshot: Snapshot, query: SelectBase, budget: Budget) -> pa.Table | None:
    """Return None if there are no rows."""
    batches = []
    for batch in snapshot.batches(query):
        budget.require_memory(batch.nbytes)
        batches.append(batch)
    return pa.Table.from_batches(batches) if any(map(len, batches)) else None


def axes_of(table: pa.Table, readings: Readings, budget: Budget) -> dict[int, Axis]:
    """Of the `value_columns`."""
    axes = in_threads(lambda c: readings[c].axis(table[value_label(c)]), readings, budget)
    return dict(zip(readings, axes, strict=True))
