"""Turns a decision's settings into a decision table: which columns, and how they are cut."""

from collections.abc import Mapping
from dataclasses import replace

from sqlalchemy import func, select

from tablelaw.config.decisions import DecisionSettings
from tablelaw.engines.decisions.scales import Scale, distinct_counts, find_cuts
from tablelaw.engines.decisions.table import DecisionTable
from tablelaw.errors import UsageError
from tablelaw.jobs.context import OpenTable
from tablelaw.sources.protocols import Snapshot

MAX_DECISION_VALUES = 10_000
# A numeric condition with no more values than this is a set of categories.
_FEW_VALUES = 16
# In a smaller table any column may differ in every row.
_ROWS_TO_TELL_A_NAME = 50


def given_scales(snapshot: Snapshot, settings: DecisionSettings) -> dict[str, Scale]:
    """Check the columns that the settings name, and give each column the cuts listed for it."""
    named = [*(settings.conditions or ()), *settings.cuts, *sum(settings.distances, ())]
    for name in named if settings.decision is None else [settings.decision, *named]:
        snapshot.column(name)
    scales = {c.name: Scale(c) for c in snapshot.info.columns if c.skipped_reason is None}
    for name, cuts in settings.cuts.items():
        if not scales[name].numeric:
            raise UsageError(
                f"The column {name!r} is of type {scales[name].column.data_type}, and only "
                "numbers can be cut. Make a computed column of it, or remove it from cuts."
            )
        if isinstance(cuts, tuple):
            scales[name] = replace(scales[name], cuts=tuple(sorted(set(cuts))))
    return scales


def decision_table(table: OpenTable, settings: DecisionSettings) -> DecisionTable:
    snapshot, decision = table.snapshot, settings.decision
    scales = given_scales(snapshot, settings)
    conditions = _conditions(table, settings, scales)
    if decision is None and not conditions:
        raise UsageError("Without a decision there must be at least one condition.")
    if decision is not None:
        scales |= _supervised(snapshot, settings, scales, conditions, scales[decision])
    # Under pushdown the database shares the process's memory, or the table may be far larger.
    share = 1 if table.engine == "hybrid" else 4
    return DecisionTable(
        snapshot=snapshot,
        scales=scales,
        conditions=conditions,
        decision=decision,
        wildcard=settings.missing == "wildcard",
        row_count=table.row_count,
        memory_bytes=table.budget.memory_bytes // share,
        budget=table.budget,
    )


def _conditions(
    table: OpenTable, settings: DecisionSettings, scales: Mapping[str, Scale]
) -> tuple[str, ...]:
    """In table order. A column that names a row would be a reduct of everything."""
    if settings.conditions is not None:
        return tuple(name for name in scales if name in settings.conditions)
    keys = {tuple(table.snapshot.row_key), *table.snapshot.info.declared_keys}
    return tuple(
        name
        for name, scale in scales.items()
        if name != settings.decision
        and (name in settings.cuts or not ((name,) in keys or _names_rows(table, scale)))
    )


def _names_rows(table: OpenTable, scale: Scale) -> bool:
    """It differs in every row, and is no measurement: if a number, it counts without a gap."""
    name, rows = scale.column.name, table.row_count
    if rows < _ROWS_TO_TELL_A_NAME or scale.column.kind in ("decimal", "float"):
        return False
    if scale.numeric:
        value = table.snapshot.relation.c[name]
        [(low, high)] = table.snapshot.rows(select(func.min(value), func.max(value)))
        if low is None or high - low + 1 != rows:
            return False
    return distinct_counts(table.snapshot, [name], few=0)[name] == rows


def _supervised(
    snapshot: Snapshot,
    settings: DecisionSettings,
    scales: Mapping[str, Scale],
    conditions: tuple[str, ...],
    decision: Scale,
) -> dict[str, Scale]:
    numeric = [
        name
        for name in conditions
        if scales[name].numeric and settings.cuts.get(name, "supervised") == "supervised"
    ]
    outcome = decision.column.name
    counts = dict(distinct_counts(snapshot, [*numeric, outcome], _FEW_VALUES))
    if decision.cuts is not None:
        counts[outcome] = len(decision.intervals)
    if counts[outcome] > MAX_DECISION_VALUES:
        raise UsageError(
            f"The decision {outcome!r} has {counts[outcome]:,} values, and the limit is "
            f"{MAX_DECISION_VALUES:,}. Cut it into intervals, or choose another column."
        )
    return {
        name: replace(scales[name], cuts=find_cuts(snapshot, name, decision, counts))
        for name in numeric
        if name in settings.cuts or counts[name] > _FEW_VALUES
    }
