"""Turns a decision's settings into a decision table: which columns, and how they are cut."""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from functools import partial

from tablelaw.advice.decisions.scales import (
    Scale,
    Span,
    distinct_count,
    find_cuts,
    integer_spans,
    is_quantity,
)
from tablelaw.advice.decisions.search.trees import KEY_SHARE
from tablelaw.advice.decisions.table import DecisionTable
from tablelaw.advice.settings import DecisionSettings
from tablelaw.compute.row_size import DECISION_CLASS
from tablelaw.compute.shard_size import fitting_shard_size
from tablelaw.compute.table import OpenTable
from tablelaw.errors import SourceError, UsageError
from tablelaw.sources.partitioning import capabilities
from tablelaw.sources.protocols import Snapshot

MAX_DECISION_VALUES = 10_000
# A numeric condition with no more values than this is a set of categories.
_FEW_VALUES = 16
# Whole numbers may be codes up to this many values, if they repeat.
_MOST_CODES = 1000
# In a smaller table any column may differ in every row.
_ROWS_TO_TELL_A_NAME = 50


def given_scales(snapshot: Snapshot, settings: DecisionSettings) -> dict[str, Scale]:
    """Check the columns that the settings name, and give each column the cuts listed for it."""
    named = [*(settings.conditions or ()), *settings.cuts, *sum(settings.distances, ())]
    for name in named if settings.decision is None else [settings.decision, *named]:
        snapshot.column(name)
    scales = {c.name: Scale(c) for c in snapshot.info.usable_columns}
    for name, cuts in settings.cuts.items():
        if not scales[name].column.numeric:
            raise UsageError(
                f"The column {name!r} is of type {scales[name].column.data_type}, and only "
                "numbers can be cut. Make a computed column of it, or remove it from cuts."
            )
        if isinstance(cuts, tuple):
            scales[name] = replace(scales[name], cuts=tuple(sorted(set(cuts))))
    return scales


def decision_table(
    table: OpenTable, settings: DecisionSettings, shard_rows: int | None
) -> DecisionTable:
    snapshot, decision = table.snapshot, settings.decision
    scales = given_scales(snapshot, settings)
    used = [n for n in scales if n == decision or n in (settings.conditions or scales)]
    spans = integer_spans(snapshot, used)
    for name, (least, length) in spans.items():
        if length <= _FEW_VALUES and abs(least) < 2**31:
            scales[name] = replace(scales[name], least=least)
    conditions = _conditions(table, settings, scales, spans)
    if decision is None and not conditions:
        raise UsageError("Without a decision there must be at least one condition.")
    if decision is not None:
        count = _decision_count(snapshot, scales[decision])
        if settings.missing == "wildcard" and not count:
            raise SourceError(f"No row has a value of the decision {decision!r}.")
        for name in conditions:
            cuts = _cuts(table, scales[name], settings, scales[decision], count)
            scales[name] = replace(scales[name], cuts=cuts)
    return DecisionTable(
        snapshot=snapshot,
        scales=scales,
        conditions=conditions,
        decision=decision,
        wildcard=settings.missing == "wildcard",
        row_count=table.row_count,
        capacities=[shard_rows or _capacity(table, width) for width in range(len(scales) + 2)],
        may_fetch=table.engine == "hybrid" or capabilities(snapshot).local_rows,
        budget=table.budget,
    )


def _capacity(table: OpenTable, columns: int) -> int:
    """Under hybrid the classes may take all that a whole table may, however many rows they have."""
    size = fitting_shard_size(table, DECISION_CLASS.of(columns))
    return size.most_rows if table.engine == "hybrid" else size.shard_rows


def _conditions(
    table: OpenTable,
    settings: DecisionSettings,
    scales: Mapping[str, Scale],
    spans: Mapping[str, Span],
) -> tuple[str, ...]:
    """Return the conditions in table order. A column that names rows is left out by default.

    Such a column would be a reduct of everything.
    """
    if settings.conditions is not None:
        return tuple(name for name in scales if name in settings.conditions)
    snapshot, rows = table.snapshot, table.row_count
    keys = {tuple(snapshot.row_key), *snapshot.info.declared_keys}

    def names_rows(name: str) -> bool:
        # Measurements may all differ too, but only a serial number counts without a gap.
        may_name = (name in spans and spans[name].length == rows) or not scales[name].column.numeric
        return (name,) in keys or (
            may_name
            and rows >= _ROWS_TO_TELL_A_NAME
            and distinct_count(snapshot, scales[name]) >= KEY_SHARE * rows
        )

    others = (name for name in scales if name != settings.decision)
    return tuple(name for name in others if name in settings.cuts or not names_rows(name))


def _decision_count(snapshot: Snapshot, decision: Scale) -> int:
    count = distinct_count(snapshot, decision)
    if count > MAX_DECISION_VALUES:
        raise UsageError(
            f"The decision {decision.column.name!r} has {count:,} values, and the limit is "
            f"{MAX_DECISION_VALUES:,}. Cut it into intervals, or choose another column."
        )
    return count


def _cuts(
    table: OpenTable, scale: Scale, settings: DecisionSettings, decision: Scale, decision_count: int
) -> tuple[Decimal, ...] | None:
    """Return a condition's cuts. Numbers with many values are cut, unless they are mere codes."""
    snapshot, name = table.snapshot, scale.column.name
    supervised = partial(find_cuts, snapshot, name, decision, decision_count)
    if name in settings.cuts:
        return supervised() if settings.cuts[name] == "supervised" else scale.cuts
    if not scale.column.numeric or scale.numbered:
        return None
    table.budget.progress(f"cutting {name} into intervals")
    count = distinct_count(snapshot, scale)
    if count <= _FEW_VALUES:
        return None
    most_codes = min(_MOST_CODES, max(_ROWS_TO_TELL_A_NAME, table.row_count // 2))
    if scale.column.kind != "integer" or count > most_codes:
        return supervised()
    return (supervised() or None) if is_quantity(snapshot, name, decision) else None
