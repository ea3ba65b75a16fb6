"""Rows compared under a tolerance, for `explain`."""

from collections.abc import Mapping
from decimal import Decimal

import numpy as np
from sqlalchemy import or_, select

from tablelaw.analysis.audits.close_pairs import ClosePairs, PairCounts
from tablelaw.budget import Budget
from tablelaw.config.audits import ToleranceSettings
from tablelaw.engines.audits.columns import axes_of, read_axes, read_table, value_columns
from tablelaw.engines.audits.plan import reading_of
from tablelaw.engines.audits.shard_rows import row_keys
from tablelaw.findings.identity import RowKey, Subject
from tablelaw.sources.protocols import Snapshot
from tablelaw.sources.row_keys import has_row_key, row_key_columns

Pair = tuple[RowKey, RowKey]


def check_dependency(
    snapshot: Snapshot, subject: Subject, tolerance: Decimal, examples: int, budget: Budget
) -> tuple[PairCounts, list[Pair]]:
    """Count a tolerance dependency as discovery does, and pair its worst rows with witnesses."""
    readings = [reading_of(snapshot, name, tolerance, {}) for name in subject.all_columns]
    query = select(*value_columns(snapshot, readings), *row_key_columns(snapshot))
    table = read_table(snapshot, query.order_by(*snapshot.row_key.values()), budget)
    if table is None:
        return PairCounts(), []
    axes = axes_of(table, readings, budget)
    close = ClosePairs(axes, budget, tuple(range(len(subject.columns))))
    worst = close.worst(axes[-1], examples) if snapshot.row_key else []
    named = (row_keys(table, list(snapshot.row_key), np.array(rows)) for rows in worst)
    return close.count(axes[-1]), [(row, witness) for row, witness in named]


def agree_set(
    snapshot: Snapshot,
    keys: Pair,
    tolerance: Decimal,
    tolerances: Mapping[str, ToleranceSettings],
    budget: Budget,
) -> tuple[str, ...] | None:
    """The columns on which two rows are close, or None if either row is no longer there."""
    names = [column.name for column in snapshot.info.usable_columns]
    readings = [reading_of(snapshot, name, tolerance, tolerances) for name in names]
    either = or_(*(has_row_key(snapshot, key) for key in keys))
    axes = read_axes(snapshot, readings, budget, either)
    if not axes or len(axes[0].ranks) != 2:
        return None
    return tuple(
        name
        for name, axis in zip(names, axes, strict=True)
        if axis.ranks.max() <= axis.high[axis.ranks.min()]
    )
