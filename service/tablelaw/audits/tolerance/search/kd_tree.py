"""Builds a balanced k-d tree in arrays. Node i has the children 2i and 2i + 1; the root is 1."""

import numpy as np
from numpy.typing import NDArray

from tablelaw.audits.tolerance.search.axes import Ranks
from tablelaw.budget import Budget
from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import inlined, kernel

_LEAF_ROWS = 64
"""With this size, a leaf's rows are the bits of one word."""
# Cutting goes on inside the leaves, so that each row's window is much like the last one's.
_PARTS_PER_LEAF = 16


def build_tree(points: Ranks, widths: Ranks) -> tuple[Ranks, Ranks, Ranks]:
    """Sort `points` into leaves. Return the rows' order, the leaves' starts and the nodes' boxes.

    `widths` are the rows' windows. Each node is cut where it is the most windows long.
    """
    rows, dimensions = points.shape
    leaves = 1 << (rows // _LEAF_ROWS).bit_length()
    parts = leaves * _PARTS_PER_LEAF
    order = np.arange(rows, dtype=np.int32)
    starts = (np.arange(parts + 1) * rows // parts).astype(np.int32)
    boxes = np.empty((2 * parts, dimensions, 2), dtype=np.int32)
    _split_nodes(points, widths, order, starts, boxes)
    return order, starts[::_PARTS_PER_LEAF].copy(), boxes[: 2 * leaves].copy()


def weights_within(
    points: Integers, weights: Integers, low: Integers, stop: Integers, budget: Budget
) -> Integers:
    """Sum the weights of the points in each window. These arrays have a row for each dimension."""
    ranks = np.empty(points.shape[::-1], dtype=np.int32)
    windows = np.empty((low.shape[1], len(low), 2), dtype=np.int32)
    for dimension, along in enumerate(points):
        values, ranks[:, dimension] = np.unique(along, return_inverse=True)
        windows[:, dimension, 0] = np.searchsorted(values, low[dimension])
        windows[:, dimension, 1] = np.searchsorted(values, stop[dimension]) - 1
    widths = np.maximum(np.mean(np.diff(windows), axis=0).T + 1, 1).astype(np.int32)
    order, leaf_starts, boxes = build_tree(ranks, widths.repeat(len(ranks), axis=0))
    before = np.append(0, np.cumsum(weights[order]))
    within = np.zeros(len(windows), dtype=np.int64)
    _weigh(ranks, before, leaf_starts, boxes, windows, within, budget.halted)
    budget.check()
    return within


@kernel
def _weigh(
    points: Ranks,
    before: Integers,
    leaf_starts: Ranks,
    boxes: Ranks,
    windows: Ranks,
    within: Integers,
    halted: NDArray[np.uint8],
) -> None:
    """`before` is the weight of the points before each. A node has `span` leaves beneath it."""
    leaves = len(boxes) // 2
    for window in range(len(windows)):
        node, span = 1, leaves
        while node and not halted[0]:
            is_met = is_inside = True
            for d in range(boxes.shape[1]):
                low, high = windows[window, d, 0], windows[window, d, 1]
                is_met &= (low <= boxes[node, d, 1]) & (boxes[node, d, 0] <= high)
                is_inside &= (low <= boxes[node, d, 0]) & (boxes[node, d, 1] <= high)
            if is_met and not is_inside and span > 1:
                node, span = 2 * node, span // 2
                continue
            start, stop = leaf_starts[node * span - leaves], leaf_starts[(node + 1) * span - leaves]
            if is_inside:
                within[window] += before[stop] - before[start]
            elif is_met:
                for point in range(start, stop):
                    is_close = True
                    for d in range(boxes.shape[1]):
                        at = points[point, d]
                        is_close &= (windows[window, d, 0] <= at) & (at <= windows[window, d, 1])
                    within[window] += is_close * (before[point + 1] - before[point])
            # On to the next sibling, of this node or of the nearest ancestor that has one.
            while node & 1:
                node, span = node // 2, span * 2
            node += node > 0


@kernel
def _split_nodes(points: Ranks, widths: Ranks, order: Ranks, starts: Ranks, boxes: Ranks) -> None:
    leaves = len(starts) - 1
    span = 2 * leaves
    for node in range(1, 2 * leaves):
        if node & (node - 1) == 0:
            span //= 2
        leaf = node * span - leaves
        start, stop = starts[leaf], starts[leaf + span]
        cut, longest = 0, 0.0
        for dimension in range(points.shape[1]):
            least = most = points[start, dimension]
            for row in range(start, stop):
                least = min(least, points[row, dimension])
                most = max(most, points[row, dimension])
            boxes[node, dimension, 0], boxes[node, dimension, 1] = least, most
            length = (most - least) / widths[order[(start + stop) // 2], dimension]
            if length > longest:
                cut, longest = dimension, length
        if span > 1 and longest > 0:
            _partition(points, order, cut, start, starts[leaf + span // 2], stop - 1)


@inlined
def _partition(points: Ranks, order: Ranks, cut: int, first: int, middle: int, last: int) -> None:
    """Put the median in the middle by Hoare's selection, which halves runs of equal values too."""
    while first < last:
        pivot = points[middle, cut]
        left, right = first, last
        while left <= right:
            while points[left, cut] < pivot:
                left += 1
            while points[right, cut] > pivot:
                right -= 1
            if left <= right:
                order[left], order[right] = order[right], order[left]
                for d in range(points.shape[1]):
                    points[left, d], points[right, d] = points[right, d], points[left, d]
                left += 1
                right -= 1
        if right < middle:
            first = left
        if middle < left:
            last = right
