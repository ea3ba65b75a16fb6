"""Lists the rows whose conditions do not settle their decision."""

from collections.abc import Iterable
from functools import partial, reduce
from itertools import groupby

import numpy as np
from sqlalchemy import BigInteger, Subquery, and_, cast, func, nulls_last, select, true

from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes
from tablelaw.advice.decisions.search.granules import Columns
from tablelaw.advice.decisions.search.parts import OUTCOMES
from tablelaw.advice.decisions.table import PLACE, DecisionTable
from tablelaw.budget import Budget
from tablelaw.findings.decisions import InconsistentRow
from tablelaw.findings.identity import RowKey
from tablelaw.laws.dependency.classes import has_value
from tablelaw.sources.protocols import Expression
from tablelaw.sources.row_keys import row_key_columns, to_row_key


def inconsistent_rows(
    table: DecisionTable, decision: str, decision_count: int, most: int
) -> list[InconsistentRow]:
    """List the first inconsistent rows in a repeatable order. A view with no key gives none."""
    if not table.snapshot.row_key:
        return []
    if table.wildcard:
        return _tolerant_rows(table, decision, most)
    # The last class may be cut short, but not before it has shown each of its decisions.
    return _equal_rows(table, decision, most + decision_count)[:most]


def _equal_rows(table: DecisionTable, decision: str, most: int) -> list[InconsistentRow]:
    """List rows class by class. Within a class the decisions take turns, so that each is shown."""
    snapshot = table.snapshot
    outcome, key = table.value(decision), list(snapshot.row_key.values())
    first = _first_mixed_classes(table, decision, most)
    matches = (
        _has(table, name, first.c[f"v{place}"]) for place, name in enumerate(table.conditions)
    )
    turns = func.row_number().over(partition_by=[first.c.granule, outcome], order_by=key)
    granule, turn, value, *name = (
        select(
            first.c.granule,
            turns.label("turn"),
            outcome.label("outcome"),
            *row_key_columns(snapshot),
        )
        .select_from(snapshot.relation.join(first, and_(true(), *matches)))
        .subquery()
    ).c
    query = select(granule, table.scales[decision].text(snapshot, value), *name).where(turn <= most)
    listed = []
    found = snapshot.rows(query.order_by(granule, turn, value.nulls_last()).limit(most))
    for _, group in groupby(found, key=lambda row: row[0]):
        rows = list(group)
        possible = _in_order({text for _, text, *_ in rows})
        listed += [InconsistentRow(to_row_key(snapshot, k), text, possible) for _, text, *k in rows]
    return listed


def _first_mixed_classes(table: DecisionTable, decision: str, rows: int) -> Subquery:
    """Select enough mixed classes to cover `rows` rows, as `v0`, `v1`, ... and a rising `granule`.

    Only these are joined back to the table, so that its rows need not all be sorted.
    """
    *values, _, size = table.cells([*table.conditions, decision]).c
    mixed = select(*values, func.sum(size).label("size")).group_by(*values).having(func.count() > 1)
    *values, size = mixed.order_by(*map(nulls_last, values)).limit(rows).subquery().c
    rows_before = func.sum(size).over(order_by=[*map(nulls_last, values)] or None) - size
    counted = select(*values, cast(rows_before, BigInteger).label("granule")).subquery()
    return select(counted).where(counted.c.granule < rows).subquery()


def _has(table: DecisionTable, name: str, value: Expression) -> Expression:
    if table.scales[name].cuts is None:
        return has_value(table.snapshot, name, value, "equal")
    return func.coalesce(table.value(name), -1) == func.coalesce(value, -1)


def _tolerant_rows(table: DecisionTable, decision: str, most: int) -> list[InconsistentRow]:
    """List the inconsistent rows of a table with wildcards, in the order of their keys."""
    conditions = table.conditions
    with (
        table.rows() as rows,
        rows.annotated(OUTCOMES, Blocks.outcome_counts, conditions, decision) as counted,
    ):
        firsts = counted.map(partial(_first_inconsistent, most))
        listed = reduce(lambda a, b: _first_inconsistent(most, Classes.joined([a, b])), firsts)
        possible: list[set[int]] = [set() for _ in range(len(listed))]
        for found in counted.map(partial(_decisions_near, listed, conditions, decision)):
            for codes, more in zip(possible, found, strict=True):
                codes.update(more)
        texts = rows.labels(decision, range(rows.sizes[decision]))
    keys = _keys(table, listed.columns[PLACE].codes.tolist())
    return [
        InconsistentRow(key, texts[own], _in_order(texts[code] for code in codes))
        for key, own, codes in zip(keys, listed.columns[decision].codes, possible, strict=True)
    ]


def _first_inconsistent(most: int, rows: Classes, _budget: Budget | None = None) -> Classes:
    mixed = np.flatnonzero(rows.columns[OUTCOMES].codes > 1)
    return rows.take(mixed[np.argsort(rows.columns[PLACE].codes[mixed])[:most]])


def _decisions_near(
    listed: Classes, conditions: Columns, decision: str, rows: Classes, budget: Budget
) -> list[list[int]]:
    """Return for each listed row its own decision and those of the rows like it."""
    both = Classes.joined([listed, rows])
    own = np.arange(len(both)) < len(listed)
    granules = Blocks.whole(both, decision, budget, own).refined(conditions)
    return [granules.generalized_decision(row) for row in range(len(listed))]


def _keys(table: DecisionTable, places: list[int]) -> list[RowKey]:
    snapshot = table.snapshot
    place, *key = table.select(table.place.label("place"), *row_key_columns(snapshot)).subquery().c
    found = snapshot.rows(select(*key).where(place.in_(places)).order_by(place))
    return [to_row_key(snapshot, parts) for parts in found]


def _in_order(values: Iterable[str | None]) -> tuple[str | None, ...]:
    return tuple(sorted(values, key=lambda value: (value is None, value)))
