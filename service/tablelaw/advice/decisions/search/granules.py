"""Defines what the search for reducts asks: how mixed the decisions in a table's granules are.

A row's granule under columns B is the set S_B(u) of rows that B cannot tell from it: its
equivalence class, or with wildcards its tolerance class (Kryszkiewicz 1998). Below, s is the
size of that set and s_j its rows with decision j.
"""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, takewhile
from typing import NamedTuple, Protocol

from tablelaw.compute.counts import Integers
from tablelaw.compute.kernels import Result

Columns = tuple[str, ...]


class Impurity(NamedTuple):
    """Holds sums over the rows u whose granule is mixed. The integers never rise when B grows."""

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
    """Holds the sizes of a decision class and of its two approximations (Pawlak 1982)."""

    rows: int
    lower_rows: int
    upper_rows: int


class Granules(Protocol):
    """Describes the granules under some columns."""

    @property
    def impurity(self) -> Impurity: ...

    @property
    def exact_jaccard(self) -> Fraction:
        """Return `Impurity.jaccard` without rounding, for a table without wildcards."""

    def refined(self, columns: Sequence[str]) -> "Granules":
        """Return the granules under more columns."""

    def each(
        self, function: Callable[["Granules"], Result], extensions: Sequence[Columns]
    ) -> list[Result]:
        """Call `function` on the refinement by each extension. Do not nest it.

        This is faster than one by one, the more so if neighbours start with the same columns.
        """

    def approximations(self) -> Mapping[str | None, Approximation]:
        """Return the approximations of each decision, by its text."""


def by_label(
    sizes: Integers, label: Callable[[int], str | None]
) -> dict[str | None, Approximation]:
    """Read a row of sizes for each code of the decision."""
    return {label(code): Approximation(*row) for code, row in enumerate(sizes.tolist()) if row[0]}


def common_start(extensions: Sequence[Columns]) -> tuple[Columns, list[Columns]]:
    """Return the columns that they all start with, and the rest of each."""
    alike = takewhile(lambda names: len(set(names)) == 1, zip(*extensions, strict=False))
    start = tuple(names[0] for names in alike)
    return start, [extension[len(start) :] for extension in extensions]


def branches(extensions: Sequence[Columns]) -> list[list[Columns]]:
    """Return the runs of extensions that start with the same column."""
    return [list(run) for _, run in groupby(extensions, lambda extension: extension[:1])]
