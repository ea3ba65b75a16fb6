"""Refutes candidates on a few random rows, for all of a determinant's dependents at once.

Rows that agree in the determinant are paired off, and each pair that differs in a dependent holds
a violating row. A candidate is refuted once there are more such pairs than a Chernoff bound allows
a useful one. So the engine, which would refuse it too, need not be asked.
"""

from functools import cached_property
from math import sqrt

import numpy as np
from numpy.typing import NDArray

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Counts, Flags, Integers, SampleCodes
from tablelaw.compute.kernels import as_int, in_threads, inlined, kernel

# A useful candidate is lost with a chance of e to the minus this, at each of about ten looks.
_SURPRISE = 23
_SAMPLE_ROWS = 1 << 14
_FIRST_LOOK = 256
# Drawing the rows pays only for many candidates.
_FROM_CANDIDATES = 2000
_SETS_PER_TASK = 1 << 11
# An entry of the hash table has the class's hash in its high bits, and a row in its low ones.
_ROW_BITS = _NO_ROW = 0xFFFF
_SLOTS = 2 * _SAMPLE_ROWS
_MIXER = 0x1E3779B97F4A7C15

Bytes = NDArray[np.uint8]


class Screen:
    def __init__(self, counts: Counts, budget: Budget) -> None:
        self._counts = counts
        self._budget = budget

    def survivors(
        self,
        determinants: ColumnSets,
        dependents: ColumnSets,
        allowances: Integers,
        key_allowances: Integers,
        needed_duplicates: int,
    ) -> tuple[ColumnSets, Flags]:
        """Return the dependents that are not refuted, and the sets with too few duplicate rows.

        `allowances` has an entry for each column. The row's allowance differs from set to set.
        """
        untested = np.zeros(len(determinants), dtype=np.bool_)
        if column_sets.sizes(dependents).sum() < _FROM_CANDIDATES or not self._sample[0].size:
            return dependents, untested
        (codes, cells), rows = self._sample, self._counts.rows
        looks = np.unique(np.geomspace(min(_FIRST_LOOK, len(cells)), len(cells), 11).round())
        left = dependents.copy()

        def screen(start: int) -> None:
            part, width = slice(start, start + _SETS_PER_TASK), len(codes)
            asked = column_sets.to_flags(left[part], width)
            members = column_sets.entries(determinants[part])[1].reshape(len(asked), -1)
            sets = members, key_allowances[part], asked, untested[part]
            _refute(
                codes, cells, looks.astype(np.int64), allowances, rows, needed_duplicates, *sets
            )
            left[part] = column_sets.from_flags(asked)

        in_threads(screen, range(0, len(left), _SETS_PER_TASK), self._budget)
        return left, untested

    @cached_property
    def _sample(self) -> tuple[SampleCodes, Bytes]:
        """The codes by column, and by row cut to a byte, so that whole rows compare quickly."""
        codes = self._counts.random_rows(_SAMPLE_ROWS)
        return codes, ((codes % 255).astype(np.uint8) + (codes > 0)).T.copy()


@inlined
def _most_seen(allowed: int, share: float) -> float:
    """The most of `allowed` rows that can be in a random share of the table."""
    mean = allowed * share
    return min(allowed, mean + sqrt(2 * _SURPRISE * mean) + 2 / 3 * _SURPRISE, _SAMPLE_ROWS)


@kernel
def _refute(
    codes: SampleCodes,
    cells: Bytes,
    looks: Integers,
    allowances: Integers,
    rows: int,
    needed_duplicates: int,
    members: Integers,
    key_allowances: Integers,
    asked: Flags,
    untested: Flags,
) -> None:
    """Read more rows for each set until nothing is left of what is `asked` of it."""
    width = len(codes)
    entries, filled = np.zeros(_SLOTS, np.int64), np.empty(_SAMPLE_ROWS, np.int64)
    hashes, pairs = np.empty(_SAMPLE_ROWS, np.int64), np.empty((_SAMPLE_ROWS, 2), np.int64)
    differing, limits = np.empty(width, np.uint16), np.empty((len(looks), width), np.uint16)
    for look in range(len(looks)):
        for column in range(width):
            limits[look, column] = _most_seen(allowances[column], looks[look] / rows)
    for item in range(len(members)):
        left, start = asked[item], as_int(0)
        classes = duplicates = as_int(0)
        differing[:] = 0
        wanted = _any(left[:width])
        for look in range(len(looks)):
            if not (wanted or left[width]):
                break
            end, share = looks[look], looks[look] / rows
            _hash_rows(codes, members[item], start, end, hashes)
            classes, repeats, count = _pair_off(hashes, start, end, entries, filled, classes, pairs)
            duplicates, start = duplicates + repeats, end
            left[width] &= duplicates <= _most_seen(max(key_allowances[item], 0), share)
            # A row is seen to be a duplicate if the one before it in its class is drawn too.
            mean = needed_duplicates * share**2
            if duplicates < mean - sqrt(2 * _SURPRISE * mean * (1 + 2 * share)) * (share < 1):
                untested[item], wanted = True, False
                left[:width] = False
            if wanted:
                wanted = _compare(cells, pairs[:count], differing, limits[look], left)
        for place in range(classes):
            entries[filled[place]] = 0


@inlined
def _any(flags: Flags) -> bool:
    found = False
    for place in range(len(flags)):
        found |= flags[place]
    return found


@inlined
def _hash_rows(
    codes: SampleCodes, columns: Integers, start: int, end: int, hashes: Integers
) -> None:
    """A row with a NULL gets 0."""
    own = hashes[start:end]
    own[:] = 1
    for column in columns:
        values = codes[column, start:end]
        for row in range(len(own)):
            own[row] = (own[row] * _MIXER + values[row]) * ((values[row] != 0) & (own[row] != 0))


@inlined
def _pair_off(
    hashes: Integers,
    start: int,
    end: int,
    entries: Integers,
    filled: Integers,
    classes: int,
    pairs: Integers,
) -> tuple[int, int, int]:
    """Return the number of classes so far, and of new duplicates and new disjoint pairs."""
    duplicates = count = 0
    for row in range(start, end):
        if hashes[row]:
            mixed = hashes[row] * _MIXER
            tag, slot = (mixed ^ mixed << 29) & ~_ROW_BITS | 1 << 16, mixed >> 48 & _SLOTS - 1
            while entries[slot] and entries[slot] & ~_ROW_BITS != tag:
                slot = slot + 1 & _SLOTS - 1
            if not entries[slot]:
                entries[slot], filled[classes] = tag | row, slot
                classes += 1
                continue
            waiting = entries[slot] & _ROW_BITS
            entries[slot] = tag | (row if waiting == _NO_ROW else _NO_ROW)
            pairs[count, 0], pairs[count, 1] = waiting, row
            count += waiting != _NO_ROW
            duplicates += 1
    return classes, duplicates, count


@inlined
def _compare(
    cells: Bytes, pairs: Integers, differing: SampleCodes, limits: SampleCodes, left: Flags
) -> bool:
    """Count the pairs that differ in each column, and say whether any dependent is left."""
    for pair in range(len(pairs)):
        one, other = cells[pairs[pair, 0]], cells[pairs[pair, 1]]
        for at in range(len(differing)):
            differing[at] += (one[at] != other[at]) & (one[at] != 0) & (other[at] != 0)
    for at in range(len(differing)):
        left[at] &= differing[at] <= limits[at]
    return _any(left[: len(differing)])
