"""Settings of a tolerance audit."""

from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from tablelaw.config.base import ColumnNames, Duration, Settings, Share


class ToleranceSettings(Settings):
    relative: Share | None = None
    """A share of the larger of two numbers."""
    absolute: Decimal | None = Field(default=None, ge=0)
    """A difference in the column's own unit."""
    within: Duration | None = None
    """A difference between dates or times."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if [self.relative, self.absolute, self.within].count(None) != 2:
            raise ValueError("give exactly one of relative, absolute and within")
        return self


class AuditSettings(Settings):
    name: str = Field(min_length=1)
    determinant: ColumnNames = Field(min_length=1)
    """Rows within tolerance on all of these are close."""
    dependent: ColumnNames | None = None
    """Default: every numeric column that is not key, determinant or same."""
    tolerance: Share = Decimal("0.01")
    """The relative tolerance of numbers."""
    tolerances: dict[str, ToleranceSettings] = Field(default_factory=dict)
    """Tolerances of single columns."""
    same: ColumnNames = ()
    """Only rows that are equal on these are compared."""
    min_score: float = Field(default=3.5, gt=0)
    """A row is flagged when its score passes this."""
    max_pairs: int = Field(default=1000, ge=0)
    """The most pairs to store for each dependent."""
    strict: bool = False
    """Fail on any violating pair, flagged or not."""
