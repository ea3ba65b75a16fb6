"""Whole columns as axes, for the work that compares rows on all of them."""

from collections.abc import Mapping

import pyarrow as pa

from tablelaw.audits.tolerance.readings import Reading
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.budget import Budget
from tablelaw.compute.kernels import in_threads
from tablelaw.sources.protocols import Expression, Snapshot

# Some of a table's columns, by their numbers.
Readings = Mapping[int, Reading]


def value_label(column: int) -> str:
    return f"value_{column}"


def value_columns(snapshot: Snapshot, readings: Readings) -> list[Expression]:
    return [reading.selected(snapshot).label(value_label(c)) for c, reading in readings.items()]


def axes_of(table: pa.Table, readings: Readings, budget: Budget) -> dict[int, Axis]:
    """Of the `value_columns`."""
    axes = in_threads(lambda c: readings[c].axis(table[value_label(c)]), readings, budget)
    return dict(zip(readings, axes, strict=True))
