"""Counts given dependencies and keys in one batch."""

from collections.abc import Sequence

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import Counts
from tablelaw.findings.identity import Nulls, Subject


def count_again(counts: Counts, asked: Sequence[tuple[Subject, Nulls]]) -> list[tuple[int, int]]:
    """Return the violating and the compared rows of each."""
    width = len(counts.columns)
    places: dict[str | None, int] = {None: width}
    places |= {column.name: place for place, column in enumerate(counts.columns)}
    counted: dict[tuple[Subject, Nulls], tuple[int, int]] = {}
    for nulls in {nulls for _, nulls in asked}:
        subjects = [subject for subject, its_nulls in asked if its_nulls == nulls]
        sums = counts.class_sums(
            column_sets.pack(([places[name] for name in s.columns] for s in subjects), width),
            np.array([places[subject.dependent] for subject in subjects]),
            ignore_nulls=nulls == "ignore",
        )
        rows = zip(sums.violating_rows.tolist(), sums.rows.tolist(), strict=True)
        counted.update(zip(((subject, nulls) for subject in subjects), rows, strict=True))
    return [counted[each] for each in asked]
