"""The rows outside the positive region, by name."""

from collections.abc import Iterable
from itertools import groupby

import numpy as np
from sqlalchemy import func, select

from tablelaw.analysis.rough.blocks import Blocks
from tablelaw.engines.decisions.table import DecisionTable
from tablelaw.findings.decisions import InconsistentRow
from tablelaw.sources.row_keys import row_key_columns, to_row_key


def inconsistent_rows(
    table: DecisionTable, decision: str, decision_count: int, most: int
) -> list[InconsistentRow]:
    """List the first of them in a repeatable order; none in a view that has no key."""
    if not table.snapshot.row_key:
        return []
    if table.wildcard:
        return _tolerant_rows(table, decision, most)
    # The last class may be cut short, but not before it has shown each of its decisions.
    return _equal_rows(table, decision, most + decision_count)[:most]


def _equal_rows(table: DecisionTable, decision: str, most: int) -> list[InconsistentRow]:
    """Class by class, and in each class taking its decisions in turn."""
    snapshot = table.snapshot
    conditions, outcome = [*map(table.value, table.conditions)], table.value(decision)
    cell, key = [*conditions, outcome], list(snapshot.row_key.values())
    size, own, turn, granule, value, *name = (
        table.select(
            func.count().over(partition_by=conditions or None).label("size"),
            func.count().over(partition_by=cell).label("own"),
            func.row_number().over(partition_by=cell, order_by=key).label("turn"),
            func.dense_rank().over(order_by=conditions or None).label("granule"),
            outcome.label("outcome"),
            *row_key_columns(snapshot),
        ).subquery()
    ).c
    query = select(granule, table.scales[decision].text(snapshot, value), *name).where(own < size)
    listed = []
    found = snapshot.rows(query.order_by(granule, turn, value).limit(most))
    for _, group in groupby(found, key=lambda row: row[0]):
        rows = list(group)
        possible = _in_order({text for _, text, *_ in rows})
        listed += [InconsistentRow(to_row_key(snapshot, k), text, possible) for _, text, *k in rows]
    return listed


def _tolerant_rows(table: DecisionTable, decision: str, most: int) -> list[InconsistentRow]:
    rows, parts = table.rows(row_key_columns(table.snapshot))
    granules = Blocks.whole(rows, decision, table.budget).refined(table.conditions)
    outcome = rows.columns[decision]
    return [
        InconsistentRow(
            to_row_key(table.snapshot, (part[row].as_py() for part in parts)),
            outcome.label(int(outcome.codes[row])),
            _in_order(map(outcome.label, granules.generalized_decision(row))),
        )
        for row in np.flatnonzero(granules.outcome_counts() > 1)[:most].tolist()
    ]


def _in_order(values: Iterable[str | None]) -> tuple[str | None, ...]:
    return tuple(sorted(values, key=lambda value: (value is None, value)))
