"""Some or all rows of a table, as text."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from tablelaw.compute.counts import Integers
from tablelaw.suspects.search.faults import Cell, GroupCounts

Wanted = Mapping[tuple[str, ...], GroupCounts]
"""For some columns, the combinations of their values whose rows are to be read."""


class Encoded(NamedTuple):
    """A column's distinct values, and each row's place among them."""

    values: Sequence[Cell]
    codes: Integers

    def counts(self) -> dict[Cell, int]:
        return dict(zip(self.values, np.bincount(self.codes).tolist(), strict=True))

    def mapped(self, numbers: Iterable[int]) -> Integers:
        """Give each row the number of its value."""
        return np.fromiter(numbers, np.int64, len(self.values))[self.codes]


class Groups(NamedTuple):
    """The combinations of values in some columns, each with its first row and its size."""

    of_row: Integers
    firsts: Integers
    sizes: Integers


@dataclass(frozen=True)
class Rows:
    encoded: Mapping[str, Encoded]
    keys: Sequence[Sequence[int | bool | str | None]] = ()
    """A column for each part of the rows' names."""
    broken: Sequence[Mapping[int, Cell]] = ()
    """For each law that was asked about, the rows that break it, with what it expects of each."""

    def cell(self, row: int, name: str) -> Cell:
        values, codes = self.encoded[name]
        value: Cell = values[codes.item(row)]
        return value

    def cells(
        self, names: Sequence[str], rows: Integers | slice = slice(None)
    ) -> list[tuple[Cell, ...]]:
        columns = (self.encoded[name] for name in names)
        own = (map(values.__getitem__, codes[rows].tolist()) for values, codes in columns)
        return list(zip(*own, strict=True))

    def groups(self, names: Sequence[str]) -> Groups:
        return self._groups.get(tuple(names)) or self._group(tuple(names))

    @cached_property
    def _groups(self) -> dict[tuple[str, ...], Groups]:
        return {}

    def _group(self, names: tuple[str, ...]) -> Groups:
        values, codes = self.encoded[names[-1]]
        if len(names) > 1:
            codes = self.groups(names[:-1]).of_row * len(values) + codes
        _, firsts, of_row, sizes = np.unique(codes, True, True, True)
        return self._groups.setdefault(names, Groups(of_row, firsts, sizes))

    def group_counts(self, names: Sequence[str]) -> GroupCounts:
        """Count the classes of all but the last column that have several values of the last."""
        _, firsts, sizes = self.groups(names)
        classes = self.groups(names[:-1]).of_row[firsts] if names[1:] else firsts * 0
        impure = np.bincount(classes)[classes] > 1
        return dict(zip(self.cells(names, firsts[impure]), sizes[impure].tolist(), strict=True))

    def class_size(self, names: Sequence[str], table_rows: int) -> float:
        """Estimate from these rows how many of the table's agree with a typical one."""
        sizes = self.groups(names).sizes
        return float(1 + sizes @ (sizes - 1) * table_rows / sizes.sum() ** 2)

    def differing(self, row: int, other: int, names: Iterable[str]) -> list[str]:
        """Return the columns in which both rows have a value, and not the same."""
        pairs = ((name, {self.cell(row, name), self.cell(other, name)}) for name in names)
        return [name for name, pair in pairs if len(pair - {None}) == 2]
