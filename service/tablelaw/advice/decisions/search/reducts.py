"""Finds reducts: the minimal sets of conditions that tell rows apart as well as all of them do."""

import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from tablelaw.advice.decisions.search.granules import Columns, Granules, Impurity
from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Verdicts
from tablelaw.errors import LimitError
from tablelaw.laws.dependency.search.search import search_agree_sets

Criterion = Literal["positive_region", "generalized_decision", "jaccard", "liang"]
Guide = Literal["gamma", "r", "rn", "jaccard", "liang"]

_MEASURES: dict[Criterion | Guide, Callable[[Impurity], float]] = {
    "positive_region": lambda impurity: impurity.boundary_rows,
    "generalized_decision": lambda impurity: impurity.extra_outcomes,
    "liang": lambda impurity: impurity.mixed_pairs,
    "jaccard": lambda impurity: impurity.jaccard,
    "gamma": lambda impurity: impurity.boundary_rows,
    "r": lambda impurity: impurity.r,
    "rn": lambda impurity: impurity.rn,
}


class EnoughReductsError(LimitError):
    """There are more reducts than were asked for."""


class Reduction:
    """Finds the reducts of a table, starting from its one granule under no columns."""

    def __init__(self, whole: Granules, conditions: Columns, criterion: Criterion) -> None:
        self._whole = whole
        self._conditions = conditions
        self._criterion = criterion
        early, late = _halves(conditions)
        on_early, on_late = whole.each(lambda granules: granules, [early, late])
        self.finest = on_early.refined(late)
        found = on_late.each(self._loss, _all_but_one(early))
        found += on_early.each(self._loss, _all_but_one(late))
        losses = dict(zip(conditions, found, strict=True))
        self.core = [column for column, (_, preserved) in losses.items() if not preserved]
        self.lost_rows = {column: lost_rows for column, (lost_rows, _) in losses.items()}
        """This gives for each condition the rows that leave the positive region without it."""
        self._optional = [column for column in conditions if column not in self.core]

    def preserved(self, granules: Granules) -> bool:
        """Say exactly whether granules under some of the conditions meet the criterion."""
        measure = _MEASURES[self._criterion]
        here, least = measure(granules.impurity), measure(self.finest.impurity)
        if self._criterion != "jaccard" or not least:
            return here == least
        # A sum of fractions in floating point can rule a set out, but not in.
        close = math.isclose(here, least, rel_tol=1e-6)
        return close and granules.exact_jaccard == self.finest.exact_jaccard

    def greedy(self, guide: Guide) -> Columns:
        """Add to the core what lowers the guide most, the first on a tie; then drop the needless.

        The result is a reduct, though not always a smallest one.
        """
        granules, added, left = self._on_core, [], list(self._optional)
        while not self.preserved(granules):
            scores = granules.each(lambda g: _MEASURES[guide](g.impurity), [(c,) for c in left])
            added.append(left.pop(int(np.argmax(np.array(scores) <= min(scores) * (1 + 1e-10)))))
            granules = granules.refined(added[-1:])
        return self._with_core(self._needed(self._on_core, added))

    def all(self, most: int, budget: Budget) -> tuple[list[Columns], LimitError | None]:
        """Return every reduct, the smallest first.

        If a limit ends the search, it is returned too.
        """
        width = len(self._optional)
        judge = _Judge(self._on_core, self._optional, self.preserved, most)
        search = search_agree_sets(judge, {width: range(width)}, width, None, budget)
        return [self._with_core(found) for found in judge.accepted], search.limit

    @cached_property
    def _on_core(self) -> Granules:
        return self._whole.refined(self.core)

    def _with_core(self, columns: Sequence[str]) -> Columns:
        return tuple(c for c in self._conditions if c in columns or c in self.core)

    def _loss(self, granules: Granules) -> tuple[int, bool]:
        """Return the positive rows that are lost, and whether the criterion holds."""
        lost_rows = granules.impurity.boundary_rows - self.finest.impurity.boundary_rows
        return lost_rows, self.preserved(granules)

    def _needed(self, granules: Granules, added: Sequence[str]) -> list[str]:
        """Drop, the latest first, each column that the others make up for.

        Halving the list takes m log m refinements, where a test for each would take m².
        """
        if not added or self.preserved(granules):
            return []
        if len(added) == 1:
            return list(added)
        early, late = _halves(added)
        of_late = self._needed(granules.refined(early), late)
        return self._needed(granules.refined(of_late), early) + of_late


def _all_but_one(columns: Columns) -> list[Columns]:
    """Leave out each column in turn, in an order that takes m log m refinements."""
    if len(columns) <= 1:
        return [() for _ in columns]
    early, late = _halves(columns)
    without_early = [late + rest for rest in _all_but_one(early)]
    return without_early + [early + rest for rest in _all_but_one(late)]


def _halves(columns: Sequence[str]) -> tuple[Columns, Columns]:
    return tuple(columns[: len(columns) // 2]), tuple(columns[len(columns) // 2 :])


class _Judge:
    """Tells the search for minimal sets which preserve the criterion, and why the others fail."""

    def __init__(
        self,
        start: Granules,
        columns: Sequence[str],
        preserved: Callable[[Granules], bool],
        most: int,
    ) -> None:
        self.accepted: list[list[str]] = []
        self._columns = columns
        self._preserved = preserved
        self._most = most
        self._start = start
        self._path: list[tuple[int, Granules]] = []

    def __call__(self, determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
        accepted, refused = np.zeros_like(dependents), []
        open_questions = np.ones(len(determinants), np.bool_)
        for index, members in enumerate(column_sets.members(determinants)):
            if not open_questions[index]:
                continue
            granules = self._granules(members[::-1])
            if not self._preserved(granules):
                refused.append(self._widened(members, granules))
                outside = ~column_sets.pack(refused[-1:], len(self._columns))
                open_questions &= (determinants & outside).any(axis=1)
            elif len(self.accepted) < self._most:
                self.accepted.append([self._columns[member] for member in members])
                accepted[index] = dependents[index]
            else:
                raise EnoughReductsError(f"There are more than {self._most:,} reducts.")
        return Verdicts(accepted, column_sets.pack(refused, len(self._columns)))

    def _granules(self, members: Sequence[int]) -> Granules:
        """Sets come in order, so most of the refinements for the last one serve again."""
        granules = self._start
        for depth, member in enumerate(members):
            if depth == len(self._path) or self._path[depth][0] != member:
                self._path[depth:] = [(member, granules.refined([self._columns[member]]))]
            granules = self._path[depth][1]
        return granules

    def _widened(self, members: Sequence[int], granules: Granules) -> set[int]:
        """Extend a failing set as far as it still fails. It then refutes all the sets inside it."""
        widened = set(members)
        for member, column in enumerate(self._columns):
            if member not in widened and not self._preserved(finer := granules.refined([column])):
                widened.add(member)
                granules = finer
        return widened
