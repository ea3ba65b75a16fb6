"""Settings of one table: what to read, and what to look for."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tablelaw.config.audits import AuditSettings
from tablelaw.config.base import ColumnNames, Settings, Share, switch
from tablelaw.config.decisions import DecisionSettings, NormalizeSettings


class DiscoverySettings(Settings):
    max_error: Share = Decimal("0.05")
    """The share of rows that may break a dependency or a key."""
    max_lhs: int = Field(default=3, ge=0)
    """The most columns in a determinant or a key; 0 means no limit."""
    keep: Literal["useful", "all"] = "useful"
    """What a person wants to read, or every minimal dependency and key."""
    tolerance: Share | None = None
    """Also find the tolerance dependencies at this relative tolerance."""


Discovery = Annotated[
    DiscoverySettings | None,
    BeforeValidator(switch, json_schema_input_type=DiscoverySettings | bool),
]
Normalize = Annotated[
    NormalizeSettings | None,
    BeforeValidator(switch, json_schema_input_type=NormalizeSettings | bool),
]


class RuleSettings(Settings):
    determinant: ColumnNames | None = None
    dependent: str | None = None
    unique: ColumnNames | None = None
    """Columns that no two rows may share."""
    max_error: Share = Decimal(0)
    """The share of rows that may break the rule."""
    nulls: Literal["equal", "ignore"] = "equal"
    """`ignore` drops rows with a NULL in any of the rule's columns."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        dependency = [self.determinant is not None, self.dependent is not None]
        if any(dependency) if self.unique else not all(dependency):
            raise ValueError("give either determinant and dependent, or unique")
        if self.dependent in (self.determinant or ()):
            raise ValueError("the dependent is part of the determinant, so the rule cannot fail")
        return self


class TableSettings(Settings):
    name: str = Field(min_length=1)
    """A table or a pattern. A part with a dot in it goes in double quotes."""
    key: ColumnNames = ()
    """The columns that name a row. Default: the primary key, else the row's place."""
    exclude: ColumnNames = ()
    """Columns to leave out."""
    where: str | None = None
    """An SQL filter; {run_date} becomes a DATE."""
    computed: dict[str, str] = Field(default_factory=dict)
    """More columns, as SQL expressions."""
    discovery: Discovery = DiscoverySettings.model_construct()
    """Overrides the job's settings, key by key; false turns discovery off."""
    rules: tuple[RuleSettings, ...] = ()
    audits: tuple[AuditSettings, ...] = ()
    decisions: tuple[DecisionSettings, ...] = ()
    normalize: Normalize = None

    @model_validator(mode="after")
    def _audits_named_apart(self) -> Self:
        if len({audit.name for audit in self.audits}) < len(self.audits):
            raise ValueError("two audits have the same name")
        return self
