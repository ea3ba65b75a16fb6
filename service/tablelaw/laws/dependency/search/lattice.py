"""Candidates level by level: the sets whose subsets were all refused (Apriori)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Integers, Judge
from tablelaw.errors import MemoryLimitError, TimeLimitError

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
    pieces: Iterator[tuple[_Level, float]] = iter([(level, 1)])
    for size in count(1):
        refusals, size_bytes, seconds = [], 0, budget.seconds_left
        for piece, share in pieces:
            piece.dependents[:] &= ~judge(piece.determinants, piece.dependents).accepted
            if size != max_size:
                refusals.append(piece.still_open().parts())
                size_bytes += sum(part.nbytes for part in refusals[-1])
            if share < 1:
                _require_room(size, share, seconds - budget.seconds_left, size_bytes, budget)
        yield size
        if size == max_size:
            return
        budget.require_memory(size_bytes)
        level = _Level(*map(np.concatenate, zip(*refusals, strict=True)))
        if len(level.determinants) <= size:
            return
        pieces = _above(level, width, budget)


def _require_room(size: int, share: float, spent: float, size_bytes: int, budget: Budget) -> None:
    """Give up a level as soon as the `share` that is done shows that it cannot be finished."""
    needed_bytes, needed_seconds = int(size_bytes / share), spent / share
    cost = f"the sets of {size} columns would take about"
    remedy = "lower max_lhs or exclude columns."
    if not budget.has_room(needed_bytes - size_bytes):
        raise MemoryLimitError(
            f"The memory limit ran out, as {cost} {needed_bytes / 1e6:,.0f} MB. "
            f"Raise limits.memory, {remedy}"
        )
    if spent >= _TRIAL_SECONDS and needed_seconds - spent > budget.seconds_left:
        raise TimeLimitError(
            f"The time limit would run out, as {cost} {needed_seconds:,.0f} s. "
            f"Raise limits.time_per_table, {remedy}"
        )


def _above(level: _Level, width: int, budget: Budget) -> Iterator[tuple[_Level, float]]:
    """Join each set with the later ones that differ from it only in the last column.

    With each piece comes the share of the level that it brings to an end.
    """
    prefixes = level.subsets[:, -1]
    places = prefixes * width + level.last_columns
    partners = np.searchsorted(prefixes, prefixes, side="right") - np.arange(len(prefixes)) - 1
    done = np.cumsum(partners)
    steps = np.flatnonzero(np.diff(done * level.determinants.shape[1] // _SETS_PER_STEP)) + 1
    for firsts in np.split(np.arange(len(prefixes)), steps):
        budget.check()
        joins = partners[firsts]
        budget.require_memory(3 * int(joins.sum()) * sum(part[:1].nbytes for part in level.parts()))
        first = np.repeat(firsts, joins)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(joins) - joins, joins)
        yield _joined(level, places, first, second, width), (1 + done[firsts[-1]]) / (1 + done[-1])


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
