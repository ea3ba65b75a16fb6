"""What follows from a set of functional dependencies (Armstrong 1974; Maier 1983).

Attributes are numbered from 0, and a set of them is a frozenset.
"""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple, Self

from tablelaw.budget import Budget
from tablelaw.errors import LimitError

Attributes = frozenset[int]
MAX_DEPENDENCIES = 10_000


class Arrow(NamedTuple):
    """A functional dependency with one attribute on its right."""

    determinant: Attributes
    dependent: int


class Theory:
    """Dependencies, indexed so that one step of a closure fires all of them at once.

    A set of dependencies is an integer with one bit for each.
    """

    def __init__(self, arrows: Iterable[Arrow]) -> None:
        self._arrows: list[Arrow] = []
        self._kept = 0
        self._needing: dict[int, int] = defaultdict(int)
        self._giving: dict[int, int] = defaultdict(int)
        for arrow in arrows:
            self._add(arrow)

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

    def _add(self, arrow: Arrow) -> None:
        bit = 1 << len(self._arrows)
        self._arrows.append(arrow)
        self._kept |= bit
        self._giving[arrow.dependent] |= bit
        for attribute in arrow.determinant:
            self._needing[attribute] |= bit

    @classmethod
    def minimal_cover(cls, arrows: Iterable[Arrow], budget: Budget) -> Self:
        """The theory of these dependencies, with no attribute and no dependency to spare.

        Wide determinants are the first to go, since narrow ones make better tables.
        """
        # Most dependencies found in data follow from narrower ones, and are cheap to drop early.
        needed, narrowed = cls([]), set()
        for arrow in sorted(arrows, key=reading_order):
            budget.check()
            if not needed.implies(arrow.determinant, {arrow.dependent}):
                needed._add(arrow)
                within_limit(len(needed._arrows), MAX_DEPENDENCIES, "dependencies")
        for determinant, dependent in needed.arrows:
            budget.check()
            narrowed.add(Arrow(needed.reduced(determinant, frozenset({dependent})), dependent))
        cover = cls(sorted(narrowed, key=reading_order))
        for index, (determinant, dependent) in reversed(list(enumerate(cover._arrows))):
            budget.check()
            cover._kept ^= 1 << index
            if not cover.implies(determinant, {dependent}):
                cover._kept ^= 1 << index
        return cls(cover.arrows)


def within_limit(count: int, most: int, things: str) -> None:
    if count > most:
        raise LimitError(
            f"Schema advice would need more than {most:,} {things}. "
            "Lower max_lhs, keep only useful dependencies, or choose fewer columns."
        )


def reading_order(arrow: Arrow) -> tuple[int, list[int], int]:
    return len(arrow.determinant), sorted(arrow.determinant), arrow.dependent
