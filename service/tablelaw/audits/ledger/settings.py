"""Settings of the ledger tests."""

from decimal import Decimal
from typing import Annotated

from pydantic import Field

from tablelaw.settings import Settings


class LedgerSettings(Settings):
    amount: str
    """The column of amounts. Payments are positive, and credit notes negative."""
    date: str | None = None
    party: str | None = None
    """Who is paid, such as a vendor's number."""
    document: str | None = None
    """The number of the invoice or cheque."""
    account: str | None = None
    """Who pays, such as a card or a buyer."""
    limits: tuple[Annotated[Decimal, Field(gt=0, max_digits=22, decimal_places=4)], ...] = Field(
        default=(), max_length=20
    )
    """Amounts above which a purchase needs approval."""
    split_days: int = Field(default=1, ge=1, le=366)
    """The parts of a split purchase lie within this many consecutive days."""
    max_groups: int = Field(default=10_000, ge=1, le=100_000)
    """The most groups to list for each test; all are counted."""


class AdHocLedger(LedgerSettings):
    """Tests that someone is waiting for, so that a wrong setting is an error."""

    whole_rows: bool = False
