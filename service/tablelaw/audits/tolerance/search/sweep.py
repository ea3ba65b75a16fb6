"""This kernel visits rows in turn, and keeps the current row's neighbours in order.

Each row has a place in the order of the dependent. The neighbours are a bit set of places beneath
a binary tree of counts, which finds how many lie before a place, or the nth, in logarithmic time.
From row to row only the neighbours that come or go are touched, so no step is taken per pair.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search.axes import Ranks
from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import count_ones, inlined, kernel

Bits = NDArray[np.uint64]
# The rows of the kernel's answer.
NEIGHBOURS, BELOW, ABOVE, LOWER_QUARTILE, LOWER_MEDIAN, UPPER_MEDIAN, UPPER_QUARTILE = range(7)
ANSWERS = 7
_ONE = np.uint64(1)
Count = TypeVar("Count", int, Integers)


def quartile_ordinals(neighbours: Count) -> tuple[Count, Count, Count, Count]:
    return neighbours // 4, (neighbours - 1) // 2, neighbours // 2, neighbours - 1 - neighbours // 4


_quartile_ordinals = inlined(quartile_ordinals)


@kernel
def sweep(
    coordinates: Ranks,
    windows: Ranks,
    leaf_starts: Ranks,
    boxes: Ranks,
    places: Ranks,
    visits: Ranks,
    agreeing: Ranks,
    ordinals: Ranks,
    answers: Ranks,
    members: Bits,
    bits: Bits,
    counts: Ranks,
    halted: NDArray[np.uint8],
) -> None:
    """Describe the neighbours of each visited row, the row itself left out.

    `agreeing` holds the range of places that agree with each visit; BELOW and ABOVE count the
    neighbours outside it. Where there are any, the places of the quartiles follow. With
    `ordinals`, the place of that neighbour stands for the first quartile instead, and a negative
    one asks for none. A row without a place is nobody's neighbour, but may be visited. `members`,
    `bits` and `counts` are scratch space, all zero; the first has a bit for each row of each leaf.
    """
    stack = np.empty(64, dtype=np.int64)
    crossed = np.empty(len(leaf_starts), dtype=np.int64)
    previous = -1
    for visit in range(len(visits)):
        if halted[0]:
            return
        row = visits[visit]
        if len(boxes):
            for index in range(_crossed_leaves(windows, boxes, previous, row, stack, crossed)):
                leaf = crossed[index]
                start = leaf_starts[leaf]
                inside = _inside(coordinates, windows, row, start, leaf_starts[leaf + 1])
                changed, members[leaf] = inside ^ members[leaf], inside
                while changed:
                    lowest = changed & (~changed + _ONE)
                    changed ^= lowest
                    _put(
                        bits,
                        counts,
                        places[start + count_ones(lowest - _ONE)],
                        inside & lowest != 0,
                    )
        else:
            _move_range(windows, places, previous, row, bits, counts)
        previous = row
        neighbours = counts[1] - (places[row] >= 0)
        below = _count_before(bits, counts, agreeing[visit, 0])
        above = counts[1] - _count_before(bits, counts, agreeing[visit, 1])
        answers[visit, NEIGHBOURS] = neighbours
        answers[visit, BELOW], answers[visit, ABOVE] = below, above
        if ordinals[visit] >= 0 if len(ordinals) else below + above > 0 and neighbours > 0:
            own = _count_before(bits, counts, places[row]) if places[row] >= 0 else neighbours
            wanted = _quartile_ordinals(neighbours)
            for quartile in range(1 if len(ordinals) else 4):
                ordinal = ordinals[visit] if len(ordinals) else wanted[quartile]
                place = _nth(bits, counts, ordinal + (ordinal >= own))
                answers[visit, LOWER_QUARTILE + quartile] = place


@inlined
def _move_range(
    windows: Ranks, places: Ranks, previous: int, row: int, bits: Bits, counts: Ranks
) -> None:
    """On one axis the neighbours are a run of rows, and both its ends only ever advance."""
    start, stop = windows[row, 0, 0], windows[row, 0, 1] + 1
    entering = start
    if previous >= 0:
        old_stop = windows[previous, 0, 1] + 1
        for other in range(windows[previous, 0, 0], min(start, old_stop)):
            _put(bits, counts, places[other], False)
        entering = max(start, old_stop)
    for other in range(entering, stop):
        _put(bits, counts, places[other], True)


@inlined
def _crossed_leaves(
    windows: Ranks, boxes: Ranks, previous: int, row: int, stack: Integers, crossed: Integers
) -> int:
    """List the leaves that the previous row's window and this row's cut differently."""
    leaves, found = len(boxes) // 2, 0
    new, old = np.uint64(row), np.uint64(max(previous, 0))
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = np.uint64(stack[np.uint64(depth)])
        alike = was_met = previous >= 0
        is_met = True
        for d in range(boxes.shape[1]):
            least, most = boxes[node, d, 0], boxes[node, d, 1]
            old_low, old_high = max(least, windows[old, d, 0]), min(most, windows[old, d, 1])
            low, high = max(least, windows[new, d, 0]), min(most, windows[new, d, 1])
            alike &= (low == old_low) & (high == old_high)
            was_met &= old_low <= old_high
            is_met &= low <= high
        if alike | (not (was_met | is_met)):
            continue
        if stack[depth] < leaves:
            stack[depth + 1] = 2 * stack[depth] + 1
            stack[depth] *= 2
            depth += 2
        else:
            crossed[found] = stack[depth] - leaves
            found += 1
    return found


@inlined
def _inside(coordinates: Ranks, windows: Ranks, row: int, start: int, stop: int) -> np.uint64:
    """Return a bit for each of a leaf's rows that lies in the window.

    The inner loop is vectorised.
    """
    inside = ~np.uint64(0)
    for d in range(len(coordinates)):
        low, high, along = windows[row, d, 0], windows[row, d, 1], np.uint64(0)
        for bit in range(np.uint64(stop - start)):
            at = coordinates[d, np.uint64(start) + bit]
            along |= np.uint64((low <= at) & (at <= high)) << bit
        inside &= along
    return inside


@inlined
def _put(bits: Bits, counts: Ranks, place: int, entering: bool) -> None:
    if place >= 0:
        word = np.uint64(place >> 6)
        bits[word] ^= _ONE << np.uint64(place & 63)
        node = word + np.uint64(len(bits))
        while node:
            counts[node] += 1 if entering else -1
            node >>= _ONE


@inlined
def _count_before(bits: Bits, counts: Ranks, place: int) -> int:
    word = np.uint64(place >> 6)
    total: int = count_ones(bits[word] & ((_ONE << np.uint64(place & 63)) - _ONE))
    node = word + np.uint64(len(bits))
    while node > _ONE:
        total += counts[node - _ONE] * np.int64(node & _ONE)
        node >>= _ONE
    return total


@inlined
def _nth(bits: Bits, counts: Ranks, ordinal: int) -> int:
    node = _ONE
    while node < np.uint64(len(bits)):
        node <<= _ONE
        if counts[node] <= ordinal:
            ordinal -= counts[node]
            node += _ONE
    index = np.int64(node) - len(bits)
    word = bits[index]
    for _ in range(ordinal):
        word &= word - _ONE
    return int(64 * index + count_ones(~word & (word - _ONE)))
