"""Candidates from pairs of rows, as in HyFD and FDHits.

Two rows that differ on a dependent must differ on its determinant too. So the only candidates
are the minimal sets that meet every known *difference*, the columns on which such a pair differs.
MMCS (Murakami and Uno 2014) lists them, and each one that the judge refuses brings a new pair.
"""

from collections.abc import Iterator
from functools import partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Integers, Judge
from tablelaw.compute.kernels import as_int, count_ones, in_threads, inlined, kernel

Bits = NDArray[np.uint64]

_ONE = np.uint64(1)
# The branch is chosen among this many of the shortest differences that are not yet met.
_CHOICES = 24
# What a candidate takes, in words of its own size, while it is merged with others and judged.
_COPIES_PER_CANDIDATE = 10


def climb_hitting_sets(
    judge: Judge, dependents: Integers, allowed: ColumnSets, width: int, budget: Budget
) -> Iterator[int]:
    """Have each level judged, and yield its number."""
    searches = [
        _Differences(int(dependent), columns, width, budget)
        for dependent, columns in zip(dependents, allowed, strict=True)
    ]
    for size in count():
        if not searches:
            return
        candidates = in_threads(partial(_Differences.candidates, size=size), searches, budget)
        budget.require_memory(_COPIES_PER_CANDIDATE * sum(sets.nbytes for sets in candidates))
        owners = np.repeat([search.dependent for search in searches], list(map(len, candidates)))
        determinants, asked = column_sets.grouped(
            np.concatenate(candidates), column_sets.singletons(owners, width)
        )
        verdicts = judge(determinants, asked)
        yield size

        refused = asked & ~verdicts.accepted
        failed = refused.any(axis=1)
        agree_sets, _ = column_sets.distinct(verdicts.agree_sets)
        # A refused set is a lesson too, for a judge that names no pairs.
        learn = partial(
            _Differences.learn,
            sets=np.concatenate([agree_sets, determinants[failed]]),
            refuted=np.concatenate([~agree_sets, refused[failed]]),
        )
        in_threads(learn, searches, budget)
        searches = [search for search in searches if search.may_have_larger]


class _Differences:
    """What the determinants of one dependent must meet: minimal differences, shortest first."""

    def __init__(self, dependent: int, allowed: Bits, width: int, budget: Budget) -> None:
        self.dependent = dependent
        self.may_have_larger = False
        self._allowed = allowed
        self._width = width
        self._budget = budget
        self._sets = column_sets.empty(0, width)
        self._capacity = 1 << 12

    def learn(self, sets: ColumnSets, refuted: ColumnSets) -> None:
        new = self._allowed & ~sets[column_sets.contains(refuted, self.dependent)]
        if not len(new):
            return
        merged = np.concatenate([self._sets, new])
        order = np.argsort(column_sets.sizes(merged).astype(np.uint16), kind="stable")
        merged = merged[order]
        kept = _keep_minimal(merged, order >= len(self._sets), self._budget.halted)
        self._sets = merged[:kept].copy()
        self.may_have_larger = bool(self._sets[:1].any())

    def candidates(self, size: int) -> ColumnSets:
        """List the minimal sets of this size that meet every difference."""
        if size == 0:
            return column_sets.empty(1, self._width)
        flags = column_sets.to_flags(self._sets, self._width)
        met_by = column_sets.from_flags(np.ascontiguousarray(flags.T))
        while True:
            self._budget.require_memory(self._capacity * self._allowed.nbytes)
            found = column_sets.empty(self._capacity, self._width)
            # Row d of each of these describes the set of the first d columns chosen.
            unmet, met_once = np.zeros((2, size + 1, met_by.shape[1]), dtype=np.uint64)
            free, branches = np.zeros((2, size + 1, len(self._allowed)), dtype=np.uint64)
            unmet[0], free[0] = np.bitwise_or.reduce(met_by), self._allowed
            chosen = np.zeros(size, dtype=np.int64)
            listed, self.may_have_larger = _list_minimal(
                self._sets, met_by, unmet, met_once, free, branches, chosen, found,
                self._budget.halted,
            )  # fmt: skip
            self._capacity = max(self._capacity, 8 * listed)
            if listed < len(found):
                return found[:listed].copy()


@kernel
def _keep_minimal(sets: ColumnSets, is_new: NDArray[np.bool_], halted: NDArray[np.uint8]) -> int:
    """Move the sets that contain no earlier one to the front, and return their number."""
    kept = 0
    for index in range(len(sets)):
        if halted[0]:
            break
        minimal = True
        for other in range(kept):
            if is_new[index] or is_new[other]:
                outside = np.uint64(0)
                for word in range(sets.shape[1]):
                    outside |= sets[other, word] & ~sets[index, word]
                if not outside:
                    minimal = False
                    break
        if minimal:
            is_new[kept] = is_new[index]
            for word in range(sets.shape[1]):
                sets[kept, word] = sets[index, word]
            kept += 1
    return kept


@kernel
def _list_minimal(
    differences: ColumnSets,
    met_by: Bits,
    unmet: Bits,
    met_once: Bits,
    free: ColumnSets,
    branches: ColumnSets,
    chosen: Integers,
    found: ColumnSets,
    halted: NDArray[np.uint8],
) -> tuple[int, bool]:
    """Fill `found`; return how far, and whether some set was cut short by the size."""
    listed, cut_short, depth = 0, False, as_int(0)
    _branch(differences, unmet, free, branches, depth)
    while depth >= 0 and listed < len(found) and not halted[0]:
        column = _take_lowest(branches, depth)
        if column < 0:
            depth -= 1
            continue
        chosen[depth] = column
        complete = _add(met_by, unmet, met_once, column, depth)
        if not _all_needed(met_by, met_once, chosen, depth):
            continue
        # Later branches may add this column, so that no set is reached twice.
        free[depth, column >> 6] |= _ONE << np.uint64(column & 63)
        if depth + 1 == len(chosen):
            cut_short |= not complete
            if complete:
                for member in chosen:
                    found[listed, member >> 6] |= _ONE << np.uint64(member & 63)
                listed += 1
        elif not complete:
            depth += 1
            for word in range(free.shape[1]):
                free[depth, word] = free[depth - 1, word]
            _branch(differences, unmet, free, branches, depth)
    return listed, cut_short


@inlined
def _branch(
    differences: ColumnSets, unmet: Bits, free: ColumnSets, branches: ColumnSets, depth: int
) -> None:
    """Branch on the free columns of an unmet difference that has few of them."""
    best, fewest, seen = 0, 1 << 30, 0
    for block in range(unmet.shape[1]):
        rest = unmet[depth, block]
        while rest and seen < _CHOICES and fewest > 1:
            difference = 64 * block + count_ones(~rest & (rest - _ONE))
            rest &= rest - _ONE
            seen += 1
            options = 0
            for word in range(free.shape[1]):
                options += count_ones(differences[difference, word] & free[depth, word])
            if options < fewest:
                best, fewest = difference, options
    for word in range(free.shape[1]):
        branches[depth, word] = differences[best, word] & free[depth, word]
        free[depth, word] &= ~differences[best, word]


@inlined
def _take_lowest(sets: ColumnSets, index: int) -> int:
    for word in range(sets.shape[1]):
        bits = sets[index, word]
        if bits:
            sets[index, word] = bits & (bits - _ONE)
            return 64 * word + count_ones(~bits & (bits - _ONE))
    return -1


@inlined
def _add(met_by: Bits, unmet: Bits, met_once: Bits, column: int, depth: int) -> bool:
    """Describe the set with one more column, and say whether it meets every difference."""
    left = np.uint64(0)
    for block in range(met_by.shape[1]):
        met, waiting = met_by[column, block], unmet[depth, block]
        met_once[depth + 1, block] = (met_once[depth, block] & ~met) | (waiting & met)
        unmet[depth + 1, block] = waiting & ~met
        left |= waiting & ~met
    return not left


@inlined
def _all_needed(met_by: Bits, met_once: Bits, chosen: Integers, depth: int) -> bool:
    """A set is minimal while each of its columns is alone in meeting some difference."""
    for member in range(depth):
        for block in range(met_by.shape[1]):
            if met_by[chosen[member], block] & met_once[depth + 1, block]:
                break
        else:
            return False
    return True
