"""Settles a batch of candidates with as little work for the database as will do.

A sweep streams the table through the kernels slice by slice. It costs as much as a few GROUP BY
queries, serves any number of candidates, and ends once too few of them are left to pay for it.
Costs and projections only choose the way: each answer is an exact count or a proven bound.
"""

from dataclasses import replace

import numpy as np

from tablelaw.compute.column_sets import distinct, from_flags
from tablelaw.compute.counts import Flags, Floats, Integers
from tablelaw.compute.pushdown.candidates import Candidates, duplicate_rows, no_sums, violating_rows
from tablelaw.compute.pushdown.table import SLICES, RemoteTable
from tablelaw.errors import MemoryLimitError

# What a whole sweep costs, in GROUP BY queries over the same table.
SWEEP_COST = 2.0
SWEEP_COST_PER_COLUMN = 0.5
# Enough columns to tell most rows apart, and few enough to hash and group cheaply.
FINEST_COLUMNS = 3


class Plan:
    """After `run()`, each candidate has its `exact` sums, or is `refuted`, or else is accepted."""

    def __init__(self, table: RemoteTable, candidates: Candidates) -> None:
        self.sums = no_sums(len(candidates))
        self.exact = np.zeros(len(candidates), dtype=np.bool_)
        self.refuted = np.zeros_like(self.exact)
        self._accepted = np.zeros_like(self.exact)
        self._seems_key = np.zeros_like(self.exact)
        self._table = table
        self._statistics = table.statistics
        self._candidates = candidates
        self._determinant_ids = distinct(from_flags(candidates.determinants))[1]
        self._shard_rows = table.shard_rows(len(candidates.columns()))
        self._cuttable = self._statistics.largest_class <= self._shard_rows / 2

    def run(self) -> None:
        candidates = self._candidates
        empty = np.flatnonzero(~candidates.determinants.any(axis=1))
        asked = candidates.dependents[empty], candidates.ignore_nulls
        self._record(empty, self._statistics.sums_without_determinant(*asked))
        if self._table.rows <= self._shard_rows:
            self._sweep(self._open(), np.arange(0), whole=True)
        finest = np.argsort(-self._statistics.classes[:-1], kind="stable")[:FINEST_COLUMNS]
        self._sweep(self._open(np.isfinite(candidates.allowances)), finest, whole=False)
        self._sweep_by_columns()
        self._count_likely_keys()
        self._look_for_narrow_keys()
        rest = self._open()
        self._record(rest, self._table.sums(candidates[rest]))

    def _open(self, among: Flags | bool = True) -> Integers:
        return np.flatnonzero(among & ~(self.exact | self.refuted | self._accepted))

    def _record(self, members: Integers, sums: Floats) -> None:
        self.sums[members] = sums
        self.exact[members] = True

    def _sweep_by_columns(self) -> None:
        """Sweep by the column in most open determinants, among those whose classes fit a shard."""
        determinants, unused = self._candidates.determinants, self._cuttable.copy()
        while (served := determinants[self._open()].sum(axis=0) * unused).any():
            column = int(served.argmax())
            unused[column] = False
            self._sweep(self._open(determinants[:, column]), np.array([column]), whole=True)

    def _sweep(self, members: Integers, cut: Integers, *, whole: bool) -> None:
        """Count exactly if the classes of `cut` stay `whole`; else only seek to refute."""
        slices = SLICES if len(cut) else 1
        sums = no_sums(len(members))
        for index in range(slices):
            if not self._pays(members, share=(slices - index) / SLICES):
                return
            self._table.budget.progress(
                f"counting slice {index + 1} of {slices}, open candidates: {len(members):,}"
            )
            candidates, counted = self._candidates[members], violating_rows(sums)
            try:
                sums += self._table.slice_sums(candidates, counted, cut, index, whole=whole)
            except MemoryLimitError:
                # A class outgrew its shard, or the rows are too long to sort. The members stay
                # open, for another cut or for GROUP BY, which can spill.
                return
            staying = self._review(members, sums, (index + 1) / slices, whole=whole)
            members, sums = members[staying], sums[staying]
        if whole:
            self._record(members, sums)

    def _review(self, members: Integers, sums: Floats, share: float, *, whole: bool) -> Flags:
        """Note what a `share` of the table shows, and say which candidates to go on counting."""
        candidates = self._candidates[members]
        self.refuted[members] = refuted = violating_rows(sums) > candidates.allowances
        prorated = np.where(np.isfinite(candidates.allowances), candidates.allowances * share, 0)
        if whole:
            self._seems_key[members] = duplicate_rows(sums) <= prorated
            return ~refuted
        # A sweep that keeps its classes whole will serve a candidate better, if there can be one.
        stranded = ~(candidates.determinants & self._cuttable).any(axis=1)
        return ~refuted & stranded & (violating_rows(sums) > prorated)

    def _pays(self, members: Integers, share: float) -> bool:
        """Whether this share of a sweep is cheaper than asking the database about each member."""
        seems_key = self._seems_key[members]
        keys = np.unique(self._determinant_ids[members[seems_key]])
        queries = len(keys) + np.count_nonzero(~seems_key)
        columns = len(self._candidates[members].columns())
        cost = self._table.sweep_weight * (SWEEP_COST + SWEEP_COST_PER_COLUMN * columns)
        return bool(queries > share * cost)

    def _count_likely_keys(self) -> None:
        """A determinant's duplicate rows bound the violations of all its dependents."""
        members = self._open(self._seems_key)
        candidates = self._candidates[members]
        sums = self._key_sums(candidates)
        self._accepted[members] = np.isfinite(candidates.allowances) & (
            duplicate_rows(sums) <= candidates.allowances
        )
        asked = candidates.dependents == len(self._table.names)
        self._record(members[asked], sums[asked])
        self._record_unique(members, sums)

    def _look_for_narrow_keys(self) -> None:
        """Spare the database a wide GROUP BY where the finest columns alone are likely unique."""
        members = self._open(self._candidates.determinants.sum(axis=1) > FINEST_COLUMNS)
        narrowed = self._statistics.finest(self._candidates.determinants[members], FINEST_COLUMNS)
        likely = self._statistics.combinations(narrowed) > float(self._table.rows) ** 2
        candidates = replace(self._candidates[members], determinants=narrowed)
        self._record_unique(members[likely], self._key_sums(candidates[likely]))

    def _key_sums(self, candidates: Candidates) -> Floats:
        """Count each determinant as a key, once."""
        ids = distinct(from_flags(candidates.determinants))[1]
        _, firsts, places = np.unique(ids, return_index=True, return_inverse=True)
        row_itself = np.full(len(firsts), len(self._table.names))
        return self._table.sums(replace(candidates[firsts], dependents=row_itself))[places]

    def _record_unique(self, members: Integers, key_sums: Floats) -> None:
        """Under a key every dependency has the key's sums, unless NULLs remove rows from it."""
        thinned = self._statistics.set_aside(self._candidates[members]).any(axis=1)
        unique = (duplicate_rows(key_sums) == 0) & ~thinned
        self._record(members[unique], key_sums[unique])
