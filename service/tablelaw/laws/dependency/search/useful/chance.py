"""How well a dependency predicts rows that did not suggest it, against shuffled columns.

The first row of a class suggests the dependent's value, and each further row tests it.
"""

from dataclasses import dataclass
from math import comb, log

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import ClassSums, ColumnSets, Counts, Flags, Floats, Integers
from tablelaw.laws.dependency.search.measures import DependencyTable, dependency_table

SMALL_TABLE_ROWS = 30
"""With fewer rows nothing can be told from chance, so the simplest exact rules are believed."""
MAX_RIVALS = 3
"""Of more keys than this, or determinants of one size for one dependent, none stands out."""
_SCATTERED, _CLUSTERED, _LARGE_BLOCKS = 1.6, 3, 15
_MIN_CLUSTERED_ROWS = 10


@dataclass(frozen=True, slots=True)
class Evidence:
    """Dependencies, measured with NULLs set aside. Each array has an entry for each."""

    table: DependencyTable
    lone_rows: Integers
    """These rows are alone in their class, so they neither test nor are tested."""
    trials: Floats
    """Rows less classes: how often the dependency could have failed."""
    disagreement: Floats
    """The chance that two rows of one class differ in the dependent."""
    spread: Floats
    """The chance that they would if it were shuffled. μ+ is 1 − disagreement / spread."""
    tested_spread: Floats
    """The least that the spread can be among the rows that are not alone.

    Rare values are often found only in lone rows, and then nothing has been predicted.
    """
    scattered: Flags
    """The violating rows fall on all classes alike, as errors do, and not in blocks."""
    clustered: Flags
    """They clearly come in blocks."""
    large_blocks: Flags

    def beats(self, spread: Floats, needed: float) -> Flags:
        """Whether so many more trials succeeded than would with shuffled columns."""
        return self.trials * (spread - self.disagreement) >= needed


class Scales:
    """Weighs dependencies. `copies` rows repeat others wholly, and so confirm nothing."""

    def __init__(self, counts: Counts, copies: int) -> None:
        self.counts = counts
        self.copies = copies
        self.width = len(counts.columns)
        nothing = column_sets.empty(self.width, self.width)
        sums = counts.class_sums(nothing, np.arange(self.width), ignore_nulls=True)
        self.commonest_rows = sums.majority_rows
        self.agreeing_pairs: Floats = sums.dependent_squares - sums.rows
        """For each column, the ordered pairs of rows that have the same value."""
        self.filled_rows = sums.rows

    def weigh(self, determinants: ColumnSets, dependents: Integers) -> Evidence:
        sums = self.counts.class_sums(determinants, dependents, ignore_nulls=True)
        names = [column.name for column in self.counts.columns]
        table = dependency_table(names, determinants, dependents, sums, "ignore")
        rows = np.maximum(sums.rows, 2).astype(np.float64)
        originals = rows * (1 - self.copies / self.counts.rows)
        trials = np.maximum(originals - np.where(sums.rows > 1, sums.classes, 2), 0)
        agreeing, tested = sums.dependent_squares - sums.rows, (rows - sums.single_rows).clip(2)
        sameness = np.minimum(agreeing / (tested - 1), self.commonest_rows[dependents]) / tested
        dispersion = _dispersion(sums)
        return Evidence(
            table,
            sums.single_rows,
            trials,
            disagreement=(1 - table.pdep) * originals / np.maximum(trials, 1),
            spread=1 - agreeing / (rows * (rows - 1)),
            tested_spread=1 - sameness,
            scattered=dispersion <= _SCATTERED,
            clustered=(dispersion > _CLUSTERED) & (sums.violating_rows >= _MIN_CLUSTERED_ROWS),
            large_blocks=dispersion > _LARGE_BLOCKS,
        )

    def significant(self, found: Evidence, size: int) -> Flags:
        """Whether determinants of this size predict better than the luckiest of their kind."""
        obvious: Flags = (
            (size == 1 and self.counts.rows < SMALL_TABLE_ROWS)
            & (found.table.violating_rows == 0)
            & (found.spread > 0)
            & (2 * found.lone_rows <= found.table.compared_rows)
        )
        return found.beats(found.tested_spread, needed_surprise(size, self.width)) | obvious


def _dispersion(sums: ClassSums) -> Floats:
    """Pearson's χ² of the violating rows over the classes, per class: about 1 if they fall evenly.

    It needs Σ v²/n, for v violating rows in a class of n, and v²/n = 2v − n + (n − v)²/n.
    """
    violating = sums.violating_rows
    squares = 2 * violating - (sums.rows - sums.pure_rows) + sums.impure_r
    rate = np.maximum(violating, 1) / np.maximum(sums.rows - sums.single_rows, 1)
    dispersion: Floats = (squares / rate - violating) / np.maximum(
        sums.classes - sums.single_rows - 1, 1
    )
    return np.round(dispersion, 6)


def needed_surprise(size: int, width: int) -> float:
    """In nats. The more candidates of a size there are, the more the luckiest will show."""
    return 2 + log(width * max(1, comb(width, size)))
