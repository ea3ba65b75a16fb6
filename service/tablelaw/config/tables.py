"""Settings of one table: what to read, and what to look for."""

from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, model_validator

from tablelaw.advice.settings import DecisionSettings, NormalizeSettings
from tablelaw.audits.tolerance.settings import AuditSettings
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.settings import ColumnNames, Settings, Share, switch
from tablelaw.sources.settings import ReadSettings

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


class TableSettings(ReadSettings):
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
