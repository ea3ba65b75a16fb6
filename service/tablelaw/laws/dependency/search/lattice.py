"""Candidates level by level: the sets whose subsets were all refused (Apriori)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Integers, Judge
from tablelaw.errors import TimeLimitError

_SETS_PER_STEP = 1 << 18
_TRIAL_SECONDS = 3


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
    judge: Judge,
    dependents: Integers,
    allowed: ColumnSets,
    width: int,
    max_size: int | None,
    budget: Budget,
) -> Iterator[int]:
    """Have each level judged piece by piece, and yield its number. The last level is not kept."""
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
    pieces: Iterator[_Level] = iter([level])
    for size in count(1):
        refusals, size_bytes = [], 0
        for piece in pieces:
            piece.dependents[:] &= ~judge(piece.determinants, piece.dependents).accepted
            if size != max_size:
                refusals.append(piece.still_open().parts())
                size_bytes += sum(part.nbytes for part in refusals[-1])
                budget.require_memory(size_bytes)
        yield size
        if size == max_size:
            return
        level = _Level(*map(np.concatenate, zip(*refusals, strict=True)))
        if len(level.determinants) <= size:
            return
        pieces = _above(level, width, budget)


def _above(level: _Level, width: int, budget: Budget) -> Iterator[_Level]:
    """Join each set with the later ones that differ from it only in the last column."""
    prefixes = level.subsets[:, -1]
    places = prefixes * width + level.last_columns
    partners = np.searchsorted(prefixes, prefixes, side="right") - np.arange(len(prefixes)) - 1
    sets_per_step = max(1, _SETS_PER_STEP // level.determinants.shape[1])
    steps = np.flatnonzero(np.diff(np.cumsum(partners) // sets_per_step)) + 1
    done, total, seconds = 0, int(partners.sum()), budget.seconds_left
    for firsts in np.split(np.arange(len(prefixes)), steps):
        budget.check()
        size = level.subsets.shape[1] + 1
        _require_time(size, done, total, seconds - budget.seconds_left, budget)
        joins = partners[firsts]
        budget.require_memory(3 * int(joins.sum()) * sum(part[:1].nbytes for part in level.parts()))
        first = np.repeat(firsts, joins)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(joins) - joins, joins)
        yield _joined(level, places, first, second, width)
        done += len(first)


def _require_time(size: int, done: int, total: int, spent: float, budget: Budget) -> None:
    """Give up a level as soon as its pace shows that it cannot be finished."""
    if done and spent >= _TRIAL_SECONDS:
        needed = spent * (total - done) / done
        if needed > budget.seconds_left:
            raise TimeLimitError(
                f"Trying all {total:,} sets of {size} columns would take about {needed:,.0f} s "
                f"more, which the time limit of {budget.seconds:g} s does not leave. "
                "Raise limits.time_per_table, lower max_lhs or exclude columns."
            )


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
