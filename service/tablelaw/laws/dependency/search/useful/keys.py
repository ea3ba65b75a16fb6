"""Which keys are by design. Enough columns of enough values are unique by chance."""

from collections.abc import Collection, Iterable
from decimal import Decimal

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Counts, Flags, Floats
from tablelaw.findings.dependencies import Key
from tablelaw.laws.dependency.search.measures import allowance
from tablelaw.laws.dependency.search.useful.chance import (
    MAX_RIVALS,
    SMALL_TABLE_ROWS,
    Evidence,
    needed_surprise,
)

Columns = tuple[int, ...]

# Chance would leave this many times as many duplicates as a useful key has.
_GAIN = 5


class KeySieve:
    """Takes the sets of a search, smallest first."""

    def __init__(
        self, counts: Counts, max_error: Decimal, alone: Evidence, continuous: Collection[int]
    ) -> None:
        """`alone` weighs each column against the empty determinant.

        Among `continuous` values, such as amounts and instants, few repeats are no sign.
        """
        self._counts = counts
        self._profiles = counts.columns
        self._max_error = max_error
        self._distinct = np.array([max(1, c.distinct_count) for c in self._profiles], np.float64)
        self._continuous = continuous
        # For each column, the chance that two rows both have a value, and the same one.
        self._sameness = np.zeros(len(self._profiles))
        filled = alone.table.compared_rows / counts.rows
        self._sameness[alone.table.dependents] = filled**2 * (1 - alone.spread)
        self._measured: dict[Columns, Key] = {}
        self._kept: list[Columns] = []
        self._declared: list[Columns] = []
        for column, profile in enumerate(self._profiles):
            known = counts.rows - profile.null_count
            key = self._record((column,), known - profile.distinct_count, known)
            if self._holds(key) and not (key.duplicate_rows and column in continuous):
                self._kept.append((column,))

    def declare(self, declared: Iterable[Columns]) -> None:
        """Keep the keys that the schema declares, which need no proof."""
        measured = self._measure(column_sets.pack(declared, len(self._profiles)))
        self._declared = [key for key in measured if self._measured[key].compared_rows > 1]

    def sift(self, sets: ColumnSets, nearly_unique: Flags, size: int) -> Flags:
        """Keep the useful keys, and say for which sets no superset can be useful."""
        needed = needed_surprise(size, len(self._profiles))
        by_chance = self._duplicates_by_chance(sets)
        completing = np.zeros(len(sets), dtype=np.bool_)
        for subset in column_sets.pack(self._inexact(), len(self._profiles)):
            completing |= (sets & subset == subset).all(axis=1)
        settled: Flags = (
            (by_chance < needed) & ~completing & (self._counts.rows >= SMALL_TABLE_ROWS)
        )
        chosen = np.flatnonzero(nearly_unique & ~settled)
        for place, columns in zip(chosen, self._measure(sets[chosen]), strict=True):
            key = self._measured[columns]
            expected = min([by_chance[place], *self._left_by_chance(columns)])
            surprising = expected >= needed + _GAIN * key.duplicate_rows
            if surprising and self._holds(key) and not (completing[place] and key.duplicate_rows):
                self._kept.append(columns)
            settled[place] = not key.duplicate_rows
        return settled

    def keys(self) -> list[Key]:
        """The exact ones first, then the narrowest."""
        single = [columns for columns in self._kept if len(columns) == 1]
        composite = sorted(self._kept[len(single) :], key=self._rank)
        chosen = [*self._declared, *single, *composite[:MAX_RIVALS]]
        if not any(map(self._identifies, chosen)):
            chosen += self._narrowest_exact()
        return [self._measured[columns] for columns in sorted(set(chosen), key=self._rank)]

    def _identifies(self, columns: Columns) -> bool:
        """An amount that happens to be unique does not stand in for the table's key."""
        lucky = len(columns) == 1 and columns[0] in self._continuous
        return not self._measured[columns].duplicate_rows and not lucky

    def _rank(self, columns: Columns) -> tuple[bool, int, int, Columns]:
        duplicate_rows = self._measured[columns].duplicate_rows
        return duplicate_rows > 0, len(columns), duplicate_rows, columns

    def _narrowest_exact(self) -> list[Columns]:
        """What completes a near key, or is the key of a small table.

        Of many rivals, only the completion that was least likely to succeed.
        """
        small = self._counts.rows < SMALL_TABLE_ROWS
        near_keys = [set(columns) for columns in self._inexact()]
        exact = [
            columns
            for columns, key in self._measured.items()
            if self._identifies(columns)
            and self._holds(key)
            and (small or any(near.issubset(columns) for near in near_keys))
        ]
        narrowest = [columns for columns in exact if len(columns) == len(exact[0])]
        if len(narrowest) <= MAX_RIVALS:
            return narrowest
        return [] if small else [max(narrowest, key=lambda key: self._sameness[[*key]].prod())]

    def _inexact(self) -> list[Columns]:
        return [columns for columns in self._kept if self._measured[columns].duplicate_rows]

    def _holds(self, key: Key) -> bool:
        """A key that is mostly NULL says little about the table."""
        return key.compared_rows >= max(2, self._counts.rows / 2) and (
            key.duplicate_rows <= allowance(self._max_error, key.compared_rows)
        )

    def _duplicates_by_chance(self, sets: ColumnSets) -> Floats:
        """Were the columns independent and their values equally common, which gives the fewest."""
        owners, columns = column_sets.entries(sets)
        log_cells = np.bincount(owners, np.log(self._distinct[columns]), len(sets))
        load = self._counts.rows * np.exp(-np.minimum(log_cells, 100))
        duplicates: Floats = self._counts.rows * (1 + np.expm1(-load) / load)
        return duplicates

    def _left_by_chance(self, columns: Columns) -> Iterable[float]:
        """The duplicates of each nearly unique subset that one more random column would leave.

        To leave none is the more surprising, the more alike the column's values are.
        """
        for place, column in enumerate(columns):
            subset = self._measured.get(columns[:place] + columns[place + 1 :])
            if subset is not None and 2 * subset.duplicate_rows < subset.compared_rows:
                if self._measured[columns].duplicate_rows:
                    yield subset.duplicate_rows / self._distinct[column]
                else:
                    yield -subset.duplicate_rows * np.log1p(-self._sameness[column])

    def _measure(self, sets: ColumnSets) -> list[Columns]:
        row = np.full(len(sets), len(self._profiles))
        sums = self._counts.class_sums(sets, row, ignore_nulls=True)
        members = column_sets.members(sets)
        for columns, rows, classes in zip(members, sums.rows, sums.classes, strict=True):
            self._record(columns, int(rows - classes), int(rows))
        return members

    def _record(self, columns: Columns, duplicate_rows: int, compared_rows: int) -> Key:
        names = tuple(self._profiles[column].name for column in columns)
        nullable = compared_rows < self._counts.rows
        key = Key(names, duplicate_rows, compared_rows, nullable=nullable, nulls="ignore")
        self._measured[columns] = key
        return key
