"""The kernel of the screen. It numbers the columns from the finest, and adds a constant one.

Sets that differ only in their last column share a *prefix*, and are tested together. A row is
compared with those that follow it in its class of the prefix, and the first that also agrees in a
set's last column is its mate for that set. Rows are read in groups, and a bit set for each column
says which of them agree with their partners, so one instruction counts many pairs.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tablelaw.compute.counts import ColumnSets, Floats, Integers, SampleCodes
from tablelaw.compute.kernels import as_int, count_ones, in_place_kernel, inlined
from tablelaw.laws.dependency.search.useful import vectors
from tablelaw.laws.dependency.search.useful.vectors import COLUMNS, ROWS

# The first group of rows holds only NULLs, and its first row follows the last one of each class.
_NO_ROW = 0
_UNPLACED = 0xFFFF
# The counts of this many sets stay in the processor's cache.
_SETS_AT_ONCE = 512
_MAX_STEPS = 256
# For each candidate and row, the engine takes as long as a step does for this many columns.
_ENGINE_COST = 4

Bits = NDArray[np.uint16]
Rows = NDArray[np.uint16]
Tallies = NDArray[np.uint16]
_Step = tuple[Integers, Bits]


class Sample(NamedTuple):
    codes: SampleCodes
    """They are by column, and 0 is NULL."""
    cells: SampleCodes
    """These are the same by row."""
    filled: Bits
    """For each group and column, these rows have a value."""
    shuffled: Rows
    """The classes are lined up in this order, which must not be the one in which rows are read."""
    columns: Integers
    """These are the columns' numbers in the table."""

    @classmethod
    def of(cls, codes: SampleCodes, columns: Integers) -> "Sample":
        width, rows = codes.shape
        codes = np.pad(codes[columns[:-1]], ((0, COLUMNS - width % COLUMNS), (ROWS, -rows % ROWS)))
        codes[width] = 1
        filled = np.packbits(codes > 0, axis=1, bitorder="little").view("<u2").T.copy()
        shuffled = ROWS + np.random.default_rng(0).permutation(rows).astype(np.uint16)
        return cls(codes, codes.T.copy(), filled, shuffled, columns)


class Bounds(NamedTuple):
    """Each array has an entry for each look. Duplicate rows are counted in *grades*."""

    table_rows: int
    least_grade: int
    """Below this one, a set has no dependent."""
    looks: Integers
    """By each look, this many groups are read."""
    mated: Floats
    """For each grade, at least this many rows have a mate."""
    differing_by_column: Tallies
    """At most this many rows of a useful candidate differ from their mates."""
    differing_by_grade: Tallies
    repeating: Floats
    """At most this many rows of a useful key have a mate, by the bit length of its allowance."""


class Sets(NamedTuple):
    members: Integers
    key_allowances: Integers
    left: ColumnSets
    grades: Integers
    """These are the highest that the sets can have."""


class _Classes(NamedTuple):
    order: Rows
    """It lists the rows class by class."""
    labels: Rows
    following: Rows
    """For each row, this is the next one in its class."""
    scratch: Rows


class _Tally(NamedTuple):
    """Each array has an entry for each set of one prefix."""

    last_columns: Integers
    starts: Integers
    """Every column before this one is refuted, or was not asked about."""
    mated: Integers
    unknown: Integers
    """The search for this many rows' mates was given up."""
    waiting: Integers
    """These rows of the group have no mate yet."""
    deadlines: Integers
    """The rest are rare values if they have no mate by this step, so they are not waited for."""
    unsettled: Integers
    seeking: Integers
    differing: Tallies


def refute(sample: Sample, bounds: Bounds, sets: Sets) -> None:
    """Take what is refuted out of `sets.left`, and lower `sets.grades`."""
    (width, rows), count = sample.codes.shape, _SETS_AT_ONCE
    classes = _Classes(*np.zeros((4, rows), np.uint16))
    tally = _Tally._make([*np.zeros((8, count), np.int64), np.zeros((count, width), np.uint16)])
    step = np.zeros(ROWS, np.int64), np.zeros((3, width), np.uint16)
    _refute(sample, bounds, sets, classes, tally, step)


@in_place_kernel
def _refute(
    sample: Sample, bounds: Bounds, sets: Sets, classes: _Classes, tally: _Tally, step: _Step
) -> None:
    members, size, start = sets.members, sets.members.shape[1], as_int(0)
    while start < len(members):
        shared = _shared(members[start - 1], members[start]) if start else -1
        if shared < size - 2:
            _partition(sample, members[start, :-2], classes)
        if shared < size - 1:
            _link(sample, members[start, -2], classes)
        end, most = start + 1, min(len(members), start + _SETS_AT_ONCE)
        while end < most and _shared(members[start], members[end]) >= size - 1:
            end += 1
        for item in range(end - start):
            tally.unsettled[item], tally.last_columns[item] = item, members[start + item, -1]
            tally.starts[item] = tally.mated[item] = tally.unknown[item] = 0
            tally.differing[item] = 0
        count, steps, group = end - start, as_int(0), as_int(0)
        for look in range(len(bounds.looks)):
            while group < bounds.looks[look]:
                group += 1
                steps += _read_group(sample, classes.following, group, count, tally, step)
            count, candidates = _look(sample.columns, bounds, look, sets, start, count, tally)
            # The engine is quicker with the last few candidates.
            if steps * len(sample.codes) >= _ENGINE_COST * candidates * bounds.table_rows:
                break
        for item in tally.unsettled[:count]:
            _strike_out(sample.columns, bounds, look, sets, start + item, tally, item)
        start = end


@inlined
def _shared(one: Integers, other: Integers) -> int:
    count = 0
    while count < len(one) and one[count] == other[count]:
        count += 1
    return count


@inlined
def _partition(sample: Sample, columns: Integers, classes: _Classes) -> None:
    order, labels, following, placed = classes
    rows = len(sample.shuffled)
    labels[:] = 0
    for place in range(rows):
        order[place] = sample.shuffled[place]
    for column in columns:
        _link(sample, column, classes)
        labels[:], count = _UNPLACED, 0
        for place in range(rows - 1, -1, -1):
            row = order[place]
            while row != _NO_ROW and labels[row] == _UNPLACED:
                placed[count], labels[row] = row, place
                row, count = following[row], count + 1
        for place in range(rows):
            order[place] = placed[place]


@inlined
def _link(sample: Sample, column: int, classes: _Classes) -> None:
    """Line up the rows that share a class and a code. A row with a NULL is alone."""
    (order, labels, following, latest), codes = classes, sample.codes[column]
    latest[:] = _NO_ROW
    for place in range(len(sample.shuffled)):
        row = order[place]
        before, latest[codes[row]] = latest[codes[row]], row
        following[row] = before * ((labels[before] == labels[row]) & (codes[row] != 0))


@inlined
def _read_group(
    sample: Sample, following: Rows, group: int, count: int, tally: _Tally, step: _Step
) -> int:
    """Follow the rows' lines until each set has most of its mates, and return the steps taken."""
    (partners, bits), filled = step, sample.filled[group]
    first = width = len(sample.columns) - 1
    last = 0
    for bit in range(ROWS):
        partners[bit] = ROWS * group + bit
    alive, steps = _advance(partners, following), as_int(0)
    for place in range(count):
        tally.seeking[place] = item = tally.unsettled[place]
        tally.waiting[item] = filled[tally.last_columns[item]]
        tally.deadlines[item] = 2
        first = min(first, tally.starts[item], tally.last_columns[item])
        last = max(last, width if tally.starts[item] < width else tally.last_columns[item])
    for column in range(len(filled)):
        bits[vectors.FILLED, column] = filled[column]
    while count:
        for column in range(first & -COLUMNS, last + 1, COLUMNS):
            vectors.compare(sample.cells, ROWS * group, partners, column, bits)
        for item in tally.seeking[:count]:
            found = tally.waiting[item] & bits[vectors.AGREE, tally.last_columns[item]]
            if found:
                tally.waiting[item] ^= found
                tally.mated[item] += count_ones(found)
                for column in range(tally.starts[item] & -COLUMNS, width, COLUMNS):
                    vectors.count(tally.differing, item, column, bits, found)
        alive, steps = _advance(partners, following), steps + 1
        if steps < 8 or steps % 8 == 0 or not alive:
            count = _still_seeking(alive, steps, count, tally)
    return steps


@inlined
def _still_seeking(alive: int, steps: int, count: int, tally: _Tally) -> int:
    """A set stops when only a quarter of the rows wait, or long after a third had their mates."""
    kept, few = 0, count_ones(alive) // 4 if steps < _MAX_STEPS else ROWS
    for item in tally.seeking[:count]:
        waiting = count_ones(tally.waiting[item] & alive)
        if 3 * waiting > 2 * count_ones(alive):
            tally.deadlines[item] = 3 * steps + 2
        seeks = (waiting > few) & (steps < tally.deadlines[item])
        tally.unknown[item] += waiting * (not seeks)
        tally.seeking[kept] = item
        kept += seeks
    return kept


@inlined
def _advance(partners: Integers, following: Rows) -> int:
    """Move each partner on in its line, and return the rows that still have one."""
    alive = 0
    for bit in range(ROWS):
        partners[bit] = following[np.uint16(partners[bit])]
        alive |= (partners[bit] != _NO_ROW) << bit
    return alive


@inlined
def _look(
    columns: Integers, bounds: Bounds, look: int, sets: Sets, first: int, count: int, tally: _Tally
) -> tuple[int, int]:
    """Hold the counts against the bounds. Return how many sets and candidates are still open."""
    width, limits = len(columns) - 1, bounds.differing_by_column[look]
    kept = candidates = as_int(0)
    for item in tally.unsettled[:count]:
        left, grade, length = sets.left[first + item], sets.grades[first + item], 0
        while tally.mated[item] + tally.unknown[item] < bounds.mated[look, grade]:
            grade -= 1
        counts, limit = tally.differing[item], bounds.differing_by_grade[look, grade]
        start = tally.starts[item] if grade >= bounds.least_grade else width
        while start < width and (
            counts[start] > min(limit, limits[start]) or not _has(left, columns[start])
        ):
            start += 1
        tally.starts[item], sets.grades[first + item] = start, grade
        while sets.key_allowances[first + item] >> length:
            length += 1
        is_key = _has(left, width) and tally.mated[item] <= bounds.repeating[look, length]
        if start == width:
            left[:] = 0
        _put(left, width, is_key)
        for place in range(np.uint64(start), np.uint64(width)):
            candidates += counts[place] <= min(limit, limits[place])
        tally.unsettled[kept] = item
        kept, candidates = kept + (is_key or start < width), candidates + is_key
    return kept, candidates


@inlined
def _strike_out(
    columns: Integers, bounds: Bounds, look: int, sets: Sets, at: int, tally: _Tally, item: int
) -> None:
    limit, left = bounds.differing_by_grade[look, sets.grades[at]], sets.left[at]
    for place in range(len(columns) - 1):
        most = min(limit, bounds.differing_by_column[look, place])
        if place < tally.starts[item] or tally.differing[item, place] > most:
            _put(left, columns[place], np.bool_(False))


@inlined
def _has(columns: ColumnSets, column: int) -> bool:
    return bool(columns[column >> 6] >> np.uint64(column & 63) & np.uint64(1))


@inlined
def _put(columns: ColumnSets, column: int, member: bool | np.bool_) -> None:
    columns[column >> 6] ^= np.uint64(_has(columns, column) != member) << np.uint64(column & 63)
