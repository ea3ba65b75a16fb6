"""The arrays that the kernels of `partitions` take."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.kernels import LANES

Partition = NDArray[np.uint32]


class PackedRows(NamedTuple):
    """Holds each row's codes side by side, in as few bits as they need. Code 0 is NULL."""

    words: Integers
    fields: NDArray[np.uint32]
    """Each column has a word, a shift and a mask. The last field, for the row column, is empty."""
    weights: Integers


class Scratch(NamedTuple):
    """The working memory of one thread."""

    tally: Integers
    clock: Integers
    stack: Partition
    """It holds a chunk of the root's classes, followed by its refinements along `path`."""
    ends: Integers
    path: Integers
    codes: Partition
    cursors: Partition
    pairs: Partition
    """These are disjoint pairs of rows from the current determinant's classes."""
    pair_words: Integers
    paired: Integers
    """It holds the number of `pairs` and which word is in `pair_words`, or -1 if not yet known."""
    classes: Integers
    balances: NDArray[np.int32]
    """Each class has the rows with a column's commonest value less the others. Unused, it is 0."""

    @staticmethod
    def for_table(table: PackedRows, depth: int) -> "Scratch":
        """Allow for one class of all rows. Only the pages that are touched take memory."""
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
            paired=np.empty(2, dtype=np.int64),
            classes=np.empty((3, rows), dtype=np.int64),
            balances=np.zeros((min(rows, 1 << 15), LANES), dtype=np.int32),
        )


class Work(NamedTuple):
    """Dependencies whose determinants share a first column, in the order of their other columns."""

    columns: Integers
    starts: Integers
    ends: Integers
    """Dependency i's other columns are `columns[starts[i]:ends[i]]`."""
    dependents: Integers
    slack: Integers
    """This many more rows may violate. Below 0, the dependency is refuted."""
    uncounted: Integers
    """The sums leave out the root's entries before this one, which were only bounded."""
    witnesses: Integers
    """If a dependency with no slack was refuted, these two rows violate it."""
    sums: Floats

    def select(self, items: slice | Integers) -> "Work":
        return Work._make([self.columns, *(array[items] for array in self[1:])])
