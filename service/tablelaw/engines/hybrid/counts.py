"""The counts that searches ask for, from packed rows in memory."""

from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np

from tablelaw.analysis.counts import ClassSums, ColumnCounts, ColumnSets, Floats, Integers, Verdicts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.kernels import in_threads
from tablelaw.budget import Budget
from tablelaw.engines.hybrid import partitions
from tablelaw.engines.hybrid.encoding import Codes, pack_rows, unpack
from tablelaw.engines.hybrid.partitions import PackedRows
from tablelaw.engines.hybrid.scanning import Scanner

_BYTES_PER_DEPENDENCY = 160


class HybridCounts:
    def __init__(
        self, table: PackedRows, columns: Sequence[ColumnCounts], squares: Floats, budget: Budget
    ) -> None:
        self.rows = int(table.weights.sum())
        self.columns = columns
        self._table = table
        self._squares = np.append(squares, self.rows)
        self._budget = budget
        self._scanner = Scanner(table, squares, budget)

    @classmethod
    def from_codes(
        cls, columns: Mapping[str, Codes], budget: Budget, weights: Integers | None = None
    ) -> Self:
        """Code 0 is NULL. With `weights`, row i stands for `weights[i]` equal rows."""

        def profile(name: str) -> tuple[ColumnCounts, int, float]:
            counts = np.bincount(columns[name], weights, minlength=1).astype(np.float64)
            column = ColumnCounts(name, int(counts[0]), int(np.count_nonzero(counts[1:])))
            return column, len(counts) - 1, float(np.square(counts).sum())

        profiles = in_threads(profile, columns, budget)
        if weights is None:
            weights = np.ones(len(next(iter(columns.values()))), dtype=np.int64)
        table = pack_rows(
            list(columns.values()),
            [largest for _, largest, _ in profiles],
            np.require(weights, np.int64, ["C", "W"]),
        )
        squares = np.array([squares for _, _, squares in profiles])
        return cls(table, tuple(column for column, _, _ in profiles), squares, budget)

    def judge(
        self,
        determinants: ColumnSets,
        dependents: ColumnSets,
        max_violating_rows: int | Integers,
        *,
        ignore_nulls: bool = False,
    ) -> Verdicts:
        width = len(self.columns)
        self._budget.require_memory(_BYTES_PER_DEPENDENCY * column_sets.sizes(dependents).sum())
        allowances = np.broadcast_to(max_violating_rows, width + 1).astype(np.int64)
        owners, columns = column_sets.entries(dependents)
        work, places = self._scanner.run(
            determinants, owners, columns, allowances[columns], ignore_nulls
        )
        refuted = work.slack < 0
        accepted = np.zeros((len(determinants), width + 1), dtype=np.bool_)
        accepted[owners, columns] = ~refuted[places]
        exact = not ignore_nulls and not allowances.any()
        agree_sets = self._agree_sets(work.witnesses[refuted]) if exact else determinants[:0]
        return Verdicts(column_sets.from_flags(accepted), agree_sets)

    def class_sums(
        self, determinants: ColumnSets, dependents: Integers, *, ignore_nulls: bool = False
    ) -> ClassSums:
        dependents = np.asarray(dependents, dtype=np.int64)
        owners = np.arange(len(dependents))
        work, places = self._scanner.run(determinants, owners, dependents, None, ignore_nulls)
        sums = work.sums[places].T
        rows, squares = np.full(len(dependents), self.rows), self._squares[dependents]
        if ignore_nulls:
            self._set_nulls_aside(determinants, dependents, rows, squares)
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

    def _agree_sets(self, pairs: Integers) -> ColumnSets:
        words = self._table.words
        differences, _ = column_sets.distinct(
            (words[pairs[:, 0]] ^ words[pairs[:, 1]]).view(np.uint64)
        )
        agree = unpack(differences.view(np.int64), self._table.fields) == 0
        agree[:, -1] = False
        return column_sets.from_flags(agree)

    def _set_nulls_aside(
        self, determinants: ColumnSets, dependents: Integers, rows: Integers, squares: Floats
    ) -> None:
        """Correct `rows` and `squares`, once for each dependent and set of nullable columns."""
        width = len(self.columns)
        words, fields, weights = self._table
        nullable = column_sets.pack(
            [(c for c in range(width) if self.columns[c].null_count)], width
        )
        sides, places = column_sets.distinct(
            (determinants | column_sets.singletons(dependents, width)) & nullable
        )

        def correct(task: tuple[int, tuple[int, ...]]) -> None:
            place, columns = task
            compared = np.logical_and.reduce([unpack(words, fields[c]) != 0 for c in columns])
            kept = weights * compared
            alike = np.flatnonzero(places == place)
            rows[alike] = squares[alike] = kept.sum()
            for dependent in set(dependents[alike].tolist()) - {width}:
                counts = np.bincount(unpack(words, fields[dependent]), kept)
                squares[alike[dependents[alike] == dependent]] = np.square(counts).sum()

        tasks = [task for task in enumerate(column_sets.members(sides)) if task[1]]
        in_threads(correct, tasks, self._budget)
