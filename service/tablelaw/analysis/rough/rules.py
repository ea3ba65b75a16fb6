"""Decision rules: a row's values on some columns, and the decisions of the rows that share them.

With wildcards a premise names known values only, and a NULL meets any of them.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from tablelaw.analysis.counts import ColumnSets, Flags, Integers, Verdicts
from tablelaw.analysis.discovery import column_sets
from tablelaw.analysis.discovery.search import search_agree_sets
from tablelaw.analysis.rough.blocks import Blocks
from tablelaw.analysis.rough.classes import NULL, Classes, totals
from tablelaw.budget import Budget

Premise = tuple[tuple[str, str | None], ...]
"""Columns, each with the text of a value."""

_KEPT_BYTES = 1 << 25


class ValueRule(NamedTuple):
    """Of the `premise_rows`, `support` have `value` in `column`; so have `value_rows` of all."""

    premise: Premise
    column: str
    value: str | None
    support: int
    premise_rows: int
    value_rows: int


class Inducer:
    """Draws rules from a table. A set of classes is kept as bits, in 64-bit words."""

    def __init__(
        self, classes: Classes, conditions: Sequence[str], decision: str, budget: Budget
    ) -> None:
        self._classes = classes
        self._conditions = conditions
        self._decision = decision
        self._budget = budget
        outcome = classes.columns[decision]
        self._value_rows = totals(outcome.codes, classes.weights)
        self._everything = _bits(np.ones(len(classes), np.bool_))
        self._meeting = lru_cache(_KEPT_BYTES // self._everything.nbytes)(self._find_meeting)

    def rules(self, style: Literal["short", "full", "all"]) -> Iterator[list[ValueRule]]:
        """Yield the rules of one premise after another, starting from the largest classes.

        `full` gives each class's premise whole and `all` every reduct of it. `short` gives one
        reduct, and only for a class that no earlier premise explains as sharply.
        """
        whole = Blocks.whole(self._classes, self._decision, self._budget)
        outcome_counts = whole.refined(self._conditions).outcome_counts()
        explained, seen = np.zeros(len(self._classes), np.bool_), set()
        premises: Callable[[int], Sequence[Sequence[str]]] = {
            "short": lambda item: [self._short_premise(item)],
            "full": lambda item: [self._known(item)],
            "all": self.row_reducts,
        }[style]
        for item in map(int, np.argsort(-self._classes.weights, kind="stable")):
            self._budget.check()
            for columns in () if explained[item] else premises(item):
                premise = tuple((column, self._label(column, item)) for column in columns)
                if premise not in seen:
                    seen.add(premise)
                    met = self._met(item, columns)
                    rules = self._counted(premise, met)
                    if style == "short":
                        explained[met[outcome_counts[met] >= len(rules)]] = True
                    yield rules

    def row_reducts(self, item: int) -> list[list[str]]:
        """The minimal sets of conditions that keep a class's generalized decision."""
        columns = self._known(item)
        width, others = len(columns), _members(self._contradicting(item))
        agrees = np.zeros((len(others), width + 1), np.bool_)
        for place, column in enumerate(columns):
            agrees[:, place] = _flags(self._meeting_item(column, item))[others]
        agree_sets, _ = column_sets.distinct(column_sets.from_flags(agrees))

        def judge(determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
            apart = [(asked & ~agree_sets).any(axis=1).all() for asked in determinants]
            return Verdicts(dependents * np.array(apart, np.bool_)[:, None], agree_sets)

        found = search_agree_sets(judge, {width: range(width)}, width, None, self._budget)
        if found.limit:
            raise found.limit
        return [[columns[m] for m in each] for each in column_sets.members(found.determinants)]

    def _short_premise(self, item: int) -> list[str]:
        """Take the sharpest condition until no class contradicts; then drop the needless ones."""
        columns, contradicting = self._known(item), self._contradicting(item)
        meeting = np.array([self._meeting_item(column, item) for column in columns])
        chosen, words, met = [], meeting, self._everything
        wrong = contradicting
        while wrong.any():
            wrong_left = np.bitwise_count(words & wrong).sum(axis=1)
            met_left = np.bitwise_count(words & met).sum(axis=1)
            useless = wrong_left == np.bitwise_count(wrong).sum()
            best = int(np.lexsort((~met_left, wrong_left / met_left, useless))[0])
            chosen.append(best)
            alive = np.flatnonzero(met := met & words[best])
            wrong, met, words = (wrong & words[best])[alive], met[alive], words[:, alive]
        for place in chosen[::-1]:
            others = [other for other in chosen if other != place]
            if others and not (np.bitwise_and.reduce(meeting[others]) & contradicting).any():
                chosen = others
        return [columns[place] for place in sorted(chosen)]

    def _contradicting(self, item: int) -> ColumnSets:
        """The classes whose decision is outside this one's generalized decision."""
        decisions = self._classes.columns[self._decision].codes
        others = self._everything
        for code in np.unique(decisions[self._met(item, self._known(item))]).tolist():
            others = others & ~self._meeting(self._decision, code)
        return others

    def _counted(self, premise: Premise, met: Integers) -> list[ValueRule]:
        outcome = self._classes.columns[self._decision]
        rows = totals(outcome.codes[met], self._classes.weights[met])
        return [
            ValueRule(
                *(premise, self._decision, outcome.label(code)),
                *(int(rows[code]), int(rows.sum()), int(self._value_rows[code])),
            )
            for code in np.flatnonzero(rows).tolist()
        ]

    def _known(self, item: int) -> list[str]:
        columns, wildcard = self._classes.columns, self._classes.wildcard
        return [c for c in self._conditions if not wildcard or columns[c].codes[item] != NULL]

    def _label(self, column: str, item: int) -> str | None:
        values = self._classes.columns[column]
        return values.label(int(values.codes[item]))

    def _met(self, item: int, columns: Sequence[str]) -> Integers:
        met = self._everything
        for column in columns:
            met = met & self._meeting_item(column, item)
        return _members(met)

    def _meeting_item(self, column: str, item: int) -> ColumnSets:
        return self._meeting(column, int(self._classes.columns[column].codes[item]))

    def _find_meeting(self, column: str, code: int) -> ColumnSets:
        codes = self._classes.columns[column].codes
        return _bits((codes == code) | (self._classes.wildcard & (codes == NULL)))


def _bits(flags: Flags) -> ColumnSets:
    bits: ColumnSets = column_sets.from_flags(flags[None])[0]
    return bits


def _flags(bits: ColumnSets) -> Flags:
    return np.unpackbits(bits.view(np.uint8), bitorder="little").view(np.bool_)


def _members(bits: ColumnSets) -> Integers:
    return np.flatnonzero(_flags(bits))
