"""Settings of discovery."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from tablelaw.findings.laws import Measured
from tablelaw.settings import Settings, Share


class DiscoverySettings(Settings):
    max_error: Share = Decimal("0.05")
    """The share of rows that may break a dependency or a key."""
    max_lhs: int = Field(default=3, ge=0)
    """The most columns in a determinant or a key; 0 means no limit."""
    keep: Literal["useful", "all"] = "useful"
    """What a person wants to read, or every minimal dependency and key."""
    tolerance: Share | None = None
    """Also find the tolerance dependencies at this relative tolerance."""

    def allows(self, measured: Measured) -> bool:
        return measured.violating_rows <= self.max_error * measured.compared_rows
