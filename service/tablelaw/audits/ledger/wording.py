"""Amounts and days as the ledger tests write them."""

from datetime import date, timedelta
from decimal import Decimal


def money(amount: Decimal | int) -> str:
    """Equal amounts are written alike, whatever their column's scale."""
    whole, _, fraction = f"{Decimal(amount):,f}".partition(".")
    return f"{whole}.{fraction.rstrip('0'):0<2}"


def days(first: int, last: int) -> str:
    start, end = (date(1970, 1, 1) + timedelta(days=each) for each in (first, last))
    return f"on {start}" if first == last else f"from {start} to {end}"
