"""What schema advice takes from the data: dependencies to start from, and counts of rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tablelaw.analysis.counts import Counts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.complete import discover_all
from tablelaw.config.decisions import NormalizeSettings
from tablelaw.config.tables import DiscoverySettings
from tablelaw.errors import LimitError
from tablelaw.findings.schema import SchemaAdvice
from tablelaw.jobs.context import OpenTable


def found_dependencies(
    table: OpenTable, columns: Sequence[str], settings: NormalizeSettings
) -> list[tuple[Sequence[str], str]]:
    if settings.tolerance is not None:
        return _tolerance_dependencies(table, columns, settings)
    counts = table.counts(columns)
    found = discover_all(counts, settings.max_error, settings.max_lhs, table.budget)
    if found.limit:
        raise found.limit
    # A declared key may be wider than the search goes. One with NULLs need not be unique.
    filled = {column.name for column in counts.columns if not column.null_count}
    keys = [key for key in table.snapshot.info.declared_keys if filled.issuperset(key)]
    return [
        *((each.determinant, each.dependent) for each in found.dependencies),
        *((key, dependent) for key in keys for dependent in columns),
    ]


def _tolerance_dependencies(
    table: OpenTable, columns: Sequence[str], settings: NormalizeSettings
) -> list[tuple[Sequence[str], str]]:
    from tablelaw.jobs.tolerance import discover_tolerance

    search = settings.model_dump(include={"max_error", "max_lhs", "tolerance"})
    found = discover_tolerance(table, DiscoverySettings(keep="all", **search))
    if found.reason:
        raise LimitError(found.reason)
    return [
        (each.determinant, each.dependent)
        for each in found.dependencies
        if {*each.determinant, each.dependent} <= set(columns)
    ]


def measured(advice: SchemaAdvice, counts: Counts) -> SchemaAdvice:
    """Count the rows that break each dependency and key, by plain equality.

    An error allowed in each of two dependencies adds up in what they imply, so nothing that was
    derived is taken on trust.
    """
    numbers = {column.name: number for number, column in enumerate(counts.columns)}
    row = len(numbers)
    asked = [(each.determinant, numbers[each.dependent]) for each in advice.dependencies]
    asked += [(key.columns, row) for key in advice.keys]
    determinants = column_sets.pack(([numbers[n] for n in names] for names, _ in asked), row)
    sums = counts.class_sums(determinants, np.array([dependent for _, dependent in asked]))
    broken = iter((sums.rows - sums.majority_rows).tolist())
    advice = replace(
        advice,
        dependencies=tuple(replace(d, violating_rows=next(broken)) for d in advice.dependencies),
        keys=tuple(replace(key, duplicate_rows=next(broken)) for key in advice.keys),
    )
    return replace(advice, lossless=not any(each.violating_rows for each in advice.cover))
