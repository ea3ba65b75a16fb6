"""The counts that searches ask for, from packed rows in memory."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import (
    ClassSums,
    ColumnCounts,
    ColumnSets,
    Floats,
    Integers,
    SampleCodes,
    Verdicts,
)
from tablelaw.compute.frequencies import Frequencies
from tablelaw.compute.hybrid import partitions
from tablelaw.compute.hybrid.arrays import PackedRows
from tablelaw.compute.hybrid.encoding import Codes
from tablelaw.compute.hybrid.nulls import NullRows
from tablelaw.compute.hybrid.packing import pack_rows, unpack
from tablelaw.compute.hybrid.scanning import Scanner
from tablelaw.compute.kernels import in_threads

_DEPENDENCIES_PER_STEP = 1 << 16
_BYTES_PER_DEPENDENCY = 300
_UNLIMITED_SLACK = 1 << 62
# The sums of accepted dependencies are cached. In smaller tables it is quicker to count again.
_CACHED_FROM_ROWS = 5000


class HybridCounts:
    def __init__(
        self,
        table: PackedRows,
        columns: Sequence[ColumnCounts],
        frequencies: Frequencies,
        budget: Budget,
    ) -> None:
        self.rows = frequencies.rows
        self.columns = columns
        self._table = table
        self._squares = frequencies.squares
        self._budget = budget
        self._null_rows = NullRows(table, columns, budget)
        self._scanner = Scanner(table, frequencies, budget)
        self._cached_sums: dict[bytes, Floats] = {}

    @classmethod
    def from_codes(
        cls, columns: Mapping[str, Codes], budget: Budget, weights: Integers | None = None
    ) -> Self:
        """Code 0 is NULL. With `weights`, row i stands for `weights[i]` equal rows."""

        def profile(codes: Codes) -> tuple[int, float, float, float, float]:
            counts = np.bincount(codes, weights, minlength=1).astype(np.float64)
            classes, commonest = float(np.count_nonzero(counts)), counts[1:].max(initial=0)
            return len(counts) - 1, classes, counts[0], commonest, np.square(counts).sum()

        codes = list(columns.values())
        profiles = in_threads(profile, codes, budget, sum(map(len, codes)))
        sizes = np.ones(len(codes[0]), np.int32) if weights is None else weights.astype(np.int32)
        table = pack_rows(codes, [own[0] for own in profiles], sizes, budget)
        rows = int(sizes.sum())
        entries = [*(own[1:] for own in profiles), (rows, 0, min(rows, 1), rows)]
        counted = (
            ColumnCounts(name, int(nulls), int(classes) - bool(nulls))
            for name, (classes, nulls, _, _) in zip(columns, entries, strict=False)
        )
        return cls(table, tuple(counted), Frequencies(*np.array(entries, np.float64).T), budget)

    def judge(
        self,
        determinants: ColumnSets,
        dependents: ColumnSets,
        max_violating_rows: int | Integers,
        *,
        ignore_nulls: bool = False,
    ) -> Verdicts:
        allowances = np.broadcast_to(max_violating_rows, len(self.columns) + 1).astype(np.int64)
        asked = np.cumsum(column_sets.sizes(dependents))
        steps = np.flatnonzero(np.diff(asked // _DEPENDENCIES_PER_STEP)) + 1
        verdicts = [
            self._judge_step(some, their_dependents, allowances, ignore_nulls)
            for some, their_dependents in zip(
                np.split(determinants, steps), np.split(dependents, steps), strict=True
            )
        ]
        return Verdicts(*map(np.concatenate, zip(*verdicts, strict=True)))

    def class_sums(
        self, determinants: ColumnSets, dependents: Integers, *, ignore_nulls: bool = False
    ) -> ClassSums:
        dependents = np.asarray(dependents, dtype=np.int64)
        sums = self._stripped_sums(determinants, dependents, ignore_nulls).T
        rows, squares = np.full(len(dependents), self.rows), self._squares[dependents]
        if ignore_nulls:
            self._null_rows.set_aside(determinants, dependents, rows, squares)
        whole = sums.astype(np.int64)
        stripped = rows - whole[partitions.ROWS]
        return ClassSums(
            rows=rows,
            classes=whole[partitions.CLASSES] + stripped,
            single_rows=whole[partitions.SINGLES] + stripped,
            majority_rows=whole[partitions.MAJORITY] + stripped,
            pure_rows=whole[partitions.PURE] + stripped,
            impure_pdep=sums[partitions.PDEP],
            impure_r=sums[partitions.R],
            impure_rn=sums[partitions.RN],
            dependent_squares=squares,
        )

    def random_rows(self, most: int) -> SampleCodes:
        drawn = np.random.default_rng(0).choice(self.rows, min(most, self.rows), replace=False)
        words = self._table.words[np.searchsorted(self._table.weights.cumsum(), drawn, "right")]
        sample = np.empty((len(self.columns), len(drawn)), dtype=np.uint16)
        for codes, field in zip(sample, self._table.fields, strict=False):
            values, places = np.unique(unpack(words, field), return_inverse=True)
            codes[:] = places + values.all()
        return sample

    def _judge_step(
        self,
        determinants: ColumnSets,
        dependents: ColumnSets,
        allowances: Integers,
        ignore_nulls: bool,
    ) -> tuple[ColumnSets, ColumnSets]:
        owners, columns = column_sets.entries(dependents)
        self._budget.require_memory(_BYTES_PER_DEPENDENCY * len(owners))
        scanned = self._scanner.run(
            determinants, owners, columns, allowances[columns], ignore_nulls
        )
        owners, columns = owners[scanned.accepted], columns[scanned.accepted]
        if len(self._cached_sums) > _DEPENDENCIES_PER_STEP:
            self._cached_sums.clear()
        if self.rows >= _CACHED_FROM_ROWS:
            keys = _cache_keys(determinants[owners], columns, ignore_nulls)
            self._cached_sums.update(zip(keys, scanned.sums[scanned.accepted], strict=True))
        accepted = np.zeros((len(determinants), len(allowances)), dtype=np.bool_)
        accepted[owners, columns] = True
        exact = not ignore_nulls and not allowances.any()
        pairs = scanned.witnesses[~scanned.accepted & exact & (scanned.witnesses[:, 0] >= 0)]
        return column_sets.from_flags(accepted), self._agree_sets(pairs)

    def _stripped_sums(
        self, determinants: ColumnSets, dependents: Integers, ignore_nulls: bool
    ) -> Floats:
        sums = np.full((len(dependents), partitions.SUMS), np.nan)
        if self._cached_sums:
            for index, key in enumerate(_cache_keys(determinants, dependents, ignore_nulls)):
                sums[index] = self._cached_sums.get(key, np.nan)
        unknown = np.flatnonzero(np.isnan(sums[:, 0]))
        slack = np.full(len(unknown), _UNLIMITED_SLACK)
        scanned = self._scanner.run(determinants, unknown, dependents[unknown], slack, ignore_nulls)
        sums[unknown] = scanned.sums
        return sums

    def _agree_sets(self, pairs: Integers) -> ColumnSets:
        words = self._table.words
        differences, _ = column_sets.distinct(
            (words[pairs[:, 0]] ^ words[pairs[:, 1]]).view(np.uint64)
        )
        agree = unpack(differences.view(np.int64), self._table.fields) == 0
        agree[:, -1] = False
        return column_sets.from_flags(agree)


def _cache_keys(determinants: ColumnSets, dependents: Integers, ignore_nulls: bool) -> list[bytes]:
    words = np.column_stack([determinants, (2 * dependents + ignore_nulls).astype(np.uint64)])
    keys: list[bytes] = words.view(f"V{8 * words.shape[1]}").ravel().tolist()
    return keys
