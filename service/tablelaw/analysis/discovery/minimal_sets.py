"""What a search finds."""

from dataclasses import dataclass

from tablelaw.analysis.counts import ColumnSets, Integers
from tablelaw.errors import LimitError


@dataclass(frozen=True, slots=True)
class MinimalSets:
    """`determinants[i] → dependents[i]` was accepted, and no proper subset was. Smallest first."""

    determinants: ColumnSets
    dependents: Integers
    complete_level: int | None = None
    """If the budget ran out, the size up to which nothing is missing; -1 if there is none."""
    limit: LimitError | None = None


def bytes_to_measure(count: int, width: int) -> int:
    """What so many results will take while they are measured and ranked."""
    return count * (320 + 40 * (width // 64 + 1))
