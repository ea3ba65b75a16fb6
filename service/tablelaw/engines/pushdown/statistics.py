"""What the class counts of single columns prove about any dependency."""

from dataclasses import dataclass

import numpy as np

from tablelaw.analysis.counts import Flags, Floats
from tablelaw.engines.pushdown.candidates import Candidates


@dataclass(frozen=True, slots=True)
class ColumnStatistics:
    """An entry for each column and, last, for the row itself. NULL counts as a value."""

    classes: Floats
    nulls: Floats
    largest_class: Floats
    squares: Floats
    """Σ n_j²"""

    def set_aside(self, candidates: Candidates) -> Flags:
        """The columns whose NULLs remove rows from each candidate's count."""
        return candidates.involved() & (self.nulls > 0) & candidates.ignore_nulls

    def violation_bounds(self, candidates: Candidates) -> tuple[Floats, Floats]:
        """The least and the most violating rows that each candidate can have.

        Each class of the determinant keeps one value of the dependent, and at least one row.
        Setting a row aside takes away one violation at most.
        """
        rows = self.classes[-1]
        factors = np.where(candidates.determinants, self.classes, 1)
        with np.errstate(over="ignore"):
            most_classes = np.minimum(factors.prod(axis=1), rows)
        largest = self.largest_class[candidates.dependents]
        least = np.maximum(
            self.classes[candidates.dependents] - most_classes, rows - most_classes * largest
        )
        most = rows - np.maximum(factors.max(axis=1), largest)
        return least - self.set_aside(candidates) @ self.nulls, most
