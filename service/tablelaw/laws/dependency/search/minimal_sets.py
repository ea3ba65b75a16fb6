"""What a search finds."""

from dataclasses import dataclass

from tablelaw.budget import Budget
from tablelaw.compute.counts import ColumnSets, Integers
from tablelaw.errors import LimitError

_FEW_RESULTS = 10_000
# Most of it is taken while the store notes each result as news.
_BYTES_PER_RESULT = 1000


@dataclass(frozen=True, slots=True)
class MinimalSets:
    """`determinants[i] → dependents[i]` was accepted, and no proper subset was. Smallest first."""

    determinants: ColumnSets
    dependents: Integers
    complete_level: int | None = None
    """If the budget ran out, the size up to which nothing is missing; -1 if there is none."""
    limit: LimitError | None = None


def require_memory_for_sets(count: int, width: int, budget: Budget) -> None:
    """Refuse more results than can be measured, ranked and published.

    A few always fit: the allocator may keep what a search has freed, and they must not be lost.
    """
    if count > _FEW_RESULTS:
        budget.require_memory(count * (_BYTES_PER_RESULT + 40 * (width // 64 + 1)))
