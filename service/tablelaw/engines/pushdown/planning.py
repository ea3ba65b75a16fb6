"""Settles a batch of candidates for as little work as the database can be spared.

A sweep streams the table through the kernels slice by slice. It costs as much as a few GROUP BY
queries, serves any number of candidates, and ends once too few of them are left to pay for it.
Costs and projections only choose the way: each answer is an exact count or a proven bound.
"""

from dataclasses import replace

import numpy as np

from tablelaw.analysis.counts import Flags, Floats, Integers
from tablelaw.analysis.discovery.column_sets import distinct, from_flags
from tablelaw.engines.pushdown.candidates import (
    Candidates,
    duplicate_rows,
    no_sums,
    violating_rows,
)
from tablelaw.engines.pushdown.table import SLICES, RemoteTable

# What a whole sweep costs, in GROUP BY queries over the same table.
SWEEP_COST = 2.0
SWEEP_COST_PER_COLUMN = 0.5
# Enough columns to spread the rows evenly over the slices, and few enough to hash cheaply.
_MIXED_COLUMNS = 4


class Plan:
    """After `run()`, each candidate has its exact `sums`, or is `refuted`, or is `nearly_key`."""

    def __init__(self, table: RemoteTable, candidates: Candidates) -> None:
        self._table = table
        self._candidates = candidates
        self.sums = no_sums(len(candidates))
        self.exact = np.zeros(len(candidates), dtype=np.bool_)
        self.refuted = np.zeros_like(self.exact)
        self.nearly_key = np.zeros_like(self.exact)
        """Accepted, since even the determinant's duplicate rows are within the allowance."""
        self._seems_key = np.zeros_like(self.exact)
        self._determinant_ids = distinct(from_flags(candidates.determinants))[1]

    def run(self) -> None:
        table, everyone = self._table, np.arange(len(self._candidates))
        if table.rows <= table.shard_rows(len(self._candidates.columns())):
            self._sweep(everyone, everyone[:0], whole=True)
        else:
            mixed = np.argsort(-table.statistics.classes[:-1], kind="stable")[:_MIXED_COLUMNS]
            self._sweep(everyone[np.isfinite(self._candidates.allowances)], mixed, whole=False)
            self._sweep_by_columns()
        self._count_duplicates()
        rest = self._open()
        self.sums[rest] = table.sums(self._candidates[rest])
        self.exact[rest] = True

    def _open(self) -> Flags:
        return ~(self.exact | self.refuted | self.nearly_key)

    def _sweep_by_columns(self) -> None:
        """Sweep by the column in most open determinants, among those whose classes fit a shard."""
        table, candidates = self._table, self._candidates
        usable = table.statistics.largest_class <= table.shard_rows(len(candidates.columns())) / 2
        while (served := candidates.determinants[self._open()].sum(axis=0) * usable).any():
            column = int(served.argmax())
            usable[column] = False
            members = np.flatnonzero(self._open() & candidates.determinants[:, column])
            self._sweep(members, np.array([column]), whole=True)

    def _sweep(self, members: Integers, cut: Integers, *, whole: bool) -> None:
        """Count exactly if the classes of `cut` stay `whole`; else only seek to refute."""
        slices = SLICES if len(cut) else 1
        sums = no_sums(len(members))
        for index in range(slices):
            if not self._pays(members, share=(slices - index) / SLICES):
                return
            self._table.budget.progress(
                f"counting {len(members):,} candidates in slice {index + 1} of {slices}"
            )
            candidates = self._candidates[members]
            sums += self._table.slice_sums(
                candidates, violating_rows(sums), cut, index, whole=whole
            )
            staying = self._review(members, sums, (index + 1) / slices, whole=whole)
            members, sums = members[staying], sums[staying]
        if whole:
            self.sums[members] = sums
            self.exact[members] = True

    def _review(self, members: Integers, sums: Floats, share: float, *, whole: bool) -> Flags:
        """Note what a `share` of the table shows, and say which candidates to go on counting."""
        allowances = self._candidates.allowances[members]
        refuted = violating_rows(sums) > allowances
        self.refuted[members] = refuted
        if not whole:
            return ~refuted & (violating_rows(sums) > allowances * share)
        enough = np.where(np.isfinite(allowances), allowances * share, 0)
        self._seems_key[members] = duplicate_rows(sums) <= enough
        return ~refuted

    def _pays(self, members: Integers, share: float) -> bool:
        """Is this share of a sweep cheaper than asking the database about each member?"""
        seems_key = self._seems_key[members]
        keys = np.unique(self._determinant_ids[members[seems_key]])
        columns = len(self._candidates[members].columns())
        cost = share * (SWEEP_COST + SWEEP_COST_PER_COLUMN * columns)
        return columns > 0 and len(keys) + np.count_nonzero(~seems_key) > cost

    def _count_duplicates(self) -> None:
        """Let one count of a likely key's classes settle all of its dependents."""
        members = np.flatnonzero(self._open() & self._seems_key)
        candidates = self._candidates[members]
        ids = self._determinant_ids[members]
        _, firsts, which = np.unique(ids, return_index=True, return_inverse=True)
        row = len(self._table.names)
        keys = replace(candidates[firsts], dependents=np.full(len(firsts), row))
        sums = self._table.sums(keys)[which]
        duplicates = duplicate_rows(sums)
        # Under an exact key all dependents have the same sums, unless their NULLs remove rows.
        same_rows = (self._table.statistics.nulls[candidates.dependents] == 0) | (
            not candidates.ignore_nulls
        )
        exact = (candidates.dependents == row) | ((duplicates == 0) & same_rows)
        self.sums[members[exact]] = sums[exact]
        self.exact[members] = exact
        bounded = np.isfinite(candidates.allowances) & (duplicates <= candidates.allowances)
        self.nearly_key[members] = bounded & ~exact
