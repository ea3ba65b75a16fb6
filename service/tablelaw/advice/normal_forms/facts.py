"""Takes from the data what schema advice needs: dependencies to start from, and counts of rows."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from tablelaw.advice.settings import NormalizeSettings
from tablelaw.compute import column_sets
from tablelaw.compute.counts import Counts
from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError
from tablelaw.findings.schema import SchemaAdvice
from tablelaw.laws.dependency.finder import discover
from tablelaw.laws.dependency.search.measures import allowance
from tablelaw.laws.dependency.search.useful.chance import SMALL_TABLE_ROWS
from tablelaw.laws.settings import DiscoverySettings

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
    find = _equal if settings.tolerance is None else _close
    return find(table, columns, search)


def _equal(table: OpenTable, columns: Sequence[str], search: DiscoverySettings) -> list[Named]:
    """Return the dependencies that hold with NULL equal to NULL. Only they split without loss."""
    found = discover(table, search, columns=columns)
    if found.reason:
        raise LimitError(found.reason)
    counts = table.counts(columns)
    declared = (key for key in table.snapshot.info.declared_keys if set(key) <= set(columns))
    keys = sorted({*(key.columns for key in found.keys), *declared})
    candidates: list[Named] = [(each.determinant, each.dependent) for each in found.dependencies]
    allowed_rows = allowance(search.max_error, table.row_count)
    held = _holding(counts, candidates, allowed_rows)
    if search.keep == "useful":
        # With its NULLs set aside, an optional column may have seemed to depend on nothing.
        optional = [column.name for column in counts.columns if column.null_count]
        determinants = dict.fromkeys([(), *(determinant for determinant, _ in held)])
        held += _holding(counts, [*product(determinants, optional)], 0)
    return held + _holding(counts, [*product(keys, columns)], allowed_rows)


def _close(table: OpenTable, columns: Sequence[str], search: DiscoverySettings) -> list[Named]:
    from tablelaw.audits.discovery.finder import discover_tolerance

    found = discover_tolerance(table, search)
    if found.reason:
        raise LimitError(found.reason)
    named = ((each.determinant, each.dependent) for each in found.dependencies)
    return [(left, right) for left, right in named if {*left, right} <= set(columns)]


def _holding(counts: Counts, candidates: Sequence[Named], allowed_rows: int) -> list[Named]:
    broken = _violating_rows(counts, candidates)
    return [each for each, rows in zip(candidates, broken, strict=True) if rows <= allowed_rows]


def _violating_rows(counts: Counts, asked: Sequence[tuple[Sequence[str], str | None]]) -> list[int]:
    """A dependent of None stands for the row itself, and so asks for duplicate rows."""
    width = len(counts.columns)
    numbers = {name: n for n, name in enumerate([*(c.name for c in counts.columns), None])}
    determinants = column_sets.pack(([numbers[n] for n in names] for names, _ in asked), width)
    dependents = np.array([numbers[dependent] for _, dependent in asked], np.int64)
    return list(map(int, counts.class_sums(determinants, dependents).violating_rows))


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
