"""The search for useful dependencies and keys, with NULLs set aside."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from functools import partial

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Counts, Flags, Integers, Judge, Verdicts
from tablelaw.laws.dependency.search.lookahead import Lookahead
from tablelaw.laws.dependency.search.measures import allowance
from tablelaw.laws.dependency.search.minimal_sets import MinimalSets
from tablelaw.laws.dependency.search.search import search_agree_sets, search_levels
from tablelaw.laws.dependency.search.useful.chance import needed_support
from tablelaw.laws.dependency.search.useful.dependencies import DependencySieve
from tablelaw.laws.dependency.search.useful.keys import KeySieve

# A determinant with more NULLs may have few duplicates only because it has few rows.
_MAX_NULL_SHARE = 0.25
# Past this size the allowances stay the same, and the plain lattice is the slow way.
_LATTICE_LEVELS = 3
_WIDE = 32


class SievingSearch:
    """Runs the common searches with judges that pass what they find to the sieves."""

    def __init__(
        self,
        counts: Counts,
        dependencies: DependencySieve,
        keys: KeySieve,
        max_error: Decimal,
        columns: Sequence[int],
        max_lhs: int,
        copies: int,
    ) -> None:
        self._counts = counts
        self._dependencies = dependencies
        self._keys = keys
        self._width = len(counts.columns)
        self._row = column_sets.pack([[self._width]], self._width)
        self._nulls = np.array([column.null_count for column in counts.columns])
        self._copies = copies
        self._allowed_rows = allowance(max_error, counts.rows)
        self._allowed = dict.fromkeys([*columns, self._width], columns)
        self._max_size = max_lhs or None
        deep_and_exact = not self._allowed_rows and not 0 < max_lhs <= _LATTICE_LEVELS
        self._last_level = _LATTICE_LEVELS if deep_and_exact else self._max_size
        deep_allowances = self._allowances(_LATTICE_LEVELS + 1)
        self._deep_judge = Lookahead(self._judge(deep_allowances), counts, columns)

    def run(self, budget: Budget) -> MinimalSets:
        """The findings are left in the sieves; the result tells how far the search came."""
        found = search_levels(self._settled, self._allowed, self._width, self._last_level, budget)
        if found.limit or self._last_level == self._max_size:
            return found
        found = search_agree_sets(self._exact, self._allowed, self._width, self._max_size, budget)
        if found.complete_level is None:
            return found
        return replace(found, complete_level=max(found.complete_level, _LATTICE_LEVELS))

    def _exact(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        """Judge with NULL equal to NULL, since only then do pairs of rows teach anything."""
        verdicts = self._counts.judge(determinants, dependents, 0)
        size = int(column_sets.sizes(determinants[:1]).sum())
        if size > _LATTICE_LEVELS:
            unique = column_sets.contains(verdicts.accepted, self._width)
            self._keys.sift(determinants[unique], unique[unique], size)
            found = column_sets.pairs(determinants, verdicts.accepted & ~self._row)
            self._dependencies.sift(*found, size)
        return verdicts

    def _settled(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        """Accept a candidate only if no superset of it can be useful."""
        settled = np.zeros_like(dependents)
        size = int(column_sets.sizes(determinants[:1]).sum())
        if size == 0:
            return Verdicts(settled, settled[:0])
        passed, hopeless = self._passing(determinants, dependents & ~self._row, size)
        settled[hopeless] = dependents[hopeless] & ~self._row
        if size > 1:
            sets = np.flatnonzero(column_sets.contains(dependents, self._width))
            near_keys = column_sets.contains(passed[sets], self._width)
            settled[sets[self._keys.sift(determinants[sets], near_keys, size)]] |= self._row
        owners, candidates = column_sets.entries(passed & ~self._row)
        done = self._dependencies.sift(determinants[owners], candidates, size)
        finished = column_sets.singletons(candidates[done], self._width)
        np.bitwise_or.at(settled, owners[done], finished)
        if size == self._last_level:
            # The search would keep these verdicts for nothing.
            settled[:] = 0
        return Verdicts(settled, settled[:0])

    def _passing(
        self, determinants: ColumnSets, dependents: ColumnSets, size: int
    ) -> tuple[ColumnSets, Flags]:
        """What stays within its allowance, the row included, and which sets lack support."""
        judge = self._deep_judge if size > _LATTICE_LEVELS else self._judge(self._allowances(size))
        explained = dependents & self._dependencies.explained(determinants)
        plain = dependents & ~explained
        # A second pass pays only where it spares a near key many dependents.
        deferred = plain if self._width > _WIDE else np.zeros_like(plain)
        passed = judge(determinants, plain & ~deferred | self._row).accepted.copy()
        hopeless = column_sets.contains(passed, self._width) & self._mostly_known(determinants)
        passed[hopeless] = self._row
        # Where a subset nearly holds, only an exact dependency is news.
        for ask, rest in ((judge, deferred), (self._judge(0), explained)):
            if (sets := np.flatnonzero(rest.any(axis=1) & ~hopeless)).size:
                passed[sets] |= ask(determinants[sets], rest[sets]).accepted
        return passed, hopeless

    def _allowances(self, size: int) -> Integers:
        """A set within the row's allowance may be a key, but lacks a determinant's support."""
        originals = (self._counts.rows - self._copies) * (1 - _MAX_NULL_SHARE)
        too_few = self._copies + int(needed_support(size) / 2 * originals) - 1
        return np.append(self._dependencies.allowances(size), max(self._allowed_rows, too_few))

    def _judge(self, allowances: int | Integers) -> Judge:
        return partial(self._counts.judge, max_violating_rows=allowances, ignore_nulls=True)

    def _mostly_known(self, determinants: ColumnSets) -> Flags:
        owners, members = column_sets.entries(determinants)
        nulls = np.bincount(owners, self._nulls[members], len(determinants))
        return nulls <= _MAX_NULL_SHARE * self._counts.rows
