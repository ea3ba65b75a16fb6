"""Whole columns as axes, for the work that compares rows on all of them."""

from collections.abc import Sequence

import pyarrow as pa
from sqlalchemy import select

from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget
from tablelaw.engines.audits.readings import Reading
from tablelaw.sources.protocols import Expression, Snapshot


def read_axes(
    snapshot: Snapshot, readings: Sequence[Reading], budget: Budget, *conditions: Expression
) -> list[Axis]:
    """A missing value agrees with other missing values alone. Without rows there are no axes."""

    values = (reading.selected(snapshot).label(f"value_{i}") for i, reading in enumerate(readings))
    batches = []
    for batch in snapshot.batches(select(*values).where(*conditions)):
        budget.require_memory(batch.nbytes)
        batches.append(batch)
    if not any(map(len, batches)):
        return []
    columns = zip(readings, pa.Table.from_batches(batches).columns, strict=True)
    return in_threads(lambda each: each[0].axis(each[1]).missing_as_value(), columns, budget)
