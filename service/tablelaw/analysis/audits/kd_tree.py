"""A balanced k-d tree without pointers. Node i has the children 2i and 2i + 1; the root is 1."""

import numpy as np

from tablelaw.analysis.audits.axes import Ranks
from tablelaw.analysis.kernels import inlined, kernel

_LEAF_ROWS = 64
"""So that a leaf's rows are the bits of a word."""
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
    """Hoare's selection, which halves runs of equal values too."""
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
