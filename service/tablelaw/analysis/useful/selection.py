"""One search of the lattice for the useful dependencies and keys, with NULLs set aside."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from tablelaw.analysis.counts import ColumnSets, Counts, Flags, Integers, Verdicts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.measures import DependencyTable, allowance
from tablelaw.analysis.discovery.search import search_levels
from tablelaw.analysis.useful import columns
from tablelaw.analysis.useful.chance import MIN_SUPPORT, weigh
from tablelaw.analysis.useful.dependencies import DependencySieve, accepted
from tablelaw.analysis.useful.keys import Columns, KeySieve
from tablelaw.analysis.useful.redundancy import without_retellings
from tablelaw.budget import Budget
from tablelaw.errors import LimitError
from tablelaw.findings.dependencies import Key
from tablelaw.findings.evidence import Observation

# A determinant with more NULLs may have few duplicates only because it has few rows.
_MAX_NULL_SHARE = 0.25


@dataclass(frozen=True, slots=True)
class Useful:
    dependencies: DependencyTable
    keys: Sequence[Key]
    observations: Sequence[Observation]
    complete_level: int | None = None
    limit: LimitError | None = None


def discover_useful(
    counts: Counts,
    max_error: Decimal,
    max_lhs: int,
    budget: Budget,
    *,
    declared_keys: Sequence[Columns] = (),
    continuous: Collection[int] = (),
) -> Useful:
    """A `max_lhs` of 0 means no limit. `continuous` columns hold amounts or instants."""
    profiles, width = counts.columns, len(counts.columns)
    duplicates = columns.duplicate_rows(counts)
    copies = duplicates if columns.are_copies(duplicates, counts) else 0
    repeating = [c for c, p in enumerate(profiles) if p.distinct_count + p.null_count < counts.rows]
    varying = [column for column in repeating if profiles[column].distinct_count > 1]
    groups, mutual = columns.equivalences(counts, varying, copies)
    stand_ins = {column for group in groups for column in group[1:]}
    searched = [column for column in varying if column not in stand_ins]

    own = np.array([column for column in repeating if column not in stand_ins], dtype=np.int64)
    alone = weigh(counts, column_sets.empty(len(own), width), own, copies)
    filled = 2 * alone.table.compared_rows >= counts.rows
    constants = alone.table[accepted(alone.table, max_error) & filled]

    dependencies = DependencySieve(counts, max_error, alone, copies, continuous)
    keys = KeySieve(counts, max_error, continuous)
    keys.declare([key for key in declared_keys if len(key) <= (max_lhs or width)])
    judge = _Judge(counts, dependencies, keys, max_error, copies, max_lhs)
    allowed = dict.fromkeys([*searched, width], searched)
    found = search_levels(judge, allowed, width, max_lhs or None, budget)

    observations = [columns.describe_equivalence(group, counts) for group in groups]
    if duplicates:
        observations.append(columns.describe_duplicates(duplicates, counts))
    ranked = without_retellings(constants.extended(mutual, *dependencies.kept).ranked(), profiles)
    return Useful(ranked, keys.keys(), observations, found.complete_level, found.limit)


class _Judge:
    """Feeds the sieves, and accepts a candidate only if no superset of it can be useful."""

    def __init__(
        self,
        counts: Counts,
        dependencies: DependencySieve,
        keys: KeySieve,
        max_error: Decimal,
        copies: int,
        max_lhs: int,
    ) -> None:
        self._counts = counts
        self._dependencies = dependencies
        self._keys = keys
        self._max_lhs = max_lhs
        self._width = len(counts.columns)
        self._row = column_sets.pack([[self._width]], self._width)
        self._nulls = np.array([column.null_count for column in counts.columns])
        # With no more duplicates than this, a determinant cannot have the least support.
        hopeless = copies + int(MIN_SUPPORT / 2 * (1 - _MAX_NULL_SHARE) * (counts.rows - copies))
        self._near_key_rows = max(hopeless - 1, allowance(max_error, counts.rows))

    def __call__(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        settled = np.zeros_like(dependents)
        size = int(column_sets.sizes(determinants[:1]).sum())
        if size == 0:
            return Verdicts(settled, settled[:0])
        explained = dependents & self._dependencies.explained(determinants)
        allowances = np.append(self._dependencies.allowances(size), self._near_key_rows)
        passed = self._passing(determinants, dependents & ~explained | self._row, allowances)

        near_keys = column_sets.contains(passed, self._width)
        if size > 1:
            asked = np.flatnonzero(near_keys & column_sets.contains(dependents, self._width))
            settled[asked[self._keys.sift(determinants[asked], size)]] = self._row
        hopeless = near_keys & self._mostly_known(determinants)
        settled[hopeless] |= dependents[hopeless] & ~self._row
        passed[hopeless] = explained[hopeless] = 0

        # Where a subset nearly holds, only an exact dependency is news.
        passed |= self._passing(determinants, explained, np.zeros_like(allowances))
        owners, candidates = column_sets.entries(passed & ~self._row)
        done = self._dependencies.sift(determinants[owners], candidates, size)
        np.bitwise_or.at(
            settled, owners[done], column_sets.singletons(candidates[done], self._width)
        )
        # The search would keep the last level's verdicts for nothing.
        return Verdicts(np.zeros_like(settled) if size == self._max_lhs else settled, settled[:0])

    def _passing(
        self, determinants: ColumnSets, dependents: ColumnSets, allowances: Integers
    ) -> ColumnSets:
        passed = np.zeros_like(dependents)
        asked = dependents.any(axis=1)
        if asked.any():
            passed[asked] = self._counts.judge(
                determinants[asked], dependents[asked], allowances, ignore_nulls=True
            ).accepted
        return passed

    def _mostly_known(self, determinants: ColumnSets) -> Flags:
        owners, members = column_sets.entries(determinants)
        nulls = np.bincount(owners, self._nulls[members], len(determinants))
        return nulls <= _MAX_NULL_SHARE * self._counts.rows
