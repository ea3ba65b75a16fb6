"""What the searches for wrong cells take and return."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

Cell = str | None
Tally = Mapping[tuple[Cell, ...], int]
"""The number of rows for each combination of a determinant's values and then its dependent's."""

LIKELY = 0.5
"""A cell is reported if it is at least this likely to be wrong."""

MISSING, PLACEHOLDER, STRAY = "missing value", "placeholder", "stray value"

_NO_VALUE = frozenset(
    {"", "-", "--", "?", "??", "na", "n/a", "n.a.", "#n/a", "nan", "null", "(null)", "\\n"}
    | {"#value!", "#ref!", "#div/0!", "undefined"}
)


@dataclass(frozen=True, slots=True)
class Doubt:
    reason: str
    confidence: float
    expected: str | None = None


Doubts = dict[Cell, Doubt]
"""The doubted values of one column, among which may be NULL."""


@dataclass(frozen=True)
class Values:
    """How many rows have each value of a column, as the source spells it."""

    kind: str
    counts: dict[str, int]
    nulls: int = 0
    unreadable: bool = False
    """It is a file's, and some of its cells do not have its kind."""
    scale: float = 1
    """The rows of the table for each row that was counted."""

    @cached_property
    def filled(self) -> int:
        return sum(self.counts.values())

    @cached_property
    def fractional(self) -> bool:
        inexact = self.kind in ("decimal", "float")
        return inexact and any(value.partition(".")[2].strip("0") for value in self.counts)

    def rows_with(self, value: Cell) -> int:
        """Estimate it for the whole table."""
        return round(self.scale * (self.nulls if value is None else self.counts.get(value, 0)))


def is_missing(value: Cell) -> bool:
    """Whether it is NULL, or a common spelling of NULL."""
    return value is None or value.strip().casefold() in _NO_VALUE


def likeliest(*found: Doubts) -> Doubts:
    """Keep the strongest doubt of each value, with an expected value if a likely one gives it."""
    merged: Doubts = {}
    for doubts in found:
        for value, doubt in doubts.items():
            other = merged.setdefault(value, doubt)
            if other is not doubt:
                best = max(other, doubt, key=_helpfulness)
                confidence = max(other.confidence, doubt.confidence)
                merged[value] = Doubt(best.reason, confidence, best.expected)
    return merged


def likely(doubts: Doubts) -> Doubts:
    return {value: doubt for value, doubt in doubts.items() if doubt.confidence >= LIKELY}


def _helpfulness(doubt: Doubt) -> tuple[bool, float]:
    return doubt.confidence >= LIKELY and doubt.expected is not None, doubt.confidence


def excess_of_rare(counts: Iterable[int], honest: float) -> dict[int, float]:
    """For each count, return the share of such rare values that a clean column would not have.

    Counts are binned by powers of two. Real categories fill the bins evenly (Fisher's log series)
    or ever more towards the rare end (Zipf's law), so the bins above predict each bin. Errors add
    a heap of rare values to that. Each bin is allowed `honest` further values.
    """
    listed = list(counts)
    bins = Counter(count.bit_length() for count in listed)

    def excess(at: int) -> float:
        near, far = bins[at + 1] + bins[at + 2], bins[at + 3] + bins[at + 4]
        growth = min(max((near + 1) / (far + 1), 1), 4) ** 0.75
        return max(0.0, 1 - (near / 2 + honest) * growth / bins[at])

    shares = {at: excess(at) for at in list(bins)}
    return {count: shares[count.bit_length()] for count in set(listed)}
