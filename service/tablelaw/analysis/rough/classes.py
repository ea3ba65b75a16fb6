"""A table in memory, as its classes of equal rows with their sizes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablelaw.analysis.counts import Integers

Codes = NDArray[np.integer[Any]]
NULL = 0


@dataclass(frozen=True, slots=True)
class Values:
    """One column: a code below `size` for each class. Code 0 is NULL, whether or not it occurs."""

    codes: Codes
    size: int
    label: Callable[[int], str | None]


@dataclass(frozen=True, slots=True)
class Classes:
    """With `wildcard`, a NULL may stand for any value; otherwise it equals NULL alone."""

    columns: Mapping[str, Values]
    weights: Integers
    wildcard: bool = False

    def __len__(self) -> int:
        return len(self.weights)

    def _groups(self, columns: Sequence[str]) -> Integers:
        """Number the classes by their codes in these columns, in order, below `len(self)`."""
        combined, size = np.zeros(len(self), np.int64), 1
        for name in columns:
            values = self.columns[name]
            if size * values.size >= 2**63:
                combined, size = np.unique(combined, return_inverse=True)[1], len(self)
            combined *= values.size
            combined += values.codes
            size *= values.size
        if size > len(self):
            combined = np.unique(combined, return_inverse=True)[1]
        return combined

    def project(self, names: Sequence[str], min_rows: int = 1) -> "Classes":
        """The classes of some columns that have at least `min_rows`, in order of their codes."""
        groups = self._groups(names)
        rows = totals(groups, self.weights)
        example = np.empty(len(rows), np.int64)
        example[groups] = np.arange(len(groups))
        example = example[rows >= min_rows]
        columns = {n: replace(self.columns[n], codes=self.columns[n].codes[example]) for n in names}
        return Classes(columns, rows[rows >= min_rows], self.wildcard)


def totals(codes: Codes, weights: Integers, size: int = 0) -> Integers:
    """The rows with each code. NumPy adds doubles, which count exactly up to 2^53."""
    return np.bincount(codes, weights, size).astype(np.int64)
