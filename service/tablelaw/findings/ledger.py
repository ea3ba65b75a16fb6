"""What the ledger tests find. `amount` and `details` hold cell values; nothing else does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from tablelaw.findings.identity import RowKey, Subject

if TYPE_CHECKING:
    import pyarrow as pa

LEDGER_KIND = "ledger_group"
NOT_RUN = "The ledger tests did not run"
"""The reason of a job's table has these words if any of its tests failed or was cut short."""
TITLES = {
    "duplicate": "Duplicate payments",
    "near_duplicate": "Near duplicates",
    "split": "Split purchases",
    "outsized": "Outsized payments",
    "gap": "Gaps and repeats",
    "digits": "Digits",
}


@dataclass(frozen=True, slots=True)
class LedgerRow:
    row_key: RowKey
    amount: Decimal | None


@dataclass(frozen=True, slots=True)
class LedgerGroup:
    """Rows that an auditor should look at together. `rows` holds the first of a large group."""

    subject: Subject
    rank: int
    score: float
    row_count: int
    reason: str
    details: str
    amount: Decimal | None
    """The money at stake."""
    rows: Sequence[LedgerRow]

    def told(self, values: bool) -> str:
        return f"{self.reason}: {self.details}" if values and self.details else self.reason


@dataclass(frozen=True, slots=True)
class LedgerTest:
    """`groups` holds the first of `group_count`, which is None if the test did not run."""

    test: str
    group_count: int | None = None
    note: str | None = None
    """Why it did not run, or what it found besides groups."""
    groups: Sequence[LedgerGroup] = ()
    source_rows: "pa.Table | None" = field(default=None, repr=False, compare=False)
    """If they were asked for, the whole row for each of the groups' `rows`, in their order."""


@dataclass(frozen=True, slots=True)
class DigitShare:
    """How many amounts of 10 or more begin with two digits, beside Benford's law."""

    digits: int
    row_count: int
    observed_share: float
    expected_share: float


@dataclass(frozen=True, slots=True)
class LedgerResult:
    table_name: str
    scope: Mapping[str, Any]
    """The settings that chose the rows and steered the tests."""
    row_count: int
    amount: Decimal
    """The control total, which is the sum of all amounts."""
    tests: Mapping[str, LedgerTest]
    digits: Sequence[DigitShare] = ()
    notes: Sequence[str] = ()

    @property
    def mean_absolute_deviation(self) -> float | None:
        return mean_absolute_deviation(self.digits) if self.digits else None


def mean_absolute_deviation(digits: Sequence[DigitShare]) -> float:
    return sum(abs(each.observed_share - each.expected_share) for each in digits) / len(digits)
