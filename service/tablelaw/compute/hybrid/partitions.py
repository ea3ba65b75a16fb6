"""Kernels over stripped partitions: the classes of two or more rows, one after another.

An entry is a row's number and two flags: FIRST marks the first row of a class, and WEIGHTED a row
that stands for several. So a pass is one flat loop, whatever the sizes of the classes. The loops
use bit masks, since a branch on the data is mispredicted so often that it triples their time.

`tally` has a cell for each code and is never cleared. Every pass writes above `clock`, and every
class above the class before, so a cell below the class's base is known to be stale.
"""

import numpy as np
from numpy.typing import NDArray

from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.hybrid.arrays import PackedRows, Partition, Scratch, Work
from tablelaw.compute.kernels import add_votes, as_int, in_place_kernel, inlined

FIRST, WEIGHTED, ROW_SHIFT = 1, 2, 2
MAX_ROWS = 1 << (32 - ROW_SHIFT)
# The columns of `Work.sums`, which cover the stripped classes only.
ROWS, CLASSES, SINGLES, MAJORITY, PURE, PDEP, R, RN = range(SUMS := 8)
# Chunks start small, as most candidates fail at once, and grow to what a core's cache holds.
_FIRST_CHUNK, _LARGEST_CHUNK = 512, 4096
# A lower bound replaces a count only if, at its rate, it will use up the slack this many times.
_SAFETY_FACTOR = 1.25


@in_place_kernel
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
    slack, position, chunk, busy = work.slack, as_int(0), as_int(_FIRST_CHUNK), True
    while busy and position < len(root):
        size = _load_chunk(root, position, chunk, scratch)
        position += size
        extrapolation = 1 + (len(root) - position) / size / _SAFETY_FACTOR
        chunk, busy = min(2 * chunk, _LARGEST_CHUNK), False
        determinant = known = start = end = as_int(0)
        for item in range(len(slack)):
            if slack[item] < 0 or not (may_bound or position <= work.uncounted[item]):
                continue
            if work.starts[item] != determinant:
                determinant = work.starts[item]
                path = work.columns[determinant : work.ends[item]]
                start, end, known = _descend(table, scratch, path, known, skipped_code, halted)
            if halted[0]:
                return
            column, bound = work.dependents[item], 0
            if may_bound and 0 < 2 * slack[item] < (end - start) * extrapolation:
                bound = _differing_pairs(table, scratch, start, end, column, skipped_code)
            if bound * extrapolation > slack[item]:
                slack[item] -= bound
                work.uncounted[item] = position
                work.sums[item] = 0
            elif not _decide_quickly(table, scratch.stack, start, end, work, item, skipped_code):
                count = _count_classes(table, scratch, start, end, column, skipped_code)
                slack[item] -= _add_classes(scratch.classes, count, work.sums, item)
            busy |= slack[item] >= 0


@in_place_kernel
def screen(
    table: PackedRows,
    root: Partition,
    work: Work,
    scratch: Scratch,
    skipped_code: int,
    votes: NDArray[np.uint16],
    halted: NDArray[np.uint8],
) -> None:
    """Refute dependencies on skewed columns, with one pass for all those of a determinant.

    Each of `work.dependents` is a bit of `votes`, which is set in the rows that hold the column's
    commonest value. A class must lose all its rows with that value, or all the others.
    """
    slack, position, chunk, busy = work.slack, as_int(0), as_int(_FIRST_CHUNK), True
    while busy and position < len(root):
        position += _load_chunk(root, position, chunk, scratch)
        chunk, busy = min(2 * chunk, _LARGEST_CHUNK), False
        determinant = known = classes = rows = as_int(0)
        for item in range(len(slack)):
            if slack[item] < 0:
                continue
            if work.starts[item] != determinant:
                scratch.balances[:classes] = 0
                determinant, last = work.starts[item], work.ends[item] - 1
                path = work.columns[determinant:last]
                start, end, known = _descend(table, scratch, path, known, skipped_code, halted)
                if halted[0]:
                    return
                _fetch_codes(table, scratch, start, end, work.columns[last])
                classes, rows = _balance(table, scratch, start, end, votes, skipped_code)
            lane, margins = np.uint64(work.dependents[item]), 0
            for place in range(classes):
                margins += abs(scratch.balances[np.uint64(place), lane])
            slack[item] -= (rows - margins) // 2
            busy |= slack[item] >= 0
        scratch.balances[:classes] = 0


@in_place_kernel
def split_table(table: PackedRows, scratch: Scratch, column: int, skipped_code: int) -> int:
    """Put all rows on the stack as one class, and refine it."""
    rows = len(table.weights)
    for row in range(rows):
        scratch.stack[row] = row << ROW_SHIFT | WEIGHTED * (table.weights[row] > 1) | (row == 0)
    return _refine(table, scratch, as_int(0), rows, column, skipped_code)


@inlined
def _load_chunk(root: Partition, position: int, least: int, scratch: Scratch) -> int:
    """Put whole classes at the bottom of the stack, and return their number of rows."""
    size = 0
    while position + size < len(root) and (size < least or not root[position + size] & FIRST):
        scratch.stack[size] = root[position + size]
        size += 1
    scratch.ends[1] = size
    return size


@inlined
def _descend(
    table: PackedRows,
    scratch: Scratch,
    path: Integers,
    known: int,
    skipped_code: int,
    halted: NDArray[np.uint8],
) -> tuple[int, int, int]:
    """Refine the chunk along a path, sharing what it can of the `known` steps on the stack.

    Return where the partition starts and ends, and the number of steps that are known now.
    """
    ends, depth = scratch.ends, 0
    while depth < len(path) and ends[depth] < ends[depth + 1] and not halted[0]:
        if depth == known or scratch.path[depth] != path[depth]:
            scratch.path[depth], known = path[depth], depth + 1
            start, end = ends[depth], ends[depth + 1]
            ends[depth + 2] = _refine(table, scratch, start, end, path[depth], skipped_code)
        depth += 1
    scratch.paired[0] = scratch.paired[1] = -1
    return ends[depth], ends[depth + 1], known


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
    # `cursors` holds twice its size for now, and one more if the leader is weighted.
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
        size, leader = as_int(cursors[index]), codes[index]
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
def _balance(
    table: PackedRows,
    scratch: Scratch,
    start: int,
    end: int,
    votes: NDArray[np.uint16],
    skipped_code: int,
) -> tuple[int, int]:
    """Split the classes by the fetched codes, and add up the votes of each part without moving it.

    Return the numbers of parts and of rows. Rows are left out once `balances` is full.
    """
    tally, stack, codes, balances = (
        scratch.tally,
        scratch.stack,
        scratch.codes,
        scratch.balances,
    )
    clock = base = fresh = scratch.clock[0]
    rows = 0
    for index in range(end - start):
        entry, code = stack[np.uint64(start + index)], codes[index]
        base += (fresh - base) & -(entry & FIRST)
        seen = tally[code]
        is_new = (seen - base) >> 63
        tally[code] = part = seen + ((fresh - seen) & is_new)
        fresh -= is_new
        if code != skipped_code:
            weight = table.weights[entry >> ROW_SHIFT] if entry & WEIGHTED else 1
            rows += weight
            add_votes(balances, part - clock, votes[entry >> ROW_SHIFT], weight)
        if fresh - clock == len(balances):
            break
    scratch.clock[0] = fresh
    return fresh - clock, rows


@inlined
def _pair_rows(scratch: Scratch, start: int, end: int) -> int:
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
def _differing_pairs(
    table: PackedRows, scratch: Scratch, start: int, end: int, column: int, skipped_code: int
) -> int:
    """Bound the violations from below: each pair that differs must lose a row.

    All dependents share the pairs, and the loop over them vectorises.
    """
    if scratch.paired[0] < 0:
        scratch.paired[0] = _pair_rows(scratch, start, end)
    count: int = scratch.paired[0]
    if column == len(table.fields) - 1:
        return count
    word, shift, mask = table.fields[column, 0], table.fields[column, 1], table.fields[column, 2]
    if scratch.paired[1] != word:
        scratch.paired[1] = word
        for pair in range(count):
            scratch.pair_words[0, pair] = table.words[scratch.pairs[2 * pair], word]
            scratch.pair_words[1, pair] = table.words[scratch.pairs[2 * pair + 1], word]
    differing = 0
    for pair in range(count):
        left = scratch.pair_words[0, pair] >> shift & mask
        right = scratch.pair_words[1, pair] >> shift & mask
        differing += (left != right) & (left != skipped_code) & (right != skipped_code)
    return differing


@inlined
def _decide_quickly(
    table: PackedRows,
    stack: Partition,
    start: int,
    end: int,
    work: Work,
    item: int,
    skipped_code: int,
) -> bool:
    """Avoid counting if all classes are pure, or if one violation is too many. Say if it did."""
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
            (entry & (WEIGHTED | FIRST) != FIRST)
            if is_key
            else (code ^ previous) & (entry & FIRST) - 1
        ):
            if work.slack[item]:
                return False
            work.slack[item] = -1
            work.witnesses[item, 0] = entry >> ROW_SHIFT
            work.witnesses[item, 1] = stack[index - 1 + (entry & FIRST)] >> ROW_SHIFT
            return True
        rows += table.weights[entry >> ROW_SHIFT] if entry & WEIGHTED else 1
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
        weight = table.weights[entry >> ROW_SHIFT] if entry & WEIGHTED else 1
        count, growth = 1, weight
        if not is_key:
            weight &= -as_int(code != skipped_code)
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
    """Add the counted classes to an item's sums, and return their violating rows."""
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
