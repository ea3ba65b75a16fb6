"""The search for the minimal determinants that a judge accepts, smallest first.

It prunes by minimality alone. TANE's further rules lose dependencies once an error is allowed.
"""

from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Integers, Judge, Verdicts
from tablelaw.errors import LimitError
from tablelaw.laws.dependency.search.hitting_sets import climb_hitting_sets
from tablelaw.laws.dependency.search.lattice import climb_lattice
from tablelaw.laws.dependency.search.minimal_sets import MinimalSets, require_memory_for_sets

# For each dependent, the columns that may determine it. It never determines itself.
Allowed = Mapping[int, Iterable[int]]

_DETERMINANTS_PER_BATCH = 1 << 15


def search_levels(
    judge: Judge, allowed: Allowed, width: int, max_size: int | None, budget: Budget
) -> MinimalSets:
    """Ask about every set that has no accepted subset. The judge need not be monotone."""
    record = _Record(judge, width, budget)
    levels = climb_lattice(record.ask, *_packed(allowed, width), max_size, budget)
    return record.follow(levels, max_size)


def visit_levels(
    judge: Judge,
    allowed: Allowed,
    width: int,
    max_size: int | None,
    budget: Budget,
    order: Integers,
) -> MinimalSets:
    """Ask as `search_levels` does, but keep no verdict, for a judge that keeps its own findings."""
    record = _Record(judge, width, budget, keeps=False)
    levels = climb_lattice(record.ask, *_packed(allowed, width), max_size, budget, order)
    return record.follow(levels, max_size)


def search_agree_sets(
    judge: Judge, allowed: Allowed, width: int, max_size: int | None, budget: Budget
) -> MinimalSets:
    """Ask only about sets that none of the judge's agree sets refutes. It must be monotone."""
    record = _Record(judge, width, budget)
    return record.follow(climb_hitting_sets(record.ask, *_packed(allowed, width), budget), max_size)


def _packed(allowed: Allowed, width: int) -> tuple[Integers, ColumnSets, int]:
    dependents = np.fromiter(allowed, dtype=np.int64)
    columns = column_sets.pack(allowed.values(), width)
    return dependents, columns & ~column_sets.singletons(dependents, width), width


class _Record:
    """Keeps what the judge accepts, so that it outlives a search that the budget ends."""

    def __init__(self, judge: Judge, width: int, budget: Budget, keeps: bool = True) -> None:
        self._keeps = keeps
        self._judge = judge
        self._width = width
        self._budget = budget
        self._nothing = column_sets.empty(0, width)
        self._found = [column_sets.pairs(self._nothing, self._nothing)]
        self._count = self._tried = 0

    def ask(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        accepted, agree_sets = [self._nothing], [self._nothing]
        for start in range(0, len(determinants), _DETERMINANTS_PER_BATCH):
            batch = slice(start, start + _DETERMINANTS_PER_BATCH)
            self._budget.check()
            size = int(column_sets.sizes(determinants[:1])[0])
            self._budget.progress(f"searching {size}-column determinants, {self._tried:,} tried")
            self._tried += len(determinants[batch])
            verdicts = self._judge(determinants[batch], dependents[batch])
            if self._keeps:
                self._count += int(column_sets.sizes(verdicts.accepted).sum())
                require_memory_for_sets(self._count, self._width, self._budget)
                self._found.append(column_sets.pairs(determinants[batch], verdicts.accepted))
            accepted.append(verdicts.accepted)
            agree_sets.append(verdicts.agree_sets)
        return Verdicts(np.concatenate(accepted), np.concatenate(agree_sets))

    def follow(self, levels: Iterator[int], max_size: int | None) -> MinimalSets:
        level, limit = -1, None
        try:
            for level in levels:
                if level == max_size:
                    break
        except LimitError as error:
            # The traceback would keep the search's arrays alive.
            limit = error.with_traceback(None)
        determinants, dependents = map(np.concatenate, zip(*self._found, strict=True))
        return MinimalSets(determinants, dependents, level if limit else None, limit)
