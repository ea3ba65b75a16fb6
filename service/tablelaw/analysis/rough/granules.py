"""What the search for reducts asks of a table: how mixed the decisions in its granules are.

A row's granule under columns B is the set S_B(u) of rows that B cannot tell from it: its
equivalence class, or with wildcards its tolerance class (Kryszkiewicz 1998). Below, s is the
size of that set and s_j its rows with decision j.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple, Protocol, Self, TypeVar

from tablelaw.analysis.kernels import Item, Result


class Impurity(NamedTuple):
    """Sums over the rows u whose granule is mixed. The integers never rise when B grows."""

    boundary_rows: int
    """Σ 1, which is n (1 − γ)"""
    extra_outcomes: int
    """Σ |∂(u)| − 1"""
    mixed_pairs: int
    """Σ s − s_d(u), which is n² times the conditional Liang entropy"""
    jaccard: float
    """Σ 1 − s_d(u) / s, which is n times the Jaccard distance"""
    r: float
    """Σ 1 − max_j s_j² / s², which is n (1 − R)"""
    rn: float
    """Σ 1 − Σ_j s_j² / s³, which is n (1 − RN)"""


class Approximation(NamedTuple):
    """The sizes of a decision class and of its lower and upper approximations (Pawlak 1982)."""

    rows: int
    lower_rows: int
    upper_rows: int


class Granules(Protocol):
    """The granules under some columns."""

    @property
    def impurity(self) -> Impurity: ...

    def refined(self, columns: Sequence[str]) -> Self:
        """The granules under more columns."""

    def each(self, function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        """Do work that refines these granules, on several cores if that pays. Do not nest it."""

    def same_shares(self, finer: Self) -> bool:
        """Say exactly whether each row has the same s_d(u) / s here as under more columns."""

    def approximations(self) -> Mapping[str | None, Approximation]:
        """By the text of each decision."""


AnyGranules = TypeVar("AnyGranules", bound=Granules)
