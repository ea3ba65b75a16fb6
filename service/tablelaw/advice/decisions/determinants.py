"""Finds which single columns of a decision table determine other columns."""

from collections.abc import Sequence
from decimal import Decimal
from functools import partial, reduce

import numpy as np

from tablelaw.advice.decisions.search.classes import Classes, Codes, Values
from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import Flags, Integers
from tablelaw.compute.hybrid.counts import HybridCounts
from tablelaw.laws.dependency.search.measures import allowance


def determining_pairs(
    parts: Parts, determinants: Sequence[str], columns: Sequence[str], max_error: Decimal, rows: int
) -> set[tuple[str, str]]:
    """Return the pairs of a determinant and a column that it determines within `max_error`.

    Violations within the parts add up to no more than the table's. So if a dependency holds,
    no part has more than the table may have, and some part has no more than its share.
    """
    if not determinants or len(columns) < 2:
        return set()
    allowed = allowance(max_error, rows)
    judge = partial(_verdicts, determinants, columns, max_error, allowed)
    verdicts = np.array([*parts.map(judge)])
    found = np.argwhere(verdicts[:, 0].all(axis=0) & verdicts[:, 1].any(axis=0))
    pairs = {(determinants[determinant], columns[dependent]) for determinant, dependent in found}
    return {
        pair
        for pair in pairs
        if len(verdicts) == 1 or rows - _majority_rows(parts, pair) <= allowed
    }


def _verdicts(
    determinants: Sequence[str],
    columns: Sequence[str],
    max_error: Decimal,
    allowed: int,
    part: Classes,
    budget: Budget,
) -> list[Flags]:
    codes = {name: _narrowed(part.columns[name]) for name in columns}
    counts, width = HybridCounts.from_codes(codes, budget, part.weights), len(columns)
    singles = column_sets.singletons(np.array([*map(columns.index, determinants)]), width)
    others = column_sets.pack([range(width)], width) & ~singles
    return [
        column_sets.to_flags(counts.judge(singles, others, most).accepted, width)
        for most in (allowed, allowance(max_error, counts.rows))
    ]


def _narrowed(values: Values) -> Codes:
    """Renumber sparse codes, since the counts allocate memory for every possible code."""
    if values.size <= 2 * len(values.codes):
        return values.codes
    return np.unique(values.codes, return_inverse=True)[1]


def _majority_rows(parts: Parts, pair: tuple[str, str]) -> int:
    with parts.projected(pair) as classes:
        return int(reduce(np.maximum, classes.map(partial(_largest_classes, pair[0]))).sum())


def _largest_classes(determinant: str, part: Classes, _budget: Budget) -> Integers:
    values = part.columns[determinant]
    largest = np.zeros(values.size, np.int64)
    np.maximum.at(largest, values.codes, part.weights)
    return largest
