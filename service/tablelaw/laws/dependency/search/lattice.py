"""Candidates level by level: the sets whose subsets were all refused (Apriori)."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Integers, Judge
from tablelaw.errors import MemoryLimitError, TimeLimitError

_SETS_PER_STEP = 1 << 18
_TRIAL_SETS, _TRIAL_SECONDS = (1 << 12, 1 << 14), 2
# A level of more sets would keep a user waiting for most of the default time limit.
_VAST_SETS = 50_000_000
_REMEDY = "lower max_lhs or exclude columns."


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
    order: Integers | None = None,
) -> Iterator[int]:
    """Have each level judged piece by piece, and yield its number. The last level is not kept.

    The sets come in dictionary order, with the columns in `order` or else as in the table.
    """
    refused = column_sets.pack([dependents], width)
    if len(dependents):
        refused &= ~judge(column_sets.empty(1, width), refused).accepted
    yield 0

    may_determine = np.zeros((width + 1, width + 1), dtype=np.bool_)
    may_determine[:, dependents] = column_sets.to_flags(allowed, width).T
    places = np.arange(width + 1)
    columns = places if order is None else order
    level = _Level(
        column_sets.singletons(columns, width),
        column_sets.from_flags(may_determine[columns]) & refused,
        places,
        np.zeros((width + 1, 1), dtype=np.int64),
    ).still_open()
    pieces: Iterator[tuple[_Level, int, int]] = iter([(level, 1, 1)])
    for size in count(1):
        refusals, size_bytes, progress = [], 0, [(0, budget.seconds_left)]
        keeps, needed_bytes = size != max_size, 0
        for piece, done, total in pieces:
            piece.dependents[:] &= ~judge(piece.determinants, piece.dependents).accepted
            progress.append((done, budget.seconds_left))
            _require_time(size, progress, total)
            if keeps:
                refusals.append(piece.still_open().parts())
                size_bytes += sum(part.nbytes for part in refusals[-1])
                # Joining the pieces doubles them. Only the next level needs them, so this one ends.
                needed_bytes = 2 * size_bytes * total // done
                if not (keeps := budget.has_free(needed_bytes - size_bytes)):
                    refusals.clear()
        yield size
        if size == max_size:
            return
        if not keeps:
            raise MemoryLimitError(
                f"The search stopped before the memory limit ran out: the sets of {size + 1} "
                f"columns would take about {needed_bytes / 1e6:,.0f} MB more. "
                f"Raise limits.memory, {_REMEDY}"
            )
        level = _Level(*map(np.concatenate, zip(*refusals, strict=True)))
        if len(level.determinants) <= size:
            return
        pieces = _above(level, width, budget)


def _require_time(size: int, progress: list[tuple[int, float]], total: int) -> None:
    """Give up a level as soon as it shows that it would take too long.

    `progress` has the sets done and the seconds left after each piece. One piece may be slow by
    accident, as when a kernel is compiled, so the quicker of the last two sets the pace.
    """
    paces = [
        (was - now) / max(1, end - start) for (start, was), (end, now) in pairwise(progress[-3:])
    ]
    (done, left), is_vast = progress[-1], total > _VAST_SETS
    spent, rest = progress[0][1] - left, min(paces) * (total - done)
    if len(paces) > 1 and spent >= _TRIAL_SECONDS and rest > left / (10 if is_vast else 1):
        why = "so many sets get a tenth of the time left" if is_vast else "the limit would run out"
        raise TimeLimitError(
            f"The {total:,} sets of {size} columns would take about {spent + rest:,.0f} s, "
            f"and {why}. Raise limits.time_per_table, {_REMEDY}"
        )


def _above(level: _Level, width: int, budget: Budget) -> Iterator[tuple[_Level, int, int]]:
    """Join each set with the later ones that differ from it only in the last column.

    With each piece come the number of joins up to its end, and the number in the whole level.
    """
    prefixes = level.subsets[:, -1]
    places = prefixes * width + level.last_columns
    partners = np.searchsorted(prefixes, prefixes, side="right") - np.arange(len(prefixes)) - 1
    done = np.cumsum(partners)
    # The first pieces are small, so that an estimate comes early even where each set is slow.
    pieces = done * level.determinants.shape[1] // _SETS_PER_STEP + np.digitize(done, _TRIAL_SETS)
    for firsts in np.split(np.arange(len(prefixes)), np.flatnonzero(np.diff(pieces)) + 1):
        budget.check()
        joins = partners[firsts]
        budget.require_memory(3 * int(joins.sum()) * sum(part[:1].nbytes for part in level.parts()))
        first = np.repeat(firsts, joins)
        second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(joins) - joins, joins)
        piece = _joined(level, places, first, second, width)
        yield piece, max(1, int(done[firsts[-1]])), max(1, int(done[-1]))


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
