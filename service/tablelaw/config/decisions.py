"""Settings of the rough-set analyses and of schema advice."""

from typing import Literal

from tablelaw.config.base import ColumnNames, Settings


class DecisionSettings(Settings):
    decision: str | None = None
    """The outcome to explain. Without one, the reducts are absolute."""
    conditions: ColumnNames | None = None
    criterion: Literal["positive_region", "generalized_decision", "jaccard", "liang"] = (
        "positive_region"
    )
    missing: Literal["value", "wildcard"] = "value"


class NormalizeSettings(Settings):
    """Schema advice for a table."""
