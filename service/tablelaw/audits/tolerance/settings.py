"""Settings of a tolerance audit."""

from decimal import Decimal
from typing import Self

from pydantic import Field, model_validator

from tablelaw.settings import ColumnNames, Duration, Settings, Share


class ToleranceSettings(Settings):
    relative: Share | None = None
    """A share of the larger of two numbers."""
    absolute: Decimal | None = Field(default=None, ge=0, max_digits=38)
    """A difference in the column's own unit."""
    within: Duration | None = None
    """A difference between dates or times."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        if [self.relative, self.absolute, self.within].count(None) != 2:
            raise ValueError("give exactly one of relative, absolute and within")
        return self

    @property
    def is_zero(self) -> bool:
        return not (self.relative or self.absolute or self.within)


class AuditSettings(Settings):
    name: str = Field(min_length=1)
    determinant: ColumnNames = ()
    """Rows within tolerance on all of these are close."""
    dependent: ColumnNames | None = Field(default=None, min_length=1)
    """Default: every numeric column that is not key, identifier, determinant or same."""
    tolerance: Share = Decimal("0.01")
    """The relative tolerance of numbers. Identifiers such as vendor_no must be equal."""
    tolerances: dict[str, ToleranceSettings] = Field(default_factory=dict)
    """Tolerances of single columns."""
    same: ColumnNames = ()
    """Only rows that are equal on these are compared."""
    min_score: float = Field(default=3.5, gt=0, allow_inf_nan=False)
    """A row is flagged when its score passes this."""
    max_pairs: int = Field(default=1000, ge=0, le=1_000_000)
    """The most pairs to store for each dependent."""
    max_rows: int = Field(default=100_000, ge=0, le=1_000_000)
    """The most flagged rows to store for each dependent; all are counted."""
    strict: bool = False
    """Fail on any violating pair, flagged or not."""

    @model_validator(mode="after")
    def _one_role_each(self) -> Self:
        if not (self.determinant or self.same):
            raise ValueError("give determinant or same, to say which rows are compared")
        names = [*self.determinant, *self.same, *(self.dependent or ())]
        if len(set(names)) < len(names):
            raise ValueError("a column may be only one of determinant, same and dependent")
        return self
