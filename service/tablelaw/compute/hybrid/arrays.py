"""The arrays that the kernels of `partitions` take."""

from functools import partial
from itertools import count
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tablelaw.compute.counts import Floats, Integers
from tablelaw.compute.kernels import LANES

Partition = NDArray[np.uint32]
# A line covers LANES skewed columns. A row's bit is set if it holds the column's commonest value.
Votes = NDArray[np.uint16]

_FETCHED_WORDS = 4


class PackedRows(NamedTuple):
    """Holds each row's codes side by side, in as few bits as they need. Code 0 is NULL."""

    words: Integers
    fields: NDArray[np.uint32]
    """Each column has a word, a shift and a mask. The last field, for the row column, is empty."""
    weights: NDArray[np.int32]


class Scratch(NamedTuple):
    """The working memory of one thread."""

    known: Integers
    """It says how much of the arrays below is filled for the current determinant."""
    stack: Partition
    """It holds a chunk of the root's classes, followed by its refinements along `path`."""
    ends: Integers
    path: Integers
    fetched: Integers
    """Each line holds one word of each row of the stack's last partition."""
    fetched_words: Integers
    keys: Integers
    slots: Partition
    marks: Partition
    links: Partition
    """Each has its later and its earlier row, as places in the stack's last partition."""
    link_words: Integers
    """Line 0 has the bits in which a link's rows differ, and line 1 may have the earlier row's."""
    pairs: Partition
    """These are links of which no two share a row."""
    pair_words: Integers
    classes: Partition
    before: Partition
    """Each link has a class, and this many of the class's rows come before its later row."""
    firsts: Partition
    sizes: Partition
    cuts: Partition
    lengths: Partition
    tallies: Integers
    balances: NDArray[np.int32]
    """Each class has the rows with a column's commonest value less the others. Unused, it is 0."""
    margins: NDArray[np.int32]

    @staticmethod
    def for_rows(rows: int, depth: int) -> "Scratch":
        """Allow for a chunk of so many rows. Only the pages that are touched take memory."""
        lines = count()

        def array(dtype: type[np.integer[Any]], *shape: int) -> NDArray[Any]:
            # Vectors must not straddle cache lines, and arrays that start alike share cache sets.
            size = prod(shape) * np.dtype(dtype).itemsize
            octets = np.zeros(size + 8192, dtype=np.uint8)
            start = (192 * next(lines) - octets.ctypes.data) % 4096
            return octets[start : start + size].view(dtype).reshape(shape)

        places, words = partial(array, np.uint32), partial(array, np.int64)
        # The same holds for the lines of one array. Loops also write one place too far.
        rows += 1024 + 80 - rows % 1024
        return Scratch(
            known=np.ones(9, dtype=np.int64),
            stack=places((depth + 1) * rows),
            ends=np.zeros(depth + 2, dtype=np.int64),
            path=words(depth),
            fetched=words(_FETCHED_WORDS, rows),
            fetched_words=words(_FETCHED_WORDS),
            keys=words(2 * rows),
            slots=places(8 * rows + (1 << 13)),
            marks=places(rows),
            links=places(2, rows),
            link_words=words(2, rows),
            pairs=places(2, rows),
            pair_words=words(2, rows),
            classes=places(rows),
            before=places(rows),
            firsts=places(rows),
            sizes=places(rows),
            cuts=places(rows),
            lengths=places(2 * rows),
            tallies=words(rows, 5),
            balances=array(np.int32, min(rows, 1 << 15), LANES),
            margins=array(np.int32, LANES),
        )


class Work(NamedTuple):
    """Dependencies whose determinants share a first column, in the order of their other columns."""

    columns: Integers
    starts: Integers
    ends: Integers
    """Dependency i's other columns are `columns[starts[i]:ends[i]]`."""
    dependents: Integers
    lanes: Integers
    """A dependent that is to be bounded by its votes has their bit here, and any other -1."""
    slack: Integers
    """This many more rows may violate. Below 0, the dependency is refuted."""
    latest: Integers
    """The violations in the last chunk that was counted. If they are few, no bound is tried."""
    uncounted: Integers
    """The sums leave out the root's entries before this one, which were only bounded."""
    witnesses: Integers
    """If a dependency with no slack was refuted, these two rows violate it, or are -1."""
    sums: Floats

    def select(self, items: slice | Integers) -> "Work":
        return Work._make([self.columns, *(array[items] for array in self[1:])])
