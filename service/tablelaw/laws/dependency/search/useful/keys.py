"""Which keys are by design. Enough columns of enough values are unique by chance."""

from collections.abc import Collection, Iterable
from decimal import Decimal

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Flags, Floats, Integers
from tablelaw.findings.dependencies import Key
from tablelaw.laws.dependency.search.measures import allowance
from tablelaw.laws.dependency.search.useful.chance import (
    MAX_RIVALS,
    SMALL_TABLE_ROWS,
    Scales,
    needed_surprise,
)

Columns = tuple[int, ...]

# Chance would leave this many times as many duplicates as a useful key has.
_GAIN = 10


class KeySieve:
    """Takes the sets of a search, smallest first."""

    def __init__(self, scales: Scales, max_error: Decimal, continuous: Collection[int]) -> None:
        """Among `continuous` values, such as amounts and instants, a lack of repeats is no sign."""
        self._counts = counts = scales.counts
        self._profiles = counts.columns
        self._max_error = max_error
        self._distinct = np.array([max(1, c.distinct_count) for c in self._profiles], np.float64)
        # For each column, the chance that two rows both have a value, and the same one.
        self._sameness = scales.agreeing_pairs / counts.rows**2
        sparse = np.flatnonzero(2 * scales.filled_rows < counts.rows)
        self._sparse = column_sets.pack([sparse], scales.width)
        self._measured: dict[Columns, Key] = {}
        self._kept: list[Columns] = []
        self._declared: list[Columns] = []
        for column, profile in enumerate(self._profiles):
            known = counts.rows - profile.null_count
            key = self._record((column,), known - profile.distinct_count, known)
            if self._holds(key) and column not in continuous:
                self._kept.append((column,))

    def declare(self, declared: Iterable[Columns]) -> None:
        """Keep the keys that the schema declares, which need no proof."""
        measured = self._measure(column_sets.pack(declared, len(self._profiles)))
        self._declared = [key for key in measured if self._measured[key].compared_rows > 1]

    def allowances(self, sets: ColumnSets, size: int) -> Integers:
        """The most duplicate rows that each set can have as a useful key.

        It is negative where the set is too fine or too sparse, and so is every superset.
        """
        surplus = self._duplicates_by_chance(sets) - needed_surprise(size, len(self._profiles))
        allowed = np.floor(surplus / _GAIN).astype(np.int64)
        least = -int(self._counts.rows >= SMALL_TABLE_ROWS)
        allowed = allowed.clip(least, allowance(self._max_error, self._counts.rows))
        for near_key in column_sets.pack(self._inexact(), len(self._profiles)):
            allowed[(sets & near_key == near_key).all(axis=1)] = 0
        return np.where((sets & self._sparse).any(axis=1), -1, allowed)

    def may_grow(self, sets: ColumnSets) -> Flags:
        """A key of more than two columns must lie in the first 64.

        Long keys lead a table, and trying all columns for them would take most of a run.
        """
        return np.equal(column_sets.sizes(sets[:, 1:]), 0)

    def sift(self, sets: ColumnSets, allowed: Integers, size: int) -> Flags:
        """Keep the useful keys, and say which sets are unique."""
        width = len(self._profiles)
        row = column_sets.singletons(np.full(len(sets), width), width)
        verdicts = self._counts.judge(sets, row, int(allowed.max(initial=0)), ignore_nulls=True)
        chosen = np.flatnonzero(verdicts.accepted.any(axis=1) & (allowed >= 0))
        by_chance, needed = self._duplicates_by_chance(sets), needed_surprise(size, width)
        unique = np.zeros(len(sets), dtype=np.bool_)
        for place, columns in zip(chosen, self._measure(sets[chosen]), strict=True):
            key = self._measured[columns]
            unique[place] = not key.duplicate_rows
            least = needed + _GAIN * key.duplicate_rows
            rare = key.duplicate_rows <= allowed[place] and by_chance[place] >= least
            if rare and self._holds(key) and all(n >= least for n in self._left_by_chance(columns)):
                self._kept.append(columns)
        return unique

    def keys(self, quantities: Collection[int]) -> list[Key]:
        """The exact ones first, then the narrowest.

        Keys of several columns mostly retell each other with a column swapped. So the best exact
        one is kept, and the best near key that is a part of it or has no column of it. One of
        the `quantities` may only stand in for what it measures, so a key without any is better.
        """
        single = [columns for columns in self._kept if len(columns) == 1]
        ranked = sorted(self._kept[len(single) :], key=self._rank)
        ranked.sort(key=lambda columns: any(column in quantities for column in columns))
        best = [columns for columns in ranked if not self._measured[columns].duplicate_rows][:1]
        taken = set(best[0] if best else ())
        near = (c for c in ranked if self._measured[c].duplicate_rows)
        best += [columns for columns in near if taken & {*columns} in ({*columns}, set())][:1]
        chosen = [*self._declared, *single, *best]
        if all(self._measured[columns].duplicate_rows for columns in chosen):
            chosen += self._narrowest_exact()
        return [self._measured[columns] for columns in sorted(set(chosen), key=self._rank)]

    def _rank(self, columns: Columns) -> tuple[bool, int, int, float, Columns]:
        """Of keys of one width, the one with the fewest combinations is the least likely luck."""
        duplicate_rows = self._measured[columns].duplicate_rows
        combinations = self._distinct[[*columns]].prod() if len(columns) > 1 else 0
        return duplicate_rows > 0, len(columns), duplicate_rows, combinations, columns

    def _narrowest_exact(self) -> list[Columns]:
        """The keys of a small table, or else what completes a near key against the most odds."""
        exact = [c for c, key in self._measured.items() if len(c) > 1 and not key.duplicate_rows]
        exact = sorted(columns for columns in exact if self._holds(self._measured[columns]))
        if self._counts.rows < SMALL_TABLE_ROWS:
            size = min(map(len, exact), default=0)
            narrowest = [columns for columns in exact if len(columns) == size]
            return narrowest if len(narrowest) <= MAX_RIVALS else []
        near_keys = [set(columns) for columns in self._inexact()]
        completing = (c for c in exact if any(near.issubset(c) for near in near_keys))
        odds = {columns: min(self._left_by_chance(columns), default=0) for columns in completing}
        best = max(odds, key=lambda columns: (-len(columns), odds[columns]), default=())
        return [best] if odds.get(best, 0) >= 2 else []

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
        subsets = column_sets.pack(({*columns} - {c} for c in columns), len(self._profiles))
        for column, others in zip(columns, self._measure(subsets), strict=True):
            subset = self._measured[others]
            if 2 * subset.duplicate_rows < subset.compared_rows:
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
