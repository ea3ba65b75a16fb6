"""Holds a table in memory, as its classes of equal rows with their sizes."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tablelaw.compute.counts import Flags, Integers

Codes = NDArray[np.integer[Any]]
NULL = 0


@dataclass(frozen=True, slots=True)
class Values:
    """Holds a column as a code below `size` for each class. Code 0 is reserved for NULL."""

    codes: Codes
    size: int
    label: Callable[[int], str | None]

    @classmethod
    def of(cls, numbers: Codes | Flags) -> "Values":
        """Make a column of numbers from 0 up that are their own codes, in the narrowest type."""
        size = int(numbers.max(initial=0)) + 1
        return cls(numbers.astype(np.min_scalar_type(size), copy=False), size, str)


@dataclass(frozen=True, slots=True)
class Classes:
    """With `wildcard`, a NULL may stand for any value; otherwise it equals NULL alone."""

    columns: Mapping[str, Values]
    weights: Integers
    wildcard: bool = False

    def __len__(self) -> int:
        return len(self.weights)

    @classmethod
    def joined(cls, chunks: Sequence["Classes"]) -> "Classes":
        """Concatenate tables whose codes mean the same. The labels are dropped."""
        columns = {
            name: Values.of(np.concatenate([chunk.columns[name].codes for chunk in chunks]))
            for name in chunks[0].columns
        }
        return cls(columns, np.concatenate([chunk.weights for chunk in chunks]), chunks[0].wildcard)

    def with_column(self, name: str, numbers: Codes | Flags) -> "Classes":
        return replace(self, columns={**self.columns, name: Values.of(numbers)})

    def select(self, names: Iterable[str]) -> "Classes":
        """Keep some columns, without merging the classes that become equal."""
        return replace(self, columns={name: self.columns[name] for name in names})

    def sized(self, sizes: Mapping[str, int]) -> "Classes":
        """Give the columns the sizes that they have in a larger table."""
        return replace(
            self, columns={n: replace(v, size=sizes[n]) for n, v in self.columns.items()}
        )

    def take(self, places: Integers) -> "Classes":
        columns = {
            n: Values(v.codes.take(places), v.size, v.label) for n, v in self.columns.items()
        }
        return Classes(columns, self.weights.take(places), self.wildcard)

    def at_least(self, rows: int) -> "Classes":
        return self.take(np.flatnonzero(self.weights >= rows))

    def places(self, other: "Classes") -> Integers:
        """Return for each of the other's classes the index of one here with the same codes."""
        groups = Classes.joined([self, other])._groups(list(self.columns))
        places = np.empty(len(groups), np.int64)
        places[groups[: len(self)]] = np.arange(len(self))
        return places[groups[len(self) :]]

    def hashes(self, names: Sequence[str], factor: int) -> NDArray[np.uint64]:
        """Hash each class's codes with an odd factor. The caller must still mix the low bits."""
        hashes = np.zeros(len(self), np.uint64)
        for name in names:
            hashes += self.columns[name].codes.astype(np.uint64)
            hashes *= factor
        return hashes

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

    def project(self, names: Sequence[str]) -> "Classes":
        """Return the classes of some columns, in order of their codes."""
        groups = self._groups(names)
        rows = totals(groups, self.weights)
        example = np.empty(len(rows), np.int64)
        example[groups] = np.arange(len(groups))
        kept = rows > 0
        return replace(self.select(names).take(example[kept]), weights=rows[kept])


def totals(codes: Codes, weights: Integers, size: int = 0) -> Integers:
    """Return the rows with each code. NumPy adds doubles, which count exactly up to 2^53."""
    return np.bincount(codes, weights, size).astype(np.int64)
