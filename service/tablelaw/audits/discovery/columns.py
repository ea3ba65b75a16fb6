"""Selects columns and turns them into axes, for work that compares rows on all of them."""

from collections.abc import Mapping

import pyarrow as pa

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.budget import Budget
from tablelaw.compute.kernels import in_threads
from tablelaw.sources.protocols import Expression, Snapshot

# Some of a table's columns, by their numbers.
Encodings = Mapping[int, ColumnEncoding]


def value_label(column: int) -> str:
    return f"value_{column}"


def value_columns(snapshot: Snapshot, encodings: Encodings) -> list[Expression]:
    return [encoding.selected(snapshot).label(value_label(c)) for c, encoding in encodings.items()]


def axes_of(table: pa.Table, encodings: Encodings, budget: Budget) -> dict[int, Axis]:
    """Turn the fetched `value_columns` into axes."""
    axes = in_threads(lambda c: encodings[c].axis(table[value_label(c)]), encodings, budget)
    return dict(zip(encodings, axes, strict=True))
