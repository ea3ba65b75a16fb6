"""Which of the dependencies that stay within the allowance are rules."""

from collections.abc import Collection
from decimal import Decimal

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Counts, Flags, Floats, Integers
from tablelaw.laws.dependency.search.measures import DependencyTable, allowance
from tablelaw.laws.dependency.search.useful.chance import (
    FULL_SUPPORT,
    Evidence,
    needed_support,
    needed_surprise,
    weigh,
)

# The most that 1 − μ+ may be: for several columns; for one; for one whose violations are
# scattered like errors; and for one whose peers prove that the table has errors.
_SLACK = 0.1
_SINGLE_COLUMN_SLACK = 0.15
_SCATTERED_SLACK = 0.5
_NOISY_SLACK = 0.7
# What is left of the slack where amounts or instants are to determine a category.
_DOUBT = 0.2
# The slack is meant for this `max_error`, and grows with a larger one.
_USUAL_ERROR = 0.05
# Each column of a determinant must cut the disagreement to this share.
_GAIN = 1 / 3


class DependencySieve:
    """Takes the candidates of a search, smallest first, and keeps the useful ones in `kept`."""

    def __init__(
        self,
        counts: Counts,
        max_error: Decimal,
        alone: Evidence,
        copies: int,
        continuous: Collection[int],
    ) -> None:
        """`alone` weighs each column against the empty determinant."""
        self.kept: list[DependencyTable] = []
        self._counts = counts
        self._max_error = max_error
        self._copies = copies
        self._width = len(counts.columns)
        self._continuous = list(continuous)
        self._impurity = np.zeros(self._width)
        self._impurity[alone.table.dependents] = alone.spread * alone.table.compared_rows

    def allowances(self, size: int) -> Integers:
        """For each dependent, the most violating rows that a useful dependency can have.

        It shrinks with the dependent's impurity, so a near-constant column is searched past.
        """
        slack = _NOISY_SLACK if size == 1 else self._slack(size)
        most = allowance(self._max_error, self._counts.rows)
        bounds: Integers = np.minimum(most, slack * self._impurity).astype(np.int64)
        return bounds

    def explained(self, determinants: ColumnSets) -> ColumnSets:
        """For each determinant, the dependents that a subset of it nearly determines."""
        found = np.zeros_like(determinants)
        for table in self.kept:
            inexact = table[table.violating_rows > 0]
            dependents = column_sets.singletons(inexact.dependents, self._width)
            subsets, united = column_sets.grouped(inexact.determinants, dependents)
            for subset, its in zip(subsets, united, strict=True):
                found[(determinants & subset == subset).all(axis=1)] |= its
        return found

    def sift(self, determinants: ColumnSets, dependents: Integers, size: int) -> Flags:
        """Keep the useful candidates, and say for which no superset can be useful."""
        found = weigh(self._counts, determinants, dependents, self._copies)
        table = found.table
        plausible = (
            accepted(table, self._max_error)
            & (found.support >= needed_support(size))
            & found.significant(size, self._width)
        )
        useful = plausible & self._close_enough(found, size)
        if size == 1:
            useful |= plausible & _as_noisy_as_its_peers(found, useful)
            useful |= plausible & self._explained_by_errors(found)
            useful &= ~_shadows(found, useful)
        else:
            useful[useful] = self._needs_every_column(found, np.flatnonzero(useful), size)
        self.kept.append(table[useful])
        settled: Flags = (table.violating_rows == 0) | (found.support < needed_support(size + 1))
        return settled

    def _close_enough(self, found: Evidence, size: int) -> Flags:
        """The fewer rows have company, the easier they are to fit, and the closer they must be."""
        fullness = np.minimum(1, found.support / FULL_SUPPORT)
        slack = self._slack(size) * fullness**size
        doubtful = self._doubtful(found)
        slack[doubtful] *= _DOUBT
        close: Flags = (found.disagreement <= slack * found.spread) & ~(doubtful & (fullness < 1))
        return close

    def _explained_by_errors(self, found: Evidence) -> Flags:
        """Errors weigh heavily on a dependent that varies little, but fall on all classes alike.

        If 96% of the rows have one country, 1% of errors take zip → country to a μ+ of 0.8.
        """
        close = found.disagreement <= _SCATTERED_SLACK * found.spread
        return close & found.scattered & (found.support >= FULL_SUPPORT) & ~self._doubtful(found)

    def _doubtful(self, found: Evidence) -> Flags:
        """Amounts go with categories in all sorts of ways, but seldom decide them."""
        members = column_sets.to_flags(found.table.determinants, self._width)
        category = ~np.isin(found.table.dependents, self._continuous) | (found.spread < 0.5)
        doubtful: Flags = members[:, self._continuous].any(axis=1) & category
        return doubtful

    def _slack(self, size: int) -> float:
        """An error costs μ+ twice its share, so a larger `max_error` needs more slack."""
        usual = _SINGLE_COLUMN_SLACK if size == 1 else _SLACK
        return min(_NOISY_SLACK, usual * max(1, float(self._max_error) / _USUAL_ERROR))

    def _needs_every_column(self, found: Evidence, chosen: Integers, size: int) -> Flags:
        """Any further column isolates some violating rows; a needed one does far more."""
        table = found.table[chosen]
        owners, columns = column_sets.entries(table.determinants)
        subsets = table.determinants[owners] ^ column_sets.singletons(columns, self._width)
        without = weigh(self._counts, subsets, table.dependents[owners], self._copies)
        whole = chosen[owners]
        mended = without.table.violating_rows - table.violating_rows[owners]
        lone_share = 1 - found.support[whole] + 1 / self._counts.rows
        surprise: Floats = np.maximum(
            found.trials[whole] * (without.disagreement - found.disagreement[whole]),
            -mended * np.log(lone_share) * (found.support[whole] >= FULL_SUPPORT),
        )
        # A column that is NULL in the few rows that break a rule only hides them.
        set_aside = without.table.compared_rows - table.compared_rows[owners]
        hiding = (mended <= set_aside) & (without.disagreement <= _GAIN * without.spread)
        needed = (
            (found.disagreement[whole] <= _GAIN * without.disagreement)
            & (surprise >= needed_surprise(size, self._width))
            & ~hiding
        )
        return ~np.isin(np.arange(len(chosen)), owners[~needed])


def accepted(table: DependencyTable, max_error: Decimal) -> Flags:
    """Apply the threshold to the rows that each dependency compares."""
    compared, places = np.unique(table.compared_rows, return_inverse=True)
    allowed = np.array([allowance(max_error, rows) for rows in compared.tolist()], dtype=np.int64)
    return table.violating_rows <= allowed[places]


def _shadows(found: Evidence, useful: Flags) -> Flags:
    """Tendencies that only echo an exact rule: the day of delivery goes with the day of shipping.

    If the exact rule's determinant decides both sides, as a customer does zip and city, the
    violations cluster for another reason: each faulty customer has many rows.
    """
    table = found.table
    determinants = column_sets.entries(table.determinants)[1]
    exact = useful & (table.violating_rows == 0)
    shadows = useful & found.clustered
    for place in np.flatnonzero(shadows):
        causes = determinants[exact & (table.dependents == table.dependents[place])]
        above = determinants[useful & (table.dependents == determinants[place])]
        shadows[place] = len(causes) and not np.isin(causes, above).any()
    return shadows


def _as_noisy_as_its_peers(found: Evidence, useful: Flags) -> Flags:
    """Excuse a low μ+ where the same determinant's other rules show as many errors.

    With 3% of typos in every column, zip → city has a μ+ of 0.94, and zip → country, which is as
    true, of 0.4.
    """
    table = found.table
    error = table.violating_rows / np.maximum(table.compared_rows, 1)
    determinants = column_sets.entries(table.determinants)[1]
    excused = (found.support >= FULL_SUPPORT) & (found.disagreement <= _NOISY_SLACK * found.spread)
    excused &= ~found.clustered
    for place in np.flatnonzero(excused & ~useful):
        peers = useful & ~found.clustered & (determinants == determinants[place])
        excused[place] = np.count_nonzero(2 * error[peers] >= error[place]) >= 2
    return excused
