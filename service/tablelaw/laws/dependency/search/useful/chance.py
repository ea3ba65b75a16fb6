"""How much the rows say for a dependency, beyond what chance and repeated rows would."""

from dataclasses import dataclass
from math import comb, log

import numpy as np

from tablelaw.compute.counts import ClassSums, ColumnSets, Counts, Flags, Floats, Integers
from tablelaw.laws.dependency.search.measures import DependencyTable, dependency_table

SMALL_TABLE_ROWS = 30
"""With fewer rows nothing can be told from chance, so the simplest exact rules are believed."""
FULL_SUPPORT = 0.9
MAX_RIVALS = 3
"""Of more keys than this, or determinants of one size for one dependent, none stands out."""
_CLUSTERING = 1.3
_MIN_CLUSTER_ROWS = 10
_MIN_SCATTER_CLASS_ROWS = 4
_MAX_DISPERSION = 1.6


@dataclass(frozen=True, slots=True)
class Evidence:
    """Dependencies, measured with NULLs set aside. Each array has an entry for each."""

    table: DependencyTable
    support: Floats
    """The share of rows that have company in their class. A row alone cannot disagree."""
    trials: Floats
    """Rows less classes: how often the dependency could have failed."""
    disagreement: Floats
    """The chance that two rows of one class differ in the dependent."""
    spread: Floats
    """The chance that any two rows do. μ+ is 1 − disagreement / spread."""
    clustered: Flags
    """The violating rows lie in fewer classes than errors would, which strike rows one by one."""
    scattered: Flags
    """The classes are large enough to show that they do lie as errors would."""

    def significant(self, size: int, width: int) -> Flags:
        """Whether determinants of this size predict better than the luckiest of their kind."""
        lucky = self.trials * (self.spread - self.disagreement) < needed_surprise(size, width)
        obvious = (
            (size == 1)
            & (self.table.compared_rows < SMALL_TABLE_ROWS)
            & (self.table.violating_rows == 0)
            & (self.spread > 0)
            & (self.support >= 0.5)
        )
        believed: Flags = ~lucky | obvious
        return believed


def weigh(counts: Counts, determinants: ColumnSets, dependents: Integers, copies: int) -> Evidence:
    """`copies` rows of the table repeat others wholly, and so confirm nothing."""
    sums = counts.class_sums(determinants, dependents, ignore_nulls=True)
    names = [column.name for column in counts.columns]
    table = dependency_table(names, determinants, dependents, sums, "ignore")
    rows = np.maximum(sums.rows, 2).astype(np.float64)
    originals = rows * (1 - copies / counts.rows)
    trials = np.maximum(originals - np.where(sums.rows > 1, sums.classes, 2), 0)
    error = np.maximum(table.violating_rows, 1) / rows
    class_rows = (rows - sums.single_rows + 1) / np.maximum(sums.classes - sums.single_rows, 1)
    impure_by_chance = -np.expm1(-error * class_rows) * (rows - sums.single_rows)
    return Evidence(
        table,
        support=np.minimum(1 - sums.single_rows / rows, 2 * trials / originals),
        trials=trials,
        disagreement=(1 - table.pdep) * originals / np.maximum(trials, 1),
        spread=(rows * rows - sums.dependent_squares) / (rows * (rows - 1)),
        clustered=(table.violating_rows >= _MIN_CLUSTER_ROWS)
        & (_CLUSTERING * (sums.rows - sums.pure_rows) < impure_by_chance),
        scattered=(class_rows >= _MIN_SCATTER_CLASS_ROWS) & (_dispersion(sums) <= _MAX_DISPERSION),
    )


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
    return dispersion


def needed_support(size: int) -> float:
    """Enough columns fit anything once they leave most rows alone in their class."""
    return 0.2 if size < 3 else 0.5 if size == 3 else FULL_SUPPORT


def needed_surprise(size: int, width: int) -> float:
    """In nats. The more candidates of a size there are, the more the luckiest will show."""
    return 2 + log(width * max(1, comb(width, size)))
