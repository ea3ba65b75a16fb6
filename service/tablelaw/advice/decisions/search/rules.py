"""Finds decision rules, which give the decisions of the rows that share some values.

With wildcards a premise names known values only, and a NULL meets any of them. Each premise is
drawn from a class, its *seed*. Many seeds advance together, on one pass over the table's parts.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial, reduce
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tablelaw.advice.decisions.search.parts import Parts
from tablelaw.advice.decisions.search.premises import ANY, Premises, largest_sets
from tablelaw.advice.decisions.search.seeds import Cover, Seeds
from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Flags, Integers, Verdicts
from tablelaw.errors import LimitError
from tablelaw.laws.dependency.search.search import search_agree_sets

Premise = tuple[tuple[str, str | None], ...]
"""A premise lists columns, each with the text of a value."""


class PassSize(NamedTuple):
    """Limits the work of one pass over the parts. It does not change the rules."""

    seeds: int = 256
    counts: int = 1 << 21
    agree_sets: int = 1 << 12


class ValueRule(NamedTuple):
    """Counts the rows that meet the premise, that have `value`, and that do both (`support`)."""

    premise: Premise
    column: str
    value: str | None
    support: int
    premise_rows: int
    value_rows: int


class _EnoughError(LimitError):
    """Ends the search for a row's reducts."""


class Inducer:
    """Draws rules from `parts` that are projected on the conditions and the decision."""

    def __init__(
        self,
        parts: Parts,
        conditions: Sequence[str],
        decision: str,
        budget: Budget,
        pass_size: PassSize | None = None,
    ) -> None:
        self._size = pass_size or PassSize()
        self._parts = parts
        self._conditions = conditions
        self._decision = decision
        self._budget = budget
        self._premises = partial(Premises, conditions, decision)
        self._seeds = Seeds(conditions, decision, parts.wildcard)
        self._most_per_pass = self._size.counts // (parts.sizes[decision] + 2 * len(conditions))

    def rules(self, style: Literal["short", "full", "all"], most: int) -> list[list[ValueRule]]:
        """Return the rules of each of the first premises, starting from the largest classes.

        `full` gives each class's premise whole and `all` every reduct of it. `short` gives one
        reduct, and only for a class that no earlier premise explains as sharply.
        """
        draw: dict[str, Callable[[int], Integers]] = {
            "short": self._short_premises,
            "full": lambda most: self._seeds.premises(self._seeds.first(self._parts, most)),
            "all": self._all_premises,
        }
        premises = draw[style](most)
        [value_rows] = self._outcomes(np.full((1, len(self._conditions)), ANY)).tolist()
        values = self._parts.labels(self._decision, range(len(value_rows)))
        outcomes = (rows for some in self._passes(premises) for rows in self._outcomes(some))
        return [
            [
                ValueRule(
                    *(premise, self._decision, values[code]),
                    *(int(rows[code]), int(rows.sum()), value_rows[code]),
                )
                for code in np.flatnonzero(rows).tolist()
            ]
            for premise, rows in zip(self._spelled(premises), outcomes, strict=True)
        ]

    def row_reducts(self, premises: Integers, most: int) -> Iterator[Integers]:
        """Yield for each premise its smallest minimal subsets that keep its decisions."""
        allowed = self._outcomes(premises) > 0
        ask = partial(self._premises(premises).agree_sets, allowed, self._size.agree_sets)

        def merged(left: list[ColumnSets], right: list[ColumnSets]) -> list[ColumnSets]:
            both = map(np.concatenate, zip(left, right, strict=True))
            return [largest_sets(sets, self._size.agree_sets) for sets in both]

        for each in zip(premises, allowed, reduce(merged, self._parts.map(ask)), strict=True):
            yield self._reducts(*each, most)

    def _reducts(
        self, premise: Integers, allowed: Flags, agree_sets: ColumnSets, most: int
    ) -> Integers:
        """The search learns the `agree_sets` at its first question, and asks none they refute.

        So a later question takes a pass only if there may be more of them.
        """
        width, found = len(premise), [premise[None][:0]]

        def judge(determinants: ColumnSets, dependents: ColumnSets) -> Verdicts:
            if sum(map(len, found)) >= most:
                raise _EnoughError("")
            asked = np.where(column_sets.to_flags(determinants, width)[:, :-1], premise, ANY)
            lessons = agree_sets[:0] if determinants.any() else agree_sets
            holds = np.full(len(asked), not len(lessons))
            if holds.any() and len(agree_sets) == self._size.agree_sets:
                for_each = np.broadcast_to(allowed, (len(asked), len(allowed)))
                holds = ~self._contradicted(asked, for_each)
            found.append(asked[holds])
            return Verdicts(dependents * holds[:, None], lessons)

        known = {width: np.flatnonzero(premise != ANY).tolist()}
        limit = search_agree_sets(judge, known, width, None, self._budget).limit
        if limit and not isinstance(limit, _EnoughError):
            raise limit
        return np.concatenate(found)[:most]

    def _all_premises(self, most: int) -> Integers:
        found: dict[bytes, Integers] = {}
        done, step = 0, 1
        while len(seeds := self._seeds.first(self._parts, done + step)[done:]):
            for reducts in self.row_reducts(self._seeds.premises(seeds), most):
                found |= {premise.tobytes(): premise for premise in reducts}
                if len(found) >= most:
                    return np.array([*found.values()][:most])
            done, step = done + step, min(2 * step, self._size.seeds, self._most_per_pass)
        return np.array([*found.values()])

    def _short_premises(self, most: int) -> Integers:
        """Guess the coming seeds, until no class before the last of them is left unexplained.

        Neighbouring classes tend to need the same columns, so the guesses differ in those.
        """
        drawn = cover = Cover.empty(len(self._conditions))
        parts, apart = self._parts, np.ones(len(self._conditions), np.bool_)
        with ExitStack() as stack:
            while True:
                count = min(max(self._size.seeds, len(cover.seeds)), self._most_per_pass)
                seeds = self._seeds.first(parts, count, apart, cover)
                # Some of these will explain others, so take a few more than are wanted.
                seeds = seeds[np.arange(len(seeds)) < 2 * (most - cover.before(seeds))]
                if not len(seeds):
                    return cover.premises
                whole = self._seeds.premises(seeds)
                allowed = self._outcomes(whole) > 0
                premises = self._pruned(whole, allowed, self._sharpest_steps(whole, allowed))
                if parts is self._parts and allowed.sum() > len(seeds):
                    parts = stack.enter_context(self._seeds.with_outcomes(parts))
                drawn = drawn.joined(Cover(seeds, premises, allowed.sum(axis=1)))
                cover, apart = self._seeds.needed(drawn, most, self._budget), premises[0] != ANY

    def _sharpest_steps(self, whole: Integers, allowed: Flags) -> Integers:
        """Take the sharpest condition until no class contradicts. Number those taken from 1."""
        steps, active = np.zeros(whole.shape, np.int64), np.arange(len(whole))
        while len(active):
            counts = self._counts(whole[active], allowed[active], steps[active] > 0)
            contradicted = counts[:, 0, 1] > 0
            if not len(active := active[contradicted]):
                break
            counts = counts[contradicted]
            met, wrong = counts[:, 1:, 0], counts[:, 1:, 1]
            best = np.lexsort((-met, wrong / met, wrong == counts[:, :1, 1]))[:, 0]
            steps[active, best] = steps.max() + 1
            active = active[wrong[np.arange(len(active)), best] > 0]
        return steps

    def _pruned(self, whole: Integers, allowed: Flags, steps: Integers) -> Integers:
        """Drop needless conditions, the latest first. One that is needed stays so as others go."""
        premises = np.where(steps > 0, whole, ANY)
        while steps.any():
            owners, places = np.nonzero(steps)
            without = premises[owners]
            without[np.arange(len(owners)), places] = ANY
            steps[owners, places] *= ~self._contradicted(without, allowed[owners])
            owners = np.flatnonzero(steps.any(axis=1))
            latest = owners, steps[owners].argmax(axis=1)
            premises[latest], steps[latest] = ANY, 0
        return premises

    def _outcomes(self, premises: Integers) -> Integers:
        return reduce(np.add, self._parts.map(self._premises(premises).outcomes))

    def _counts(self, premises: Integers, allowed: Flags, chosen: Flags | None) -> Integers:
        count = partial(self._premises(premises).counts, allowed, chosen)
        return reduce(np.add, self._parts.map(count))

    def _contradicted(self, premises: Integers, allowed: Flags) -> Flags:
        passes = zip(self._passes(premises), self._passes(allowed), strict=True)
        return np.concatenate([self._counts(*each, None)[:, 0, 1] for each in passes]) > 0

    def _passes(self, rows: NDArray[Any]) -> list[NDArray[Any]]:
        return np.split(rows, range(self._most_per_pass, len(rows), self._most_per_pass))

    def _spelled(self, premises: Integers) -> list[Premise]:
        spelled: list[Premise] = [()] * len(premises)
        for name, codes in zip(self._conditions, premises.T, strict=True):
            if len(naming := np.flatnonzero(codes != ANY)):
                labels = self._parts.labels(name, codes[naming].tolist())
                for number, label in zip(naming.tolist(), labels, strict=True):
                    spelled[number] += ((name, label),)
        return spelled
