"""How often the values of each column occur, which both engines know before any search."""

from dataclasses import dataclass

import numpy as np

from tablelaw.compute.counts import Floats, Integers


@dataclass(frozen=True, slots=True)
class Frequencies:
    """Holds an entry for each column and, last, for the row itself. NULL counts as a value."""

    classes: Floats
    nulls: Floats
    largest_known_class: Floats
    squares: Floats
    """Σ n_j²"""

    @property
    def rows(self) -> int:
        return int(self.classes[-1])

    @property
    def largest_class(self) -> Floats:
        return np.maximum(self.largest_known_class, self.nulls)

    def sums_without_determinant(self, dependents: Integers, ignore_nulls: bool) -> Floats:
        """Return the sums of ∅ → dependent, whose one class is all the compared rows."""
        ignored = self.nulls[dependents] * ignore_nulls
        size, squares = self.rows - ignored, self.squares[dependents] - ignored**2
        majority = (self.largest_known_class if ignore_nulls else self.largest_class)[dependents]
        if_impure = (majority < size) / np.maximum(size, 1)
        counts = (size, size > 0, size == 1, majority, size * (majority == size))
        shares = (squares * if_impure, majority**2 * if_impure, squares * if_impure**2)
        return np.column_stack([*counts, *shares])
