"""Which of the dependencies that stay within the allowance are rules."""

from collections.abc import Iterable
from decimal import Decimal
from math import ceil

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Flags, Integers
from tablelaw.laws.dependency.search.measures import DependencyTable, allowance
from tablelaw.laws.dependency.search.useful.chance import (
    SMALL_TABLE_ROWS,
    Evidence,
    Scales,
    needed_surprise,
)

# The most that 1 − μ+ may be: as a rule, where the violations are scattered like errors, and
# where the determinant's other rules have as many errors.
_SLACK, _SCATTERED_SLACK, _NOISY_SLACK = 0.1, 0.5, 0.7
# The share of rows that must test a determinant of one, of two and of more columns.
_TESTED = (0.1, 0.2, 0.5)
# Flags often agree by habit, and fewer rows cannot tell a rule from what fails in 5% of them.
_MIN_FLAG_ROWS = 60
# The few rows that are left when NULLs are set aside tend to be alike in every way.
_AMPLE_ROWS, _MIN_SHARE = 200, 0.05
# What fails more often than this may be only a habit, unless errors explain it.
_HABIT = 0.01
# Each column of a determinant must cut the disagreement to this share.
_GAIN = 1 / 3
# Scatter shows in a flag only with this many classes, each with this many trials on average.
_MIN_CLASSES, _MIN_CLASS_TRIALS = 10, 10


class DependencySieve:
    """Takes the candidates of a search, smallest first, and keeps the useful ones in `kept`."""

    def __init__(
        self, scales: Scales, max_error: Decimal, max_size: int, proven: Iterable[int]
    ) -> None:
        """The `proven` columns are known to determine another."""
        self.kept: list[DependencyTable] = []
        self._scales = scales
        self._max_error = max_error
        self._max_size = max_size
        self._proven = list(proven)
        self._distinct = np.array([column.distinct_count for column in scales.counts.columns])
        rows = scales.filled_rows
        self._most = np.array([allowance(max_error, each) for each in rows.tolist()])
        self._impurity = rows - scales.agreeing_pairs / np.maximum(rows - 1, 1)
        # An error costs μ+ twice its share.
        self._slack = min(_NOISY_SLACK, max(_SLACK, 2 * float(max_error)))

    def allowances(self, size: int) -> Integers:
        """For each dependent, the most violating rows that a useful dependency can have.

        It shrinks with the dependent's impurity, so a near-constant column is searched past.
        """
        bounds: Integers = np.minimum(self._most, self._loosest(size) * self._impurity)
        return bounds.astype(np.int64)

    def violating_share(self, size: int) -> float:
        """The most violating rows for each trial. At most two tested rows make a trial."""
        return min(self._loosest(size), 2 * float(self._max_error))

    def _loosest(self, size: int) -> float:
        return _NOISY_SLACK if size == 1 else self._slack

    def hopeless(self, size: int) -> ColumnSets:
        """The dependents that are too sparse or too uniform for determinants from this size on."""
        sparse = self._scales.filled_rows < self.needed_trials(size)
        uniform = self._impurity < self._least_mended(size)
        return column_sets.pack([np.flatnonzero(sparse | uniform)], self._scales.width)

    def too_uniform(self, size: int) -> ColumnSets:
        """The columns that set too few rows apart to be needed in determinants from this size on.

        Taking one row out of its class lowers the impurity by less than 2.
        """
        others = self._scales.counts.rows - self._scales.commonest_rows
        columns = np.flatnonzero(2 * others < self._least_mended(size))
        return column_sets.pack([columns], self._scales.width)

    def needed_trials(self, size: int) -> int:
        """For several columns it is a share of all rows, since enough columns fit any few."""
        return ceil(_TESTED[min(size, 3) - 1] * (self._scales.counts.rows - self._scales.copies))

    def explained(self, determinants: ColumnSets) -> ColumnSets:
        """For each determinant, the dependents that a subset of it nearly determines."""
        found = np.zeros_like(determinants)
        for table in self.kept:
            inexact = table[table.violating_rows > 0]
            dependents = column_sets.singletons(inexact.dependents, self._scales.width)
            subsets, united = column_sets.grouped(inexact.determinants, dependents)
            for subset, its in zip(subsets, united, strict=True):
                found[(determinants & subset == subset).all(axis=1)] |= its
        return found

    def sift(self, determinants: ColumnSets, dependents: Integers, size: int) -> Flags:
        """Keep the useful candidates, and say for which no superset can be useful."""
        found = self._scales.weigh(determinants, dependents)
        table = found.table
        holds = _accepted(found, self._max_error)
        if size == 1:
            useful = self._on_one_column(found, holds)
        else:
            useful = holds & (found.trials >= self.needed_trials(size))
            useful &= self._scales.significant(found, size)
            like_errors = found.scattered & (
                table.violating_rows <= float(self._max_error) * found.trials
            )
            useful &= like_errors | (table.violating_rows <= _HABIT * table.compared_rows)
            useful &= found.disagreement <= self._slack * found.tested_spread
            useful[useful] = self._needs_every_column(found, np.flatnonzero(useful), size)
        if useful.any():
            self.kept.append(table[useful])
        # No further column can mend more than there is.
        settled: Flags = found.trials * found.disagreement < self._least_mended(size + 1)
        return settled | (found.trials < self.needed_trials(size + 1))

    def _least_mended(self, size: int) -> float:
        """The impurity that each column must remove, in a determinant of at least this size."""
        return min(needed_surprise(each, self._scales.width) for each in (size, self._max_size))

    def _on_one_column(self, found: Evidence, holds: Flags) -> Flags:
        """A column that determines one other names a thing, so its lone rows are not doubted.

        Errors weigh heavily on a dependent that varies little: if 96% of the rows have one
        country, 1% of errors take zip → country to a μ+ of 0.8.
        """
        table, columns = found.table, column_sets.entries(found.table.determinants)[1]
        holds = holds & (found.trials >= _TESTED[0] * table.compared_rows)
        holds &= table.compared_rows >= min(_AMPLE_ROWS, _MIN_SHARE * self._scales.counts.rows)
        few = table.compared_rows < min(_MIN_FLAG_ROWS, self._scales.counts.rows / 2)
        holds &= ~few | (self._distinct[table.dependents] > 2)
        # A flag's exceptions look scattered whatever they are, unless it has many large classes.
        classes = table.compared_rows - found.lone_rows - found.trials
        large = (classes >= _MIN_CLASSES) & (found.trials >= _MIN_CLASS_TRIALS * classes)
        telling = found.scattered & ((self._distinct[table.dependents] > 2) | large)
        slack = np.where(telling, max(self._slack, _SCATTERED_SLACK), self._slack)
        # Many short runs of exceptions in a column of few values are states that changed.
        changing = ~found.scattered & ~found.large_blocks & (self._distinct[table.dependents] <= 3)
        holds &= ~changing | (table.violating_rows <= _HABIT * table.compared_rows)
        useful = holds & self._scales.significant(found, 1)
        useful &= found.disagreement <= slack * found.tested_spread.clip(min=0)
        holds &= found.beats(found.spread, needed_surprise(1, self._scales.width))
        holds &= np.isin(columns, [*self._proven, *columns[useful]])
        holds &= table.compared_rows >= SMALL_TABLE_ROWS
        error = table.violating_rows / np.maximum(table.compared_rows, 1)
        for place in np.flatnonzero(holds & found.scattered):
            peers = useful & found.scattered & (columns == columns[place])
            if np.count_nonzero(2 * error[peers] >= error[place]) >= 2:
                slack[place] = _NOISY_SLACK
        useful |= holds & (found.disagreement <= slack * found.spread)
        return useful

    def _needs_every_column(self, found: Evidence, chosen: Integers, size: int) -> Flags:
        """Any further column isolates some violating rows; a needed one predicts them."""
        table, width = found.table[chosen], self._scales.width
        owners, columns = column_sets.entries(table.determinants)
        subsets = table.determinants[owners] ^ column_sets.singletons(columns, width)
        without = self._scales.weigh(subsets, table.dependents[owners])
        whole = chosen[owners]
        mended = without.table.violating_rows - table.violating_rows[owners]
        gain = without.disagreement - found.disagreement[whole]
        # A column that is NULL in the few rows that break a rule only hides them.
        set_aside = without.table.compared_rows - table.compared_rows[owners]
        hiding = (mended <= set_aside) & (without.disagreement <= _GAIN * without.spread)
        needed = (
            (found.disagreement[whole] <= _GAIN * without.disagreement)
            & (
                np.minimum(found.trials[whole], without.trials) * gain
                >= needed_surprise(size, width)
            )
            & (mended > found.lone_rows[whole] - without.lone_rows)
            & ~hiding
        )
        return ~np.isin(np.arange(len(chosen)), owners[~needed])


def _accepted(found: Evidence, max_error: Decimal) -> Flags:
    """Apply the threshold to the rows that could have broken each dependency."""
    tested, places = np.unique(found.table.compared_rows - found.lone_rows, return_inverse=True)
    allowed = np.array([allowance(max_error, rows) for rows in tested.tolist()], dtype=np.int64)
    return found.table.violating_rows <= allowed[places]
