"""The kernel that visits rows in turn and keeps the current row's neighbours in order.

Each row has a place in the order of the dependent. The neighbours are a bit set of places beneath
a binary tree of counts, which finds how many lie before a place, or the nth, in logarithmic time.
From row to row only the neighbours that come or go are touched, so no step is taken per pair.
"""

import numpy as np
from numpy.typing import NDArray

from tablelaw.analysis.audits.axes import Ranks
from tablelaw.analysis.counts import Integers
from tablelaw.analysis.kernels import count_ones, inlined, kernel

Bits = NDArray[np.uint64]
# The rows of the kernel's answer.
NEIGHBOURS, BELOW, ABOVE, LOWER_QUARTILE, LOWER_MEDIAN, UPPER_MEDIAN, UPPER_QUARTILE = range(7)
ANSWERS = 7
_ONE = np.uint64(1)


@kernel
def sweep(
    points: Ranks,
    windows: Ranks,
    leaf_starts: Ranks,
    boxes: Ranks,
    places: Ranks,
    visits: Ranks,
    agreeing: Ranks,
    ordinals: Ranks,
    answers: Ranks,
    bits: Bits,
    counts: Ranks,
    halted: NDArray[np.uint8],
) -> None:
    """Describe the neighbours of each visited row, the row itself left out.

    `agreeing` holds the range of places that agree with each visit; BELOW and ABOVE count the
    neighbours outside it. Where there are any, the places of the quartiles follow. With
    `ordinals`, the place of that neighbour is given for each quartile instead.
    """
    stack = np.empty(64, dtype=np.int64)
    previous = -1
    for visit in range(len(visits)):
        if halted[0]:
            return
        row = visits[visit]
        if len(boxes):
            _move_box(
                points, windows, leaf_starts, boxes, places, previous, row, bits, counts, stack
            )
        else:
            _move_range(windows, places, previous, row, bits, counts)
        previous = row
        neighbours = counts[1] - 1
        below = _count_before(bits, counts, agreeing[visit, 0])
        above = counts[1] - _count_before(bits, counts, agreeing[visit, 1])
        answers[visit, NEIGHBOURS] = neighbours
        answers[visit, BELOW], answers[visit, ABOVE] = below, above
        if below + above and neighbours:
            own = _count_before(bits, counts, places[row])
            wanted = (
                neighbours // 4,
                (neighbours - 1) // 2,
                neighbours // 2,
                neighbours - 1 - neighbours // 4,
            )
            for quartile in range(4):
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
def _move_box(
    points: Ranks,
    windows: Ranks,
    leaf_starts: Ranks,
    boxes: Ranks,
    places: Ranks,
    previous: int,
    row: int,
    bits: Bits,
    counts: Ranks,
    stack: Integers,
) -> None:
    """Descend into the nodes that the previous row's window and this row's cut differently."""
    leaves = len(leaf_starts) - 1
    stack[0], depth = 1, 1
    while depth:
        depth -= 1
        node = stack[depth]
        alike = was_met = previous >= 0
        is_met = True
        for d in range(points.shape[1]):
            least, most = boxes[node, d, 0], boxes[node, d, 1]
            old_low, old_high = (
                max(least, windows[previous, d, 0]),
                min(most, windows[previous, d, 1]),
            )
            low, high = max(least, windows[row, d, 0]), min(most, windows[row, d, 1])
            alike &= (low == old_low) & (high == old_high)
            was_met &= old_low <= old_high
            is_met &= low <= high
        if alike or not (was_met or is_met):
            continue
        if node < leaves:
            stack[depth], stack[depth + 1] = 2 * node, 2 * node + 1
            depth += 2
            continue
        for other in range(leaf_starts[node - leaves], leaf_starts[node - leaves + 1]):
            was_inside, inside = previous >= 0, True
            for d in range(points.shape[1]):
                at = points[other, d]
                was_inside &= (windows[previous, d, 0] <= at) & (at <= windows[previous, d, 1])
                inside &= (windows[row, d, 0] <= at) & (at <= windows[row, d, 1])
            if inside != was_inside:
                _put(bits, counts, places[other], inside)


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
    place: int = 64 * index + count_ones(~word & (word - _ONE))
    return place
