"""Kernels over stripped partitions: the classes of two or more rows, one after another.

An entry is a row's number shifted past two flags, for the first row of a class and for a row
that stands for several. So a pass is one flat loop, whatever the sizes of the classes.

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
FIRST_CHUNK, LARGEST_CHUNK = 256, 8192


class PackedRows(NamedTuple):
    """Each row's codes side by side, in as few bits as they need. Code 0 is NULL."""

    words: Integers
    fields: NDArray[np.uint32]
    """For each column, its word, shift and mask."""
    weights: Integers
    """Read only for rows that are flagged heavy."""


class Scratch(NamedTuple):
    tally: Integers
    clock: Integers
    leaders: Partition
    cursors: Partition
    stack: Partition
    """A chunk of the root's classes, and after it the refinements along `path`."""
    ends: Integers
    path: Integers


class Work(NamedTuple):
    """Dependencies whose determinants share a first column, in the order of their other columns."""

    columns: Integers
    starts: Integers
    ends: Integers
    """Dependency i's other columns are `columns[starts[i]:ends[i]]`."""
    dependents: Integers
    slack: Integers
    """How many more rows may violate. Below 0, the dependency is refuted."""
    witnesses: Integers
    """Two rows from the class that refuted it; they violate it if no row was allowed to."""
    sums: Floats
    """If it has rows, these are wanted instead of verdicts."""


@kernel
def scan(
    table: PackedRows,
    root: Partition,
    work: Work,
    scratch: Scratch,
    skipped_code: int,
    halted: NDArray[np.uint8],
) -> None:
    """Take the root's classes a chunk at a time through all the dependencies not yet refuted.

    Violations in whole classes are a lower bound, so most refinements stop after a few chunks.
    """
    stack, ends, path = scratch.stack, scratch.ends, scratch.path
    position, chunk, busy = 0, FIRST_CHUNK, True
    while busy and position < len(root):
        size = 0
        while position < len(root) and (size < chunk or not root[position] & FIRST):
            stack[size] = root[position]
            size += 1
            position += 1
        ends[1] = size
        chunk, busy, known = min(2 * chunk, LARGEST_CHUNK), False, 0
        for item in range(len(work.dependents)):
            if work.slack[item] < 0:
                continue
            depth = 0
            for index in range(work.starts[item], work.ends[item]):
                if ends[depth] == ends[depth + 1] or halted[0]:
                    break
                if depth == known or path[depth] != work.columns[index]:
                    path[depth], known = work.columns[index], depth + 1
                    ends[depth + 2] = refine(
                        table, scratch, ends[depth], ends[depth + 1], path[depth], skipped_code
                    )
                depth += 1
            if halted[0]:
                return
            if len(work.sums):
                _add_sums(table, scratch, ends[depth], ends[depth + 1], work, item, skipped_code)
            else:
                _spend_slack(table, scratch, ends[depth], ends[depth + 1], work, item, skipped_code)
            busy |= work.slack[item] >= 0


@kernel
def refine(
    table: PackedRows, scratch: Scratch, start: int, end: int, column: int, skipped_code: int
) -> int:
    """Split the classes in `stack[start:end]` by a column; write them next, and return their end."""
    words, tally, stack = table.words, scratch.tally, scratch.stack
    leaders, cursors = scratch.leaders, scratch.cursors
    word, shift, mask = table.fields[column, 0], table.fields[column, 1], table.fields[column, 2]
    clock = base = scratch.clock[0]
    scratch.clock[0] += end - start + 1
    # A new class is known by its leader, its first row. `cursors` holds twice its size for now.
    for index in range(end - start):
        entry = stack[np.uint64(start + index)]
        base = clock + index if entry & FIRST else base
        code = words[entry >> ROW_SHIFT, word] >> shift & mask
        leader = tally[code] if tally[code] >= base else clock + index
        tally[code] = leader
        leaders[index] = leader - clock
        cursors[index] = entry >> 1 & 1
        cursors[np.uint64(leader - clock)] += 2
        if code == skipped_code:
            leaders[index], cursors[np.uint64(leader - clock)] = index, 0
    # A lone row is written to the free place, where the next class overwrites it.
    free = end
    for index in range(end - start):
        size, leader = np.int64(cursors[index]), leaders[index]
        cursors[index] = free - end
        free += size >> 1 if size > 2 else 0
        entry = stack[np.uint64(start + index)]
        stack[np.uint64(end + cursors[leader])] = entry & ~FIRST | (leader == index)
        cursors[leader] += 1
    return free


@inlined
def _spend_slack(
    table: PackedRows,
    scratch: Scratch,
    start: int,
    end: int,
    work: Work,
    item: int,
    skipped_code: int,
) -> None:
    """Count the rows outside the majority of their class, until the slack is gone."""
    words, weights, tally, stack = table.words, table.weights, scratch.tally, scratch.stack
    column, slack = work.dependents[item], work.slack[item]
    is_key = column == len(table.fields) - 1
    word, shift, mask = table.fields[column, 0], table.fields[column, 1], table.fields[column, 2]
    clock = base = best = scratch.clock[0]
    for index in range(start, end):
        entry = stack[np.uint64(index)]
        weight = weights[entry >> ROW_SHIFT] if entry & HEAVY else 1
        if is_key:
            slack -= weight - (entry & FIRST)
        else:
            base = clock if entry & FIRST else base
            code = words[entry >> ROW_SHIFT, word] >> shift & mask
            if code == skipped_code:
                continue
            count = max(tally[code], base) + weight
            tally[code] = count
            best = max(best, base)
            slack -= weight - max(count - best, 0)
            best = max(best, count)
            clock += weight
        if slack < 0:
            work.witnesses[item, 0] = entry >> ROW_SHIFT
            work.witnesses[item, 1] = stack[index - 1 + (entry & FIRST)] >> ROW_SHIFT
            break
    scratch.clock[0], work.slack[item] = clock + 1, slack


@inlined
def _add_sums(
    table: PackedRows,
    scratch: Scratch,
    start: int,
    end: int,
    work: Work,
    item: int,
    skipped_code: int,
) -> None:
    words, weights, tally, stack = table.words, table.weights, scratch.tally, scratch.stack
    column = work.dependents[item]
    is_key = column == len(table.fields) - 1
    word, shift, mask = table.fields[column, 0], table.fields[column, 1], table.fields[column, 2]
    base = scratch.clock[0]
    size, majority, squares = 0, 0, 0.0
    for index in range(start, end):
        entry = stack[np.uint64(index)]
        weight = weights[entry >> ROW_SHIFT] if entry & HEAVY else 1
        code = words[entry >> ROW_SHIFT, word] >> shift & mask
        if is_key:
            size, majority, squares = size + weight, 1, squares + weight
        elif code != skipped_code:
            count = max(tally[code] - base, 0) + weight
            tally[code] = base + count
            size, majority = size + weight, max(majority, count)
            squares += float(weight) * (2 * count - weight)
        if size and (index + 1 == end or stack[np.uint64(index + 1)] & FIRST):
            _add_class(work.sums, item, size, majority, squares)
            base += size
            size, majority, squares = 0, 0, 0.0
    scratch.clock[0] = base + 1


@inlined
def _add_class(sums: Floats, item: int, size: int, majority: int, squares: float) -> None:
    sums[item, ROWS] += size
    sums[item, CLASSES] += 1
    sums[item, SINGLES] += size == 1
    sums[item, MAJORITY] += majority
    if majority == size:
        sums[item, PURE] += size
    else:
        sums[item, PDEP] += squares / size
        sums[item, R] += float(majority) * majority / size
        sums[item, RN] += squares / size / size
