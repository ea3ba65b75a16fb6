"""Measure the last run's findings again, so that none vanishes for no longer being minimal."""

from collections.abc import Iterable, Sequence
from decimal import Decimal

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import Counts
from tablelaw.findings.dependencies import Remeasured, Tracked
from tablelaw.findings.identity import Subject
from tablelaw.laws.dependency.search.measures import allowance


def remeasure(
    counts: Counts, tracked: Sequence[Tracked], reported: Iterable[Subject], max_error: Decimal
) -> list[Remeasured]:
    """Count each tracked finding that was not reported again, unless a column of it is gone."""
    width = len(counts.columns)
    places: dict[str | None, int] = {None: width}
    places |= {column.name: place for place, column in enumerate(counts.columns)}
    missing = {(frozenset(each.subject.columns), each.subject.dependent): each for each in tracked}
    for subject in reported:
        missing.pop((frozenset(subject.columns), subject.dependent), None)
    present = [
        each for (columns, last), each in missing.items() if places.keys() >= {*columns, last}
    ]
    results = []
    for nulls in sorted({each.nulls for each in present}):
        subjects = [each.subject for each in present if each.nulls == nulls]
        sums = counts.class_sums(
            column_sets.pack(([places[name] for name in s.columns] for s in subjects), width),
            np.array([places[subject.dependent] for subject in subjects]),
            ignore_nulls=nulls == "ignore",
        )
        counted = zip(sums.violating_rows.tolist(), sums.rows.tolist(), strict=True)
        for subject, (violating, rows) in zip(subjects, counted, strict=True):
            accepted = violating <= allowance(max_error, rows)
            results.append(Remeasured(subject, nulls, violating, rows, accepted))
    return results
