"""Candidates level by level: the sets whose subsets were all refused (Apriori)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Integers, Judge

_SETS_PER_STEP = 1 << 18


@dataclass(frozen=True, slots=True)
class _Level:
    """Sets of one size, in dictionary order."""

    determinants: ColumnSets
    dependents: ColumnSets
    last_columns: Integers
    subsets: Integers
    """Entry j is the set without its j-th column, as a position in the level below."""

    def still_open(self) -> "_Level":
        keep = self.dependents.any(axis=1)
        return _Level(
            self.determinants[keep],
            self.dependents[keep],
            self.last_columns[keep],
            self.subsets[keep],
        )

    def parts(self) -> tuple[ColumnSets, ColumnSets, Integers, Integers]:
        return self.determinants, self.dependents, self.last_columns, self.subsets


def climb_lattice(
    judge: Judge, dependents: Integers, allowed: ColumnSets, width: int, budget: Budget
) -> Iterator[int]:
    """Have each level judged, and yield its number."""
    refused = column_sets.pack([dependents], width)
    if len(dependents):
        refused &= ~judge(column_sets.empty(1, width), refused).accepted
    yield 0

    may_determine = np.zeros((width + 1, width + 1), dtype=np.bool_)
    may_determine[:, dependents] = column_sets.to_flags(allowed, width).T
    columns = np.arange(width + 1)
    level = _Level(
        column_sets.singletons(columns, width),
        column_sets.from_flags(may_determine) & refused,
        columns,
        np.zeros((width + 1, 1), dtype=np.int64),
    ).still_open()
    for size in count(1):
        level.dependents[:] &= ~judge(level.determinants, level.dependents).accepted
        yield size
        level = level.still_open()
        if len(level.determinants) <= size:
            return
        level = _above(level, width, budget)


def _above(level: _Level, width: int, budget: Budget) -> _Level:
    """Join each set with the later ones that differ from it only in the last column."""
    prefixes = level.subsets[:, -1]
    places = prefixes * width + level.last_columns
    partners = np.searchsorted(prefixes, prefixes, side="right") - np.arange(len(prefixes)) - 1
    steps = np.flatnonzero(np.diff(np.cumsum(partners) // _SETS_PER_STEP)) + 1
    pieces = []
    size_bytes = 0
    for firsts in np.split(np.arange(len(prefixes)), steps):
        budget.check()
        joins = partners[firsts]
        # Room to work on this piece, and to copy all the pieces twice.
        budget.require_memory(
            2 * size_bytes + 3 * int(joins.sum()) * sum(part[:1].nbytes for part in level.parts())
        )
        first = np.repeat(firsts, joins)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(joins) - joins, joins)
        pieces.append(_joined(level, places, first, second, width).parts())
        size_bytes += sum(part.nbytes for part in pieces[-1])
    return _Level(*map(np.concatenate, zip(*pieces, strict=True)))


def _joined(
    level: _Level, places: Integers, first: Integers, second: Integers, width: int
) -> _Level:
    """A union stays open for the dependents that are open in every one of its subsets."""
    last_columns = level.last_columns[second]
    dependents = level.dependents[first] & level.dependents[second]
    subsets = []
    for shorter in level.subsets.T[:-1]:
        wanted = shorter[first] * width + last_columns
        subset = np.searchsorted(places, wanted).clip(max=len(places) - 1)
        dependents &= level.dependents[subset]
        dependents[places[subset] != wanted] = 0
        subsets.append(subset)
    return _Level(
        level.determinants[first] | level.determinants[second],
        dependents,
        last_columns,
        np.column_stack([*subsets, second, first]),
    ).still_open()
