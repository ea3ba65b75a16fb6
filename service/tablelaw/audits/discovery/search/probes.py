"""Bounds how many rows of a table have a neighbour, by a random sample of them: the probes.

Each row is compared with all probes at once, as bit sets, so one pass serves the whole sample.
"""

from collections.abc import Mapping, Sequence
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search.axes import Axis
from tablelaw.audits.tolerance.search.sweep import Bits
from tablelaw.budget import Budget
from tablelaw.compute.counts import Flags, Integers
from tablelaw.compute.kernels import count_ones, in_threads, inlined, kernel

PROBES = 1024
_WORDS = PROBES // 64
# A share among n probes falls short by this over √n once in a billion times (Hoeffding, 1963).
_MARGIN = 3.3
# Once so many probes have a neighbour, a bound would save less than it costs.
_ENOUGH = PROBES * 2 // 5
_ROWS_PER_CHECK = 256
_ROWS_PER_TASK = 1 << 20
_Spans = NDArray[np.uint16]


def no_hits(determinants: int) -> Bits:
    """Return two empty sets for each determinant: the probes close to one row, and to two or more.

    A probe is close to itself, so only those in the second set have a neighbour.
    """
    return np.zeros((determinants, 2, _WORDS), dtype=np.uint64)


def both(hits: Bits, others: Bits) -> Bits:
    """Combine the hits of two disjoint sets of rows."""
    joined = hits | others
    joined[:, 1] |= hits[:, 0] & others[:, 0]
    return joined


def _with_neighbours(hits: Bits) -> Integers:
    return np.asarray(np.bitwise_count(hits[:, 1]).sum(axis=1, dtype=np.int64))


def are_dense(hits: Bits) -> Flags:
    return _with_neighbours(hits) >= _ENOUGH


def most_with_neighbours(hits: Bits, probes: int, rows: int) -> list[int]:
    """Bound the rows with a neighbour, once all rows were compared or the hits `are_dense`."""
    found = _with_neighbours(hits)
    if probes < rows:
        found = np.ceil(rows * (found / probes + _MARGIN / sqrt(probes))).astype(np.int64)
    most: list[int] = np.where(are_dense(hits), rows, found).tolist()
    return most


class Probes:
    """Compares up to `PROBES` rows of the axes with `rows`. No value may be missing."""

    def __init__(self, axes: Mapping[int, Axis], probes: Integers, rows: Integers) -> None:
        self._places = {column: place for place, column in enumerate(axes)}
        # The ends of the probes' windows cut an axis into spans, each close to the same probes.
        self._spans = np.empty((len(axes), len(rows)), dtype=np.uint16)
        self._close = np.zeros((len(axes), 2 * len(probes) + 1, _WORDS), dtype=np.uint64)
        words, bits = np.divmod(np.arange(len(probes), dtype=np.uint64), 64)
        for place, axis in enumerate(axes.values()):
            ends = np.stack([axis.low[axis.ranks[probes]], axis.high[axis.ranks[probes]] + 1])
            spans = np.cumsum(np.bincount(ends.ravel(), minlength=len(axis.high)) > 0)
            self._spans[place] = spans[axis.ranks[rows]]
            np.bitwise_xor.at(self._close[place], (spans[ends], words), np.uint64(1) << bits)
        np.bitwise_xor.accumulate(self._close, axis=1, out=self._close)
        self._folded = np.bitwise_or.reduce(self._close, axis=2)

    def hits(self, determinants: Sequence[Sequence[int]], budget: Budget) -> Bits:
        """Compare the rows on determinants of one size, each until its hits are dense."""
        seen = no_hits(len(determinants))
        places = np.array([[self._places[c] for c in x] for x in determinants], dtype=np.int64)
        step = 1 + _ROWS_PER_TASK // (1 + self._spans.shape[1])

        def look(start: int) -> None:
            some = slice(start, start + step)
            _look_at_each(self._spans, self._close, self._folded, places[some], seen[some])

        in_threads(look, range(0, len(seen), step), budget)
        return seen


@kernel
def _look_at_each(
    spans: _Spans, close: Bits, folded: Bits, determinants: Integers, seen: Bits
) -> None:
    for index in range(len(determinants)):
        _look(spans, close, folded, determinants[index], seen[index])


@inlined
def _look(spans: _Spans, close: Bits, folded: Bits, places: Integers, seen: Bits) -> None:
    # Arrays made here overlap no other, which lets the loops over words be vectorised.
    near, once, twice = np.empty(_WORDS, np.uint64), seen[0].copy(), seen[1].copy()
    maybe = np.empty(_ROWS_PER_CHECK, np.uint64)
    for start in range(0, spans.shape[1], _ROWS_PER_CHECK):
        # The sets folded into one word rule most rows out.
        rows = np.uint64(min(_ROWS_PER_CHECK, spans.shape[1] - start))
        maybe[:] = ~np.uint64(0)
        for place in places:
            for row in range(rows):
                maybe[row] &= folded[place, spans[place, np.uint64(start) + row]]
        for row in range(rows):
            if not maybe[row]:
                continue
            for word in range(_WORDS):
                near[word] = ~np.uint64(0)
            for index in range(len(places)):
                column = np.uint64(places[index])
                span = spans[column, np.uint64(start) + row]
                for word in range(_WORDS):
                    near[word] &= close[column, span, word]
            for word in range(_WORDS):
                twice[word] |= once[word] & near[word]
                once[word] |= near[word]
        found = 0
        for word in range(_WORDS):
            found += count_ones(twice[word])
        if found >= _ENOUGH:
            break
    for word in range(_WORDS):
        seen[0, word], seen[1, word] = once[word], twice[word]
