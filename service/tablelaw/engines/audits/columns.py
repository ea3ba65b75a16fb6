"""Whole columns as axes, for the work that compares rows on all of them."""

from collections.abc import Sequence

import pyarrow as pa
from sqlalchemy import SelectBase, select

from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget
from tablelaw.engines.audits.readings import Reading
from tablelaw.sources.protocols import Expression, Snapshot


def read_axes(
    snapshot: Snapshot, readings: Sequence[Reading], budget: Budget, *conditions: Expression
) -> list[Axis]:
    """Without rows there are no axes."""
    query = select(*value_columns(snapshot, readings)).where(*conditions)
    table = read_table(snapshot, query, budget)
    return [] if table is None else axes_of(table, readings, budget)


def value_columns(snapshot: Snapshot, readings: Sequence[Reading]) -> list[Expression]:
    return [reading.selected(snapshot).label(f"value_{i}") for i, reading in enumerate(readings)]


def read_table(snapshot: Snapshot, query: SelectBase, budget: Budget) -> pa.Table | None:
    """Return None if there are no rows."""
    batches = []
    for batch in snapshot.batches(query):
        budget.require_memory(batch.nbytes)
        batches.append(batch)
    return pa.Table.from_batches(batches) if any(map(len, batches)) else None


def axes_of(table: pa.Table, readings: Sequence[Reading], budget: Budget) -> list[Axis]:
    """Of the `value_columns`. A missing value agrees with other missing values alone."""

    def axis(index: int) -> Axis:
        return readings[index].axis(table[f"value_{index}"]).missing_as_value()

    return in_threads(axis, range(len(readings)), budget)
