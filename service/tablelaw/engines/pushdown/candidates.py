"""Dependencies under question, and what has been counted of them so far."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tablelaw.analysis.counts import ClassSums, Flags, Floats, Integers

# Sums are kept as a matrix, with a row for each dependency and a column for each field of
# ClassSums but the last. These fields add up over shards that hold whole classes.
ADDITIVE_FIELDS = (
    "rows",
    "classes",
    "single_rows",
    "majority_rows",
    "pure_rows",
    "impure_pdep",
    "impure_r",
    "impure_rn",
)
INTEGER_FIELDS = 5


def no_sums(count: int) -> Floats:
    return np.zeros((count, len(ADDITIVE_FIELDS)))


def as_matrix(sums: ClassSums) -> Floats:
    return np.column_stack([getattr(sums, field) for field in ADDITIVE_FIELDS]).astype(np.float64)


def from_matrix(sums: Floats, dependent_squares: Floats) -> ClassSums:
    fields = np.ascontiguousarray(sums.T)
    return ClassSums(
        *fields[:INTEGER_FIELDS].astype(np.int64),
        **dict(zip(ADDITIVE_FIELDS[INTEGER_FIELDS:], fields[INTEGER_FIELDS:], strict=True)),
        dependent_squares=dependent_squares,
    )


def violating_rows(sums: Floats) -> Floats:
    return sums[..., 0] - sums[..., 3]


def duplicate_rows(sums: Floats) -> Floats:
    return sums[..., 0] - sums[..., 1]


@dataclass(frozen=True, slots=True)
class Candidates:
    """`determinants[i] → dependents[i]`, to be counted until it passes `allowances[i]`."""

    determinants: Flags
    """A flag for each column, the row itself included."""
    dependents: Integers
    allowances: Floats
    """Infinite for a count in full."""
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
        """The columns on either side of each."""
        flags = self.determinants.copy()
        flags[np.arange(len(self)), self.dependents] = True
        return flags

    def columns(self) -> Integers:
        """The columns that any of them needs, without the row itself."""
        return np.flatnonzero(self.involved()[:, :-1].any(axis=0))

    def over(self, columns: Integers, counted: Floats) -> Self:
        """The same, renumbered for a shard of these columns, less the violations `counted`."""
        kept = np.append(columns, self.determinants.shape[1] - 1)
        return type(self)(
            self.determinants[:, kept],
            np.searchsorted(kept, self.dependents),
            self.allowances - counted,
            self.ignore_nulls,
        )
