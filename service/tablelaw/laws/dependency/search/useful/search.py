"""The search for useful dependencies and keys, with NULLs set aside."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Flags, Integers, Judge, Verdicts
from tablelaw.laws.dependency.search.lookahead import Lookahead
from tablelaw.laws.dependency.search.minimal_sets import MinimalSets
from tablelaw.laws.dependency.search.search import search_agree_sets, visit_levels
from tablelaw.laws.dependency.search.useful.chance import Scales
from tablelaw.laws.dependency.search.useful.dependencies import DependencySieve
from tablelaw.laws.dependency.search.useful.keys import KeySieve
from tablelaw.laws.dependency.search.useful.screening import Demands, Screen

# Past this size the allowances stay the same, and the plain lattice is the slow way.
_LATTICE_LEVELS = 3
# The rest of the time is kept for choosing among what was found, which would else be lost.
_SEARCH_SHARE = 0.9
# Weighing takes some bytes for each candidate and column.
_CELLS_PER_SIFT = 1 << 25


class SievingSearch:
    """Runs the common searches with judges that pass what they find to the sieves."""

    def __init__(
        self,
        scales: Scales,
        dependencies: DependencySieve,
        keys: KeySieve,
        determinants: Sequence[int],
        dependents: Sequence[int],
        budget: Budget,
    ) -> None:
        self._counts, self._width = scales.counts, scales.width
        self._dependencies = dependencies
        self._keys = keys
        self._budget = budget
        self._screen = Screen(scales, budget)
        self._row = column_sets.pack([[self._width]], self._width)
        self._allowed = dict.fromkeys([*dependents, self._width], determinants)
        distinct = np.array([column.distinct_count for column in self._counts.columns])
        self._duplicates: Integers = scales.filled_rows - distinct
        deep_judge = self._judge(np.append(dependencies.allowances(_LATTICE_LEVELS + 1), 0))
        self._deep_judge = Lookahead(deep_judge, self._counts, determinants)

    def run(self, max_size: int | None, exact: bool) -> MinimalSets:
        """The findings are left in the sieves; the result tells how far the search came."""
        with self._budget.running(_SEARCH_SHARE):
            return self._search(max_size, exact)

    def _search(self, max_size: int | None, exact: bool) -> MinimalSets:
        searched = self._allowed, self._width
        deep = exact and not (max_size and max_size <= _LATTICE_LEVELS)
        last = _LATTICE_LEVELS if deep else max_size
        found = visit_levels(
            self._settled, *searched, last, self._budget, self._screen.finest_first
        )
        if found.limit or not deep:
            return found
        found = search_agree_sets(self._exact, *searched, max_size, self._budget)
        if found.complete_level is None:
            return found
        return replace(found, complete_level=max(found.complete_level, _LATTICE_LEVELS))

    def _exact(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        """Judge with NULL equal to NULL, since only then do pairs of rows teach anything."""
        verdicts = self._counts.judge(determinants, dependents, 0)
        size = int(column_sets.sizes(determinants[:1]).sum())
        if size > _LATTICE_LEVELS:
            unique = determinants[column_sets.contains(verdicts.accepted, self._width)]
            unique = unique[self._keys.may_grow(unique)]
            self._keys.sift(unique, self._keys.allowances(unique, size), size)
            found = column_sets.pairs(determinants, verdicts.accepted & ~self._row)
            self._dependencies.sift(*found, size)
        return verdicts

    def _settled(self, sets: ColumnSets, dependents: ColumnSets) -> Verdicts:
        """Accept a candidate only if no superset of it can be useful."""
        settled, sieve = np.zeros_like(dependents), self._dependencies
        size = int(column_sets.sizes(sets[:1]).sum())
        if size == 0:
            return Verdicts(settled, settled[:0])
        key_allowances = np.full(len(sets), -1)
        at = np.flatnonzero(column_sets.contains(dependents, self._width) & (size > 1))
        key_allowances[at] = self._keys.allowances(sets[at], size)
        asked = dependents & ~self._row
        asked[key_allowances >= 0] |= self._row
        needed = sieve.needed_trials(size) * (size > 1)
        demands = Demands(sieve.allowances(size), sieve.violating_share(size), needed)
        left, duplicates = self._screen.survivors(sets, asked, demands, key_allowances)
        unique = np.zeros(len(sets), dtype=np.bool_)
        if size == 1:
            duplicates = self._duplicates[column_sets.entries(sets)[1]]
        else:
            # One count serves keys and determinants, as each may cost a pass over the source.
            at = np.flatnonzero(left.any(axis=1))
            unique[at] = self._nearly_unique(sets[at])
            duplicates[unique] = 0
            settled[(key_allowances < 0) | ~self._keys.may_grow(sets)] = self._row
            near_keys = unique | (key_allowances >= sieve.needed_trials(2))
            at = np.flatnonzero(column_sets.contains(left, self._width) & near_keys)
            settled[at[self._keys.sift(sets[at], key_allowances[at], size)]] = self._row
        left &= ~self._row
        at = np.flatnonzero(left.any(axis=1) & ~unique)
        settled[at] |= self._sift(sets[at], self._passing(sets[at], left[at], size), size)
        settled[duplicates < sieve.needed_trials(size + 1)] |= ~self._row
        settled[(sets & sieve.too_uniform(size + 1)).any(axis=1)] |= ~self._row
        settled |= sieve.hopeless(size + 1)
        return Verdicts(settled & dependents, settled[:0])

    def _sift(self, sets: ColumnSets, passed: ColumnSets, size: int) -> ColumnSets:
        """Return the dependents that are settled. A set's candidates are weighed together."""
        settled = np.zeros_like(passed)
        parts = np.cumsum(column_sets.sizes(passed)) * self._width // _CELLS_PER_SIFT
        for at in np.split(np.arange(len(sets)), np.flatnonzero(np.diff(parts)) + 1):
            owners, candidates = column_sets.entries(passed[at])
            done = self._dependencies.sift(sets[at[owners]], candidates, size)
            finished = column_sets.singletons(candidates[done], self._width)
            np.bitwise_or.at(settled, at[owners[done]], finished)
        return settled

    def _nearly_unique(self, sets: ColumnSets) -> Flags:
        """Such a set would pass for every dependent, each at the cost of a full count."""
        judge = self._judge(self._dependencies.needed_trials(2) - 1)
        return column_sets.contains(
            judge(sets, self._row.repeat(len(sets), 0)).accepted, self._width
        )

    def _passing(self, determinants: ColumnSets, dependents: ColumnSets, size: int) -> ColumnSets:
        """Where a subset nearly holds, only an exact dependency is news."""
        allowances = np.append(self._dependencies.allowances(size), 0)
        judge = self._deep_judge if size > _LATTICE_LEVELS else self._judge(allowances)
        explained = dependents & self._dependencies.explained(determinants)
        passed = np.zeros_like(dependents)
        for ask, asked in ((judge, dependents & ~explained), (self._judge(0), explained)):
            if (at := np.flatnonzero(asked.any(axis=1))).size:
                passed[at] |= ask(determinants[at], asked[at]).accepted
        return passed

    def _judge(self, allowances: int | Integers) -> Judge:
        return partial(self._counts.judge, max_violating_rows=allowances, ignore_nulls=True)
