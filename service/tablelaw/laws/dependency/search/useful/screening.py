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

# A useful candidate is lost with a chance of e to the minus this, at each look.
_SURPRISE = 20
_SAMPLE_ROWS = 1 << 14
_FIRST_LOOK, _LOOKS = 256, 18
# Drawing the rows pays only for many candidates.
_FROM_CANDIDATES = 2000
_SETS_PER_TASK = 1 << 11
# An entry of the hash table has the class's hash in its high bits, and a row in its low ones.
_ROW_BITS = _NO_ROW = 0xFFFF
_SLOTS = 2 * _SAMPLE_ROWS
_VECTOR_BYTES = 64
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
        looks = np.unique(np.geomspace(min(_FIRST_LOOK, len(cells)), len(cells), _LOOKS).round())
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
        cells = (codes % 255).astype(np.uint8) + (codes > 0)
        return codes, np.pad(cells, ((0, -len(codes) % _VECTOR_BYTES), (0, 0))).T.copy()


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
    entries, hashes = np.zeros(_SLOTS, np.int64), np.empty(_SAMPLE_ROWS, np.int64)
    pairs = np.empty((_SAMPLE_ROWS, 2), np.uint16)
    differing, limits = (
        np.empty(cells.shape[1], np.uint16),
        np.empty((len(looks), width), np.uint16),
    )
    for look in range(len(looks)):
        for column in range(width):
            limits[look, column] = _most_seen(allowances[column], looks[look] / rows)
    for item in range(len(members)):
        left, start, duplicates = asked[item], as_int(0), as_int(0)
        differing[:] = 0
        wanted = _any(left[:width])
        for look in range(len(looks)):
            if not (wanted or left[width]):
                break
            end, share = looks[look], looks[look] / rows
            _hash_rows(codes, members[item], start, item + 1, hashes[: end - start])
            repeats, count = _pair_off(hashes[: end - start], start, entries, pairs)
            duplicates, start = duplicates + repeats, end
            left[width] &= duplicates <= _most_seen(max(key_allowances[item], 0), share)
            # A duplicate is seen if the row before it in its class is drawn, and keeps its slot
            # while the rows between them are read, which on average are a third of all.
            mean = needed_duplicates * share**2 * (1 - end / 3 / _SLOTS)
            if duplicates < mean - sqrt(2 * _SURPRISE * mean * (1 + 2 * share)):
                untested[item], wanted = True, False
                left[:width] = False
            if wanted:
                wanted = _compare(cells, pairs[:count], differing, limits[look], left)


@inlined
def _any(flags: Flags) -> bool:
    found = False
    for place in range(len(flags)):
        found |= flags[place]
    return found


@inlined
def _hash_rows(
    codes: SampleCodes, columns: Integers, start: int, seed: int, hashes: Integers
) -> None:
    """A row with a NULL gets 0. The seed keeps the entries of earlier sets from matching."""
    hashes[:] = seed * _MIXER
    for column in columns:
        values = codes[column, start:]
        for row in range(len(hashes)):
            mixed = (hashes[row] + values[row]) * _MIXER
            hashes[row] = (mixed ^ mixed >> 31) if values[row] != 0 and hashes[row] != 0 else 0


@inlined
def _pair_off(
    hashes: Integers, start: int, entries: Integers, pairs: SampleCodes
) -> tuple[int, int]:
    """Return the number of duplicates and of disjoint pairs. A class may take another's slot.

    The loop has no branch on the data, as a mispredicted one would double its time.
    """
    duplicates = count = 0
    for place in range(len(hashes)):
        tag, slot = hashes[place] & ~_ROW_BITS, np.uint64(hashes[place] & _SLOTS - 1)
        waiting = entries[slot] ^ tag
        repeats = (waiting & ~_ROW_BITS == 0) & (tag != 0)
        paired = repeats & (waiting != _NO_ROW)
        entries[slot] = tag | start + place | _NO_ROW * paired
        pairs[np.uint64(count), 0], pairs[np.uint64(count), 1] = waiting, start + place
        count += paired
        duplicates += repeats
    return duplicates, count


@inlined
def _compare(
    cells: Bytes, pairs: SampleCodes, differing: SampleCodes, limits: SampleCodes, left: Flags
) -> bool:
    """Count the pairs that differ in each column, and say whether any dependent is left."""
    for pair in range(len(pairs)):
        first, second = pairs[pair, 0], pairs[pair, 1]
        for at in range(len(differing)):
            one, other = cells[first, at], cells[second, at]
            differing[at] += (one != other) & (one != 0) & (other != 0)
    for at in range(len(limits)):
        left[at] &= differing[at] <= limits[at]
    return _any(left[: len(limits)])
