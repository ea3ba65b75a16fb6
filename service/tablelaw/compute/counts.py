"""Defines what the searches ask of an engine: counts over equivalence classes, in batches.

Columns are numbered in table order. One more, numbered `len(columns)`, stands for the row itself
and differs in every row: X is a key exactly when it determines that column, and the rows that
violate this dependency are X's duplicate rows. So one search finds dependencies and keys.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

# One set of columns a row, in `len(columns) // 64 + 1` words. Column c is bit c % 64 of word
# c // 64.
ColumnSets = NDArray[np.uint64]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
SampleCodes = NDArray[np.uint16]


@dataclass(frozen=True, slots=True)
class ColumnCounts:
    name: str
    null_count: int
    distinct_count: int
    """NULL is not counted."""

    @property
    def classes(self) -> int:
        return self.distinct_count + (self.null_count > 0)


@dataclass(frozen=True, slots=True)
class ClassSums:
    """Holds sums over the classes c of a determinant, one entry for each dependency asked about.

    n_c is the size of a class, and n_cj its rows with the dependent's value j. Every measure
    follows from these, so engines that agree here agree on all of them.
    """

    rows: Integers
    classes: Integers
    single_rows: Integers
    """These are the rows alone in their class."""
    majority_rows: Integers
    """Σ max_j n_cj"""
    pure_rows: Integers
    """Σ n_c over the classes with one value of the dependent."""
    impure_pdep: Floats
    """Σ_j n_cj² / n_c, summed over the other classes."""
    impure_r: Floats
    """max_j n_cj² / n_c, likewise."""
    impure_rn: Floats
    """Σ_j n_cj² / n_c², likewise."""
    dependent_squares: Floats
    """Σ_j n_j² over all compared rows, which gives pdep(∅, Y)."""

    @property
    def violating_rows(self) -> Integers:
        """Return the fewest rows to delete for each dependency to hold."""
        return self.rows - self.majority_rows


@dataclass(frozen=True, slots=True)
class Verdicts:
    accepted: ColumnSets
    """These are the dependents that were accepted, for each determinant."""
    agree_sets: ColumnSets
    """Each of these sets holds all the columns on which some two rows agree.

    They are hints: each refutes everything from inside it to outside. So an engine gives them
    only where no row may violate and NULL equals NULL.
    """


# All that a search needs: it takes determinants, and for each a set of dependents.
Judge = Callable[[ColumnSets, ColumnSets], Verdicts]


class Counts(Protocol):
    """NULL equals NULL. With `ignore_nulls`, rows with a NULL on either side are set aside."""

    @property
    def rows(self) -> int: ...

    @property
    def columns(self) -> Sequence[ColumnCounts]: ...

    def judge(
        self,
        determinants: ColumnSets,
        dependents: ColumnSets,
        max_violating_rows: int | Integers,
        *,
        ignore_nulls: bool = False,
    ) -> Verdicts:
        """Say exactly which of each determinant's dependents stay within the allowance.

        That is one number, or one for each column and a last for the row.
        """

    def class_sums(
        self, determinants: ColumnSets, dependents: Integers, *, ignore_nulls: bool = False
    ) -> ClassSums:
        """Count `determinants[i] → dependents[i]` in full."""

    def random_rows(self, most: int) -> SampleCodes:
        """Return each column's codes, 0 for NULL, in up to `most` rows that are in random order.

        An engine that cannot draw them cheaply returns no row.
        """
