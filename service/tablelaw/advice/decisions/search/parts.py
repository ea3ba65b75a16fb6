"""Defines how the searches read a table's classes, in parts that each fit into memory."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Protocol, TypeVar

from tablelaw.advice.decisions.search.blocks import Blocks
from tablelaw.advice.decisions.search.classes import Classes, Codes
from tablelaw.budget import Budget

T = TypeVar("T")
Figure = Callable[[Blocks], Codes]
"""Gives a number for each class that depends only on its decision and its granule."""
OUTCOMES = "\0outcomes"
"""This column holds `Blocks.outcome_counts`. No column of a source has a NUL in its name."""


class Parts(Protocol):
    """Codes rise with their values, and mean the same in every part.

    On a cluster a function travels to the parts, so it and its result must pickle.
    """

    @property
    def sizes(self) -> Mapping[str, int]:
        """Each column's `Values.size`."""

    @property
    def wildcard(self) -> bool: ...

    def map(self, function: Callable[[Classes, Budget], T]) -> Iterator[T]:
        """Call `function` on each part, in any order. It must leave spelling to `labels`."""

    def labels(self, column: str, codes: Sequence[int]) -> list[str | None]:
        """Spell codes. A call may cost a query."""

    def projected(self, names: Sequence[str]) -> AbstractContextManager["Parts"]:
        """Return the distinct classes of some columns. Each part is sorted by their codes."""

    def annotated(
        self, name: str, figure: Figure, columns: Sequence[str], decision: str | None
    ) -> AbstractContextManager["Parts"]:
        """Add a column to the classes, with a figure of their granules under `columns`."""
