"""Keeps the flagged rows and violating pairs of an audit.

They stay Arrow tables while the shards' lists are merged and capped, and only those that remain
become Python objects.
"""

import hashlib
from collections.abc import Iterator, Mapping
from itertools import chain, repeat
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tablelaw.audits.tolerance.encoding import ColumnEncoding
from tablelaw.audits.tolerance.plan import AuditPlan
from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.audits.tolerance.search.decimals import spell_midpoint
from tablelaw.audits.tolerance.shard_rows import cells_of, key_order, points_of, row_keys
from tablelaw.compute.arrow import from_arrow, to_arrow
from tablelaw.compute.counts import Floats
from tablelaw.findings.audits import AnomalyPair, AnomalyRow
from tablelaw.sources.row_keys import key_labels

# What comes first, before the keys decide. Flagged rows have only the last two.
_ORDER = {
    "unflagged": "ascending",
    "nth": "ascending",
    "priority": "descending",
    "impact": "descending",
}
_ROWS_PER_STEP = 1 << 13


def evidence_table(figures: Mapping[str, NDArray[Any]], **roles: pa.Table) -> pa.Table:
    """Put figures beside the cells of the rows that play each role: `row`, and its partners."""
    cells = {role: rows.to_struct_array() for role, rows in roles.items()}
    return pa.table({name: to_arrow(values) for name, values in figures.items()} | cells)


def no_evidence() -> pa.Table:
    return pa.table({})


def first_of(plan: AuditPlan, one: pa.Table, other: pa.Table, count: int) -> pa.Table:
    """Merge two lists of evidence and keep the first `count`, in an order that all shards share."""
    if not (len(one) and len(other)):
        return max(one, other, key=len)
    both = pa.concat_tables([one, other]).combine_chunks()
    order = {name: way for name, way in _ORDER.items() if name in both.column_names}
    order |= {f"row.{label}": "ascending" for label in key_labels(plan.key_parts)}
    return both.take(pc.sort_indices(both.flatten(), list(order.items()))[:count])


def anomaly_rows(
    plan: AuditPlan, dependent: ColumnEncoding, table: pa.Table
) -> Iterator[AnomalyRow]:
    for start in range(0, len(table), _ROWS_PER_STEP):
        part = table[start : start + _ROWS_PER_STEP]
        row, lower, upper = (_role(part, role) for role in ("row", "lower", "upper"))
        axes = {r: r.axis(row[plan.label(r)]) for r in (*plan.determinants, dependent)}
        points = points_of(plan, dependent, axes, np.arange(len(row))).tolist()
        yield from map(
            AnomalyRow,
            row_keys(row, plan.key_parts),
            part["neighbours"].to_pylist(),
            _rounded(from_arrow(part["score"])),
            _rounded(from_arrow(part["impact"])),
            _fingerprints(plan, dependent, row),
            row_keys(lower, plan.key_parts),
            _spelled(plan, dependent, row, row),
            _spelled(plan, dependent, lower, upper),
            chain(((x, y) for x, y in points), repeat(None)),
            range(start + 1, len(table) + 1),
        )


def anomaly_pairs(
    plan: AuditPlan, dependent: ColumnEncoding, table: pa.Table
) -> tuple[AnomalyPair, ...]:
    """List the pairs. The evidence may hold a pair from each of its rows, but it is listed once."""
    if not len(table):
        return ()
    row, other = _role(table, "row"), _role(table, "other")
    axes = [
        _axis_of_both(plan, encoding, row, other) for encoding in (*plan.determinants, dependent)
    ]
    *near, apart = (axis.distances(*np.split(axis.ranks, 2)) for axis in axes)
    farthest = np.zeros_like(apart)
    if near:
        allowed = [[float(axis.tolerance.amount) or 1.0] for axis in axes[:-1]]
        farthest = np.array(near)[np.argmax(np.divide(near, allowed), 0), np.arange(len(apart))]
    keys = zip(row_keys(row, plan.key_parts), row_keys(other, plan.key_parts), strict=True)
    pairs = {}
    for ends, *distances in zip(keys, _rounded(farthest), _rounded(apart), strict=True):
        left, right = sorted(ends, key=key_order)
        pairs[*left.values(), *right.values()] = AnomalyPair(left, right, *distances)
    return tuple(pairs.values())


def _role(table: pa.Table, role: str) -> pa.Table:
    return pa.Table.from_struct_array(table[role])


def _axis_of_both(
    plan: AuditPlan, encoding: ColumnEncoding, one: pa.Table, other: pa.Table
) -> Axis:
    label = plan.label(encoding)
    return encoding.axis(pa.chunked_array(one[label].chunks + other[label].chunks))


def _spelled(
    plan: AuditPlan, dependent: ColumnEncoding, lower: pa.Table, upper: pa.Table
) -> list[str]:
    """Spell the midpoint of two rows' values, or for times and categories the lower value."""
    if dependent.tolerance is None or not dependent.column.numeric:
        return _texts(plan, dependent, lower)
    axis = _axis_of_both(plan, dependent, lower, upper)
    assert axis.numbers is not None
    ends = axis.numbers[axis.ranks].reshape(2, -1).tolist()
    return [spell_midpoint(one, other, axis.scale) for one, other in zip(*ends, strict=True)]


def _texts(plan: AuditPlan, encoding: ColumnEncoding, rows: pa.Table) -> list[Any]:
    """Return the source's own spelling of a category or a time."""
    role = "text" if plan.label(encoding, "text") in rows.column_names else "value"
    return cells_of(rows[plan.label(encoding, role)])


def _fingerprints(plan: AuditPlan, dependent: ColumnEncoding, rows: pa.Table) -> list[str]:
    def is_text(r: ColumnEncoding) -> bool:
        # An identifier counts as a number, so that its mutes hold with or without a tolerance.
        return r.tolerance is None and (r in plan.same or r.column.kind != "integer")

    cells = [
        _texts(plan, r, rows) if is_text(r) else cells_of(rows[plan.label(r)])
        for r in sorted((*plan.same, *plan.determinants, dependent), key=lambda r: r.name)
    ]
    spelled = (repr(row).encode() for row in zip(*cells, strict=True))
    return [hashlib.blake2b(row, digest_size=8).hexdigest() for row in spelled]


def _rounded(values: Floats) -> list[float]:
    """Drop the digits that only binary rounding made."""
    return [float(f"{value:.12g}") for value in values.tolist()]
