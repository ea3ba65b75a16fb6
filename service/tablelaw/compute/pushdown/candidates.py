"""Holds the dependencies under question, and what has been counted of them so far."""

from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from tablelaw.compute.counts import ClassSums, Flags, Floats, Integers

# Sums are kept as a matrix, with a row for each dependency and a column for each field of
# ClassSums but the last. These fields add up over shards that hold whole classes.
ADDITIVE_FIELDS = [field.name for field in fields(ClassSums)][:-1]
INTEGER_FIELDS = ADDITIVE_FIELDS.index("impure_pdep")
ROWS, CLASSES, MAJORITY = map(ADDITIVE_FIELDS.index, ("rows", "classes", "majority_rows"))


def no_sums(count: int) -> Floats:
    return np.zeros((count, len(ADDITIVE_FIELDS)))


def as_matrix(sums: ClassSums) -> Floats:
    return np.column_stack([getattr(sums, field) for field in ADDITIVE_FIELDS]).astype(np.float64)


def from_matrix(sums: Floats, dependent_squares: Floats) -> ClassSums:
    counts, shares = sums.T[:INTEGER_FIELDS].astype(np.int64), sums.T[INTEGER_FIELDS:]
    columns: list[Any] = [*counts, *shares, dependent_squares]
    return ClassSums(*columns)


def violating_rows(sums: Floats) -> Floats:
    return sums[:, ROWS] - sums[:, MAJORITY]


def duplicate_rows(sums: Floats) -> Floats:
    return sums[:, ROWS] - sums[:, CLASSES]


@dataclass(frozen=True, slots=True)
class Candidates:
    """Each `determinants[i] → dependents[i]` is to be counted until it passes `allowances[i]`."""

    determinants: Flags
    """Each has a flag for each column, the row itself included."""
    dependents: Integers
    allowances: Floats
    """An infinite allowance asks for a count in full."""
    ignore_nulls: bool

    def __len__(self) -> int:
        return len(self.dependents)

    def __getitem__(self, chosen: Flags | Integers) -> Self:
        return type(self)(
            self.determinants[chosen],
            self.dependents[chosen],
            self.allowances[chosen],
            self.ignore_nulls,
        )

    def involved(self) -> Flags:
        """Return the columns on either side of each."""
        flags = self.determinants.copy()
        flags[np.arange(len(self)), self.dependents] = True
        return flags

    def columns(self) -> Integers:
        """Return the columns that any of them needs, without the row itself."""
        return np.flatnonzero(self.involved()[:, :-1].any(axis=0))

    def over(self, columns: Integers, counted: Floats) -> Self:
        """Renumber them for a shard of these columns, and take `counted` from their allowances."""
        kept = np.append(columns, self.determinants.shape[1] - 1)
        return type(self)(
            self.determinants[:, kept],
            np.searchsorted(kept, self.dependents),
            self.allowances - counted,
            self.ignore_nulls,
        )
