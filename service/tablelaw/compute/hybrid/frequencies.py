"""What follows from how often each column's values occur, with no scan."""

from typing import NamedTuple

import numpy as np

from tablelaw.compute.counts import Flags, Floats, Integers
from tablelaw.compute.hybrid.arrays import Work


class Frequencies(NamedTuple):
    """Each array has an entry for each column, and a last for the row column."""

    rows: int
    nulls: Floats
    classes: Floats
    commonest: Floats
    """The rows with the commonest value other than NULL."""
    squares: Floats
    """Σ n_j², with NULL as a value."""

    def of_one_class(self, dependents: Integers, ignore_nulls: bool) -> tuple[Floats, Integers]:
        """Return `Work.sums` and the violating rows for the empty determinant."""
        nulls, majority = self.nulls[dependents], self.commonest[dependents]
        size, squares = self.rows - nulls * ignore_nulls, self.squares[dependents]
        if ignore_nulls:
            squares = squares - nulls * nulls
        else:
            majority = np.maximum(majority, nulls)
        share = (majority != size) / np.maximum(size, 1)
        counts = size, size > 0, size == 1, majority, size * (majority == size)
        impure = squares * share, majority * majority * share, squares * share * share
        return np.column_stack([*counts, *impure]), (size - majority).astype(np.int64)

    def too_coarse(self, work: Work, ignore_nulls: bool) -> Flags:
        """Say which determinants have too few classes for their dependents.

        With k classes, at most the rows of k values are kept, which are at most √(k · Σ n_j²).
        Items without slack are left to the scan, which names a violating pair.
        """
        changes = (self.nulls > 0) & ignore_nulls
        # Sums of whole eighths of bits are exact.
        eighths = np.where(changes, 512, np.ceil(8 * np.log2(np.maximum(self.classes, 1))))
        so_far = np.append(0, np.cumsum(eighths[work.columns]))
        classes = np.exp2(np.minimum(so_far[work.ends] - so_far[work.starts - 1], 512) / 8)
        kept = np.sqrt(classes * np.where(changes, np.inf, self.squares)[work.dependents])
        refuted: Flags = (work.slack > 0) & (self.rows - kept > work.slack + 1)
        return refuted
