"""What follows from a set of functional dependencies (Armstrong 1974; Maier 1983).

Attributes are numbered from 0, and a set of them is a frozenset.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from tablelaw.budget import Budget

Attributes = frozenset[int]


class Arrow(NamedTuple):
    """A functional dependency with one attribute on its right."""

    determinant: Attributes
    dependent: int


class Theory:
    """Dependencies, indexed so that one step of a closure fires all of them at once.

    A set of dependencies is an integer with one bit for each.
    """

    def __init__(self, arrows: Iterable[Arrow]) -> None:
        self._arrows = [a for a in dict.fromkeys(arrows) if a.dependent not in a.determinant]
        self._kept = (1 << len(self._arrows)) - 1
        self._needing: dict[int, int] = defaultdict(int)
        self._giving: dict[int, int] = defaultdict(int)
        for index, (determinant, dependent) in enumerate(self._arrows):
            self._giving[dependent] |= 1 << index
            for attribute in determinant:
                self._needing[attribute] |= 1 << index

    @property
    def arrows(self) -> list[Arrow]:
        return [arrow for index, arrow in enumerate(self._arrows) if self._kept >> index & 1]

    def closure(self, attributes: Iterable[int]) -> Attributes:
        known = set(attributes)
        while True:
            blocked = 0
            for attribute in self._needing.keys() - known:
                blocked |= self._needing[attribute]
            firing = self._kept & ~blocked
            gained = [a for a in self._giving.keys() - known if self._giving[a] & firing]
            if not gained:
                return frozenset(known)
            known.update(gained)

    def implies(self, determinant: Iterable[int], dependents: Iterable[int]) -> bool:
        return self.closure(determinant).issuperset(dependents)

    def reduced(self, determinant: Attributes, dependents: Attributes) -> Attributes:
        """Remove, in order, each attribute without which the rest still give the dependents."""
        for attribute in sorted(determinant):
            if self.implies(determinant - {attribute}, dependents):
                determinant -= {attribute}
        return determinant

    def minimal_cover(self, budget: Budget) -> "Theory":
        """An equivalent theory with no attribute and no dependency to spare.

        Wide determinants are the first to go, since narrow ones make better tables.
        """
        arrows = []
        for determinant, dependent in self.arrows:
            budget.check()
            arrows.append(Arrow(self.reduced(determinant, frozenset({dependent})), dependent))
        cover = Theory(sorted(arrows, key=reading_order))
        for index, (determinant, dependent) in reversed(list(enumerate(cover._arrows))):
            budget.check()
            cover._kept ^= 1 << index
            if not cover.implies(determinant, {dependent}):
                cover._kept ^= 1 << index
        return Theory(cover.arrows)


def reading_order(arrow: Arrow) -> tuple[int, list[int], int]:
    return len(arrow.determinant), sorted(arrow.determinant), arrow.dependent
