"""What schema advice takes from the data: dependencies to start from, and counts of rows."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from tablelaw.analysis.counts import Counts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.measures import allowance
from tablelaw.analysis.useful.chance import SMALL_TABLE_ROWS
from tablelaw.config.decisions import NormalizeSettings
from tablelaw.config.tables import DiscoverySettings
from tablelaw.errors import LimitError
from tablelaw.findings.schema import SchemaAdvice
from tablelaw.jobs.context import OpenTable
from tablelaw.jobs.discovery import discover

Named = tuple[Sequence[str], str]
"""A determinant and a dependent."""


def found_dependencies(
    table: OpenTable, columns: Sequence[str], settings: NormalizeSettings
) -> list[Named]:
    """Raise a LimitError if the search is cut short."""
    # In a small table nothing can be told from chance.
    keep = "all" if table.row_count < SMALL_TABLE_ROWS else settings.keep
    search = DiscoverySettings(
        keep=keep, **settings.model_dump(include={"max_error", "max_lhs", "tolerance"})
    )
    found = _equal(table, search) if settings.tolerance is None else _close(table, search)
    return [each for each in found if {*each[0], each[1]} <= set(columns)]


def _equal(table: OpenTable, search: DiscoverySettings) -> list[Named]:
    """Those that hold with NULL equal to NULL, since only they split a table without loss."""
    found = discover(table, search)
    if found.reason:
        raise LimitError(found.reason)
    columns = table.profiled_columns
    keys = {*(key.columns for key in found.keys), *table.snapshot.info.declared_keys}
    candidates: list[Named] = [(each.determinant, each.dependent) for each in found.dependencies]
    candidates += [(key, dependent) for key in sorted(keys) for dependent in columns]
    allowed = allowance(search.max_error, table.row_count)
    broken = _violating_rows(table.counts(columns), candidates)
    return [each for each, rows in zip(candidates, broken, strict=True) if rows <= allowed]


def _close(table: OpenTable, search: DiscoverySettings) -> list[Named]:
    from tablelaw.jobs.tolerance import discover_tolerance

    found = discover_tolerance(table, search)
    if found.reason:
        raise LimitError(found.reason)
    return [(each.determinant, each.dependent) for each in found.dependencies]


def _violating_rows(counts: Counts, asked: Sequence[tuple[Sequence[str], str | None]]) -> list[int]:
    """A dependent of None stands for the row itself, and so asks for duplicate rows."""
    width = len(counts.columns)
    numbers = {name: n for n, name in enumerate([*(c.name for c in counts.columns), None])}
    determinants = column_sets.pack(([numbers[n] for n in names] for names, _ in asked), width)
    dependents = np.array([numbers[dependent] for _, dependent in asked], np.int64)
    sums = counts.class_sums(determinants, dependents)
    return list(map(int, sums.rows - sums.majority_rows))


def measured(advice: SchemaAdvice, counts: Counts) -> SchemaAdvice:
    """Count the rows that break each dependency and key, by plain equality.

    An error allowed in each of two dependencies adds up in what they imply, so nothing that was
    derived is taken on trust.
    """
    dependencies = ((each.determinant, each.dependent) for each in advice.dependencies)
    keys = ((key.columns, None) for key in advice.keys)
    broken = iter(_violating_rows(counts, [*dependencies, *keys]))
    advice = replace(
        advice,
        dependencies=tuple(replace(d, violating_rows=next(broken)) for d in advice.dependencies),
        keys=tuple(replace(key, duplicate_rows=next(broken)) for key in advice.keys),
    )
    return replace(advice, lossless=not any(each.violating_rows for each in advice.cover))
