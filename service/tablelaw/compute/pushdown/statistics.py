"""Derives bounds on any dependency from the class counts of single columns."""

from dataclasses import dataclass

import numpy as np

from tablelaw.compute.counts import Flags, Floats
from tablelaw.compute.frequencies import Frequencies
from tablelaw.compute.pushdown.candidates import Candidates


@dataclass(frozen=True, slots=True)
class ColumnStatistics(Frequencies):
    def set_aside(self, candidates: Candidates) -> Flags:
        """Return the columns whose NULLs remove rows from each candidate's count."""
        return candidates.involved() & (self.nulls > 0) & candidates.ignore_nulls

    def combinations(self, sets: Flags) -> Floats:
        """Return the most classes that each set of columns could have in a table of any length."""
        with np.errstate(over="ignore"):
            products: Floats = np.where(sets, self.classes, 1.0).prod(axis=1)
        return products

    def finest(self, sets: Flags, count: int) -> Flags:
        """Keep in each set the `count` columns that have the most classes."""
        order = np.argsort(-self.classes, kind="stable")
        kept = np.zeros_like(sets)
        kept[:, order] = sets[:, order] & (sets[:, order].cumsum(axis=1) <= count)
        return kept

    def violation_bounds(self, candidates: Candidates) -> tuple[Floats, Floats]:
        """Return the least and the most violating rows that each candidate can have.

        Each class of the determinant keeps one value of the dependent, and at least one row.
        Setting a row aside takes away one violation at most.
        """
        fewest_classes = np.where(candidates.determinants, self.classes, 1).max(axis=1)
        most_classes = np.minimum(self.combinations(candidates.determinants), self.rows)
        values, largest = (a[candidates.dependents] for a in (self.classes, self.largest_class))
        least = np.maximum(values - most_classes, self.rows - most_classes * largest)
        most = self.rows - np.maximum(fewest_classes, largest)
        return least - self.set_aside(candidates) @ self.nulls, most
