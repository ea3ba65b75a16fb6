"""What the searches for wrong cells take and return."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

Cell = str | None
GroupCounts = Mapping[tuple[Cell, ...], int]
"""The number of rows for each combination of a determinant's values and then its dependent's."""

LIKELY = 0.5
"""A value counts as a fault if it is at least this likely to be wrong."""
MIN_CONFIDENCE = 0.4
"""A row that is surely wrong in one of two cells gives each a little less than a half."""
MAX_SUSPECTS = 10_000
"""Cells kept for a table, the most certain first."""
STRICT_ERROR, USUAL_ERROR = 0.03, 0.002
"""The share of exceptions at which a rule, or a tendency, is as likely at fault as they are."""

LONGEST_TEXT = 250
"""A longer value is cut, and ends in its digest."""
MOSTLY = 0.8
NUMBERS, DATES = ("integer", "decimal", "float"), ("date", "timestamp")
MISSING, PLACEHOLDER, STRAY = "missing value", "placeholder", "stray value"
OUT_OF_SEQUENCE, VARIANT = "out of sequence", "variant"

_NO_VALUE = frozenset(
    {"", ".", "-", "--", "?", "??", "na", "n/a", "n.a.", "#n/a", "nan", "null", "(null)", "\\n"}
    | {"#value!", "#ref!", "#div/0!", "undefined"}
)


@dataclass(frozen=True, slots=True)
class Fault:
    reason: str
    confidence: float
    expected: str | None = None

    @property
    def is_wrong_value(self) -> bool:
        """A variant is the right value in another spelling, and so is no sign of other errors."""
        return self.reason != VARIANT


Faults = dict[Cell, Fault]
"""The suspect values of one column, among which may be NULL."""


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
    def are_amounts(self) -> bool:
        """They have fractions, or are numbers that hardly repeat."""
        if self.kind in NUMBERS and len(self.counts) > MOSTLY * self.filled * self.scale:
            return True
        inexact = self.kind in ("decimal", "float")
        return inexact and any(value.partition(".")[2].strip("0") for value in self.counts)

    def rows_with(self, value: Cell) -> int:
        """Estimate it for the whole table."""
        return round(self.scale * (self.nulls if value is None else self.counts.get(value, 0)))


def is_missing(value: Cell) -> bool:
    """Whether it is NULL, or a common spelling of NULL. Nan is a name."""
    return value is None or (value.strip().casefold() in _NO_VALUE and value != "Nan")


def likeliest(*found: Faults) -> Faults:
    """Keep the likeliest fault of each value, with an expected value if a likely one gives it."""
    merged: Faults = {}
    for faults in found:
        for value, fault in faults.items():
            other = merged.setdefault(value, fault)
            if other is not fault:
                best = max(other, fault, key=_helpfulness)
                confidence = max(other.confidence, fault.confidence)
                merged[value] = Fault(best.reason, confidence, best.expected)
    return merged


def likely(faults: Faults) -> Faults:
    return {value: fault for value, fault in faults.items() if fault.confidence >= LIKELY}


def _helpfulness(fault: Fault) -> tuple[bool, float]:
    return fault.confidence >= LIKELY and fault.expected is not None, fault.confidence


def excess_of_rare(counts: Iterable[int], allowance: float) -> dict[int, float]:
    """For each count, return the share of such rare values that a clean column would not have.

    Counts are binned by powers of two. Real categories fill the bins evenly (Fisher's log series)
    or ever more towards the rare end (Zipf's law), so the bins above predict each bin. Errors add
    a heap of rare values to that. Each bin is allowed `allowance` values more.
    """
    listed = list(counts)
    bins = Counter(count.bit_length() for count in listed)

    def excess(at: int) -> float:
        near, far = bins[at + 1] + bins[at + 2], bins[at + 3] + bins[at + 4]
        growth = min(max((near + 1) / (far + 1), 1), 4) ** 0.75
        return max(0.0, 1 - (near / 2 + allowance) * growth / bins[at])

    shares = {at: excess(at) for at in list(bins)}
    return {count: shares[count.bit_length()] for count in set(listed)}
