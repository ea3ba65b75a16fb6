"""Kernels over stripped partitions: the classes of two or more rows, one after another.

An entry is a row's number shifted past two flags, for the first row of a class and for a row
that stands for several. So a pass is one flat loop, whatever the sizes of the classes. The loops
choose by masks, since a branch on the data is mispredicted so often that it triples their time.

`tally` has a cell for each code and is never cleared. Every pass writes above `clock`, and every
class above the class before, so a cell below the class's base is known to be stale.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tablelaw.analysis.counts import Floats, Integers
from tablelaw.analysis.kernels import inlined, kernel

Partition = NDArray[np.uint32]

FIRST, HEAVY, ROW_SHIFT = 1, 2, 2
MAX_ROWS = 1 << (32 - ROW_SHIFT)
# The columns of `Work.sums`, which cover the stripped classes only.
ROWS, CLASSES, SINGLES, MAJORITY, PURE, PDEP, R, RN = range(SUMS := 8)
# Chunks start small, as most candidates fail at once, and grow to what a core's cache holds.
FIRST_CHUNK, LARGEST_CHUNK = 512, 4096
# A bound stands in for a count only at a pace that will use up the slack this many times.
_SAFE_PACE = 1.25


class PackedRows(NamedTuple):
    """Each row's codes side by side, in as few bits as they need. Code 0 is NULL."""

    words: Integers
    fields: NDArray[np.uint32]
    """For each column, its word, shift and mask. The last field is the row column's, and empty."""
    weights: Integers


class Scratch(NamedTuple):
    tally: Integers
    clock: Integers
    stack: Partition
    """A chunk of the root's classes, and after it the refinements along `path`."""
    ends: Integers
    path: Integers
    codes: Partition
    cursors: Partition
    pairs: Partition
    pair_words: Integers
    classes: Integers

    @staticmethod
    def for_table(table: PackedRows, depth: int) -> "Scratch":
        """With room for one class of all rows. Only the pages that are touched take memory."""
        rows = len(table.weights)
        return Scratch(
            tally=np.zeros(int(table.fields[:, 2].max()) + 1, dtype=np.int64),
            clock=np.ones(1, dtype=np.int64),
            stack=np.empty((depth + 1) * rows + 1, dtype=np.uint32),
            ends=np.zeros(depth + 2, dtype=np.int64),
            path=np.empty(depth, dtype=np.int64),
            codes=np.empty(rows, dtype=np.uint32),
            cursors=np.empty(rows, dtype=np.uint32),
            pairs=np.empty(rows + 1, dtype=np.uint32),
            pair_words=np.empty((2, rows // 2), dtype=np.int64),
            classes=np.empty((3, rows), dtype=np.int64),
        )


class Work(NamedTuple):
    """Dependencies whose determinants share a first column, in the order of their other columns."""

    columns: Integers
    starts: Integers
    ends: Integers
    """Dependency i's other columns are `columns[starts[i]:ends[i]]`."""
    dependents: Integers
    slack: Integers
    """How many more rows may violate. Below 0, the dependency is refuted."""
    uncounted: Integers
    """The sums leave out the root's entries before this one, for which a bound stood in."""
    witnesses: Integers
    """Two rows that violate it, if it was refuted with no slack."""
    sums: Floats

    def select(self, items: slice | Integers) -> "Work":
        return Work(self.columns, *(array[items] for array in self[1:]))


@kernel
def scan(
    table: PackedRows,
    root: Partition,
    work: Work,
    scratch: Scratch,
    skipped_code: int,
    may_bound: bool,
    halted: NDArray[np.uint8],
) -> None:
    """Take the root's classes a chunk at a time through all the dependencies not yet refuted.

    Violations in whole classes are a lower bound, so most refinements stop after a few chunks.
    """
    stack, ends, path, slack = scratch.stack, scratch.ends, scratch.path, work.slack
    position, chunk, busy = 0, FIRST_CHUNK, True
    while busy and position < len(root):
        size = 0
        while position < len(root) and (size < chunk or not root[position] & FIRST):
            stack[size] = root[position]
            size += 1
            position += 1
        ends[1] = size
        reach = 1 + (len(root) - position) / size / _SAFE_PACE
        chunk, busy = min(2 * chunk, LARGEST_CHUNK), False
        known, determinant, start, end, pairs, paired_word = 0, -1, 0, 0, -1, -1
        for item in range(len(slack)):
            if slack[item] < 0 or not (may_bound or position <= work.uncounted[item]):
                continue
            if work.starts[item] != determinant:
                determinant, depth, pairs, paired_word = work.starts[item], 0, -1, -1
                for index in range(determinant, work.ends[item]):
                    if ends[depth] == ends[depth + 1] or halted[0]:
                        break
                    if depth == known or path[depth] != work.columns[index]:
                        path[depth], known = work.columns[index], depth + 1
                        ends[depth + 2] = _refine(
                            table, scratch, ends[depth], ends[depth + 1], path[depth], skipped_code
                        )
                    depth += 1
                start, end = ends[depth], ends[depth + 1]
            if halted[0]:
                return
            column, bound = work.dependents[item], 0
            if may_bound and slack[item] > 0 and (end - start) * reach > 2 * slack[item]:
                if pairs < 0:
                    pairs = _pair_off(scratch, start, end)
                if paired_word != table.fields[column, 0]:
                    paired_word = np.int64(table.fields[column, 0])
                    _fetch_pairs(table, scratch, pairs, paired_word)
                bound = _differing_pairs(table, scratch, pairs, column, skipped_code)
            if bound * reach > slack[item]:
                slack[item] -= bound
                work.uncounted[item] = position
                for total in range(SUMS):
                    work.sums[item, total] = 0
            elif start < end and not _settle_at_once(
                table, stack, start, end, work, item, skipped_code
            ):
                count = _count_classes(table, scratch, start, end, column, skipped_code)
                slack[item] -= _add_classes(scratch.classes, count, work.sums, item)
            busy |= slack[item] >= 0


@kernel
def split_table(table: PackedRows, scratch: Scratch, column: int, skipped_code: int) -> int:
    """Put all rows on the stack as one class, and refine it."""
    rows = len(table.weights)
    for row in range(rows):
        scratch.stack[row] = row << ROW_SHIFT | HEAVY * (table.weights[row] > 1) | (row == 0)
    return _refine(table, scratch, np.int64(0), rows, column, skipped_code)


@inlined
def _refine(
    table: PackedRows, scratch: Scratch, start: int, end: int, column: int, skipped_code: int
) -> int:
    """Split the classes in `stack[start:end]` by a column, write them next, return their end."""
    tally, stack, codes, cursors = scratch.tally, scratch.stack, scratch.codes, scratch.cursors
    _fetch_codes(table, scratch, start, end, column)
    clock = base = scratch.clock[0]
    scratch.clock[0] += end - start + 1
    # A new class is known by its leader, its first row, which takes the place of the code.
    # `cursors` holds twice its size for now, and one more if the leader is heavy.
    for index in range(end - start):
        entry, code = stack[np.uint64(start + index)], codes[index]
        base += (clock + index - base) & -(entry & FIRST)
        seen = tally[code]
        leader = seen - clock + ((clock + index - seen) & (seen - base) >> 63)
        tally[code] = clock + leader
        cursors[index] = entry >> 1 & 1
        if code == skipped_code:
            codes[index] = index
            cursors[index] = 0
        else:
            codes[index] = leader
            cursors[np.uint64(leader)] += 2
    # A lone row is written to the free place, where the next class overwrites it.
    free = 0
    for index in range(end - start):
        size, leader = np.int64(cursors[index]), codes[index]
        cursors[index] = free
        free += size >> 1 & (2 - size) >> 63
        entry, place = stack[np.uint64(start + index)], cursors[leader]
        stack[np.uint64(end + place)] = entry & ~FIRST | (leader == index)
        cursors[leader] = place + 1
    return end + free


@inlined
def _fetch_codes(table: PackedRows, scratch: Scratch, start: int, end: int, column: int) -> None:
    word, shift, mask = table.fields[column, 0], table.fields[column, 1], table.fields[column, 2]
    for index in range(end - start):
        row = scratch.stack[np.uint64(start + index)] >> ROW_SHIFT
        scratch.codes[index] = table.words[row, word] >> shift & mask


@inlined
def _pair_off(scratch: Scratch, start: int, end: int) -> int:
    """Pair each class's first row with its second, its third with its fourth, and so on."""
    count, is_second = 0, 0
    for index in range(start, end):
        is_second = ~(scratch.stack[np.uint64(index)] | is_second) & FIRST
        scratch.pairs[np.uint64(count)] = index - start
        count += is_second
    for pair in range(count - 1, -1, -1):
        second = np.uint64(start + scratch.pairs[np.uint64(pair)])
        scratch.pairs[np.uint64(2 * pair)] = scratch.stack[second - np.uint64(1)] >> ROW_SHIFT
        scratch.pairs[np.uint64(2 * pair + 1)] = scratch.stack[second] >> ROW_SHIFT
    return count


@inlined
def _fetch_pairs(table: PackedRows, scratch: Scratch, count: int, word: int) -> None:
    for pair in range(count):
        scratch.pair_words[0, pair] = table.words[scratch.pairs[2 * pair], word]
        scratch.pair_words[1, pair] = table.words[scratch.pairs[2 * pair + 1], word]


@inlined
def _differing_pairs(
    table: PackedRows, scratch: Scratch, count: int, column: int, skipped_code: int
) -> int:
    """Bound the violations from below: each pair that differs must lose a row. It vectorises."""
    if column == len(table.fields) - 1:
        return count
    shift, mask = table.fields[column, 1], table.fields[column, 2]
    differing = 0
    for pair in range(count):
        left = scratch.pair_words[0, pair] >> shift & mask
        right = scratch.pair_words[1, pair] >> shift & mask
        differing += (left != right) & (left != skipped_code) & (right != skipped_code)
    return differing


@inlined
def _settle_at_once(
    table: PackedRows,
    stack: Partition,
    start: int,
    end: int,
    work: Work,
    item: int,
    skipped_code: int,
) -> bool:
    """Do without a tally where all classes are pure, or where one violation is too many."""
    column = work.dependents[item]
    is_key = column == len(table.fields) - 1
    word, shift, mask = table.fields[column, 0], table.fields[column, 1], table.fields[column, 2]
    rows, classes, previous = 0, 0, 0
    for index in range(start, end):
        entry = stack[np.uint64(index)]
        code = table.words[entry >> ROW_SHIFT, word] >> shift & mask
        if code == skipped_code and not is_key:
            return False
        if (
            (entry & (HEAVY | FIRST) != FIRST)
            if is_key
            else (code ^ previous) & (entry & FIRST) - 1
        ):
            if work.slack[item]:
                return False
            work.slack[item] = -1
            work.witnesses[item, 0] = entry >> ROW_SHIFT
            work.witnesses[item, 1] = stack[index - 1 + (entry & FIRST)] >> ROW_SHIFT
            return True
        rows += table.weights[entry >> ROW_SHIFT] if entry & HEAVY else 1
        classes += entry & FIRST
        previous = code
    work.sums[item, CLASSES] += classes
    for total in (ROWS, MAJORITY, PURE):
        work.sums[item, total] += rows
    return True


@inlined
def _count_classes(
    table: PackedRows, scratch: Scratch, start: int, end: int, column: int, skipped_code: int
) -> int:
    """List each class's size, majority and Σ n_cj² in `classes`, and return their number."""
    tally, classes = scratch.tally, scratch.classes
    is_key = column == len(table.fields) - 1
    _fetch_codes(table, scratch, start, end, column)
    base, last, size, majority, squares = scratch.clock[0], -1, 0, 0, 0
    for index in range(end - start):
        entry, code = scratch.stack[np.uint64(start + index)], scratch.codes[index]
        same_class = (entry & FIRST) - 1
        base += size & ~same_class
        last += entry & FIRST
        weight = table.weights[entry >> ROW_SHIFT] if entry & HEAVY else 1
        count, growth = 1, weight
        if not is_key:
            weight &= -np.int64(code != skipped_code)
            before = tally[code] - base
            count = (before & ~(before >> 63)) + weight
            tally[code] = base + count
            growth = weight * (2 * count - weight)
        size = (size & same_class) + weight
        majority = max(majority & same_class, count)
        squares = (squares & same_class) + growth
        place = np.uint64(last)
        classes[0, place], classes[1, place], classes[2, place] = size, majority, squares
    scratch.clock[0] = base + size + 1
    return last + 1


@inlined
def _add_classes(classes: Integers, count: int, sums: Floats, item: int) -> int:
    """Return their violating rows."""
    rows = filled = singles = majorities = pure = 0
    pdep = r = rn = 0.0
    for index in range(count):
        size, majority, squares = classes[0, index], classes[1, index], classes[2, index]
        rows += size
        filled += size > 0
        singles += size == 1
        majorities += majority
        pure += size * (majority == size)
        share = (majority != size) / max(size, 1)
        pdep += squares * share
        r += majority * majority * share
        rn += squares * share * share
    sums[item, ROWS] += rows
    sums[item, CLASSES] += filled
    sums[item, SINGLES] += singles
    sums[item, MAJORITY] += majorities
    sums[item, PURE] += pure
    sums[item, PDEP] += pdep
    sums[item, R] += r
    sums[item, RN] += rn
    return rows - majorities
