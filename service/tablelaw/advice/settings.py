"""Settings of the rough-set analyses and of schema advice."""

import re
from decimal import Decimal
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from tablelaw.settings import ColumnNames, Settings, Share, switch

Proportion = Annotated[Decimal, Field(gt=0, le=1, decimal_places=18)]


class TreeSettings(Settings):
    max_nodes: int = Field(default=500, ge=1)
    """The tree grows, best split first, while it stays within this size."""
    max_error: Share = Decimal(0)
    """Above 0, also leave out a condition that another determines but for this share of rows."""
    holdout: Share = Decimal("0.3")
    """The share of rows on which accuracy is measured."""


class AssociationSettings(Settings):
    min_support: Proportion = Decimal("0.05")
    """The share of all rows that must bear a rule out."""
    min_confidence: Proportion = Decimal("0.95")
    """The share of the rows that meet its premise that must bear it out."""
    max_lhs: int = Field(default=2, ge=1)
    """The most columns in a premise."""


class DecisionSettings(Settings):
    decision: str | None = None
    """The outcome to explain. Without one, the reducts are absolute."""
    conditions: ColumnNames | None = None
    """Default: every other column that does not merely name a row."""
    criterion: Literal["positive_region", "generalized_decision", "jaccard", "liang"] = (
        "positive_region"
    )
    """What a reduct must preserve."""
    missing: Literal["value", "wildcard"] = "value"
    """Whether NULL is a value like any other, or may stand for any."""
    reducts: Literal["all", "greedy"] = "all"
    """`greedy` finds one reduct, which is quick on a wide table."""
    max_reducts: int = Field(default=1000, ge=1)
    """The search for all reducts stops at this many."""
    guide: Literal["gamma", "r", "rn", "jaccard", "liang"] | None = None
    """The measure by which the greedy procedure chooses."""
    cuts: dict[str, tuple[Decimal, ...] | Literal["supervised", "none"]] = Field(
        default_factory=dict
    )
    """Where to cut numeric columns. Default: supervised, for conditions with many values."""
    rules: Literal["short", "full", "all", "none"] = "short"
    """Shortened rules that cover the rows; unshortened ones; or every reduct of every row."""
    max_rules: int = Field(default=1000, ge=1)
    """The most premises of decision rules, and the most association rules."""
    max_rows: int = Field(default=1000, ge=0)
    """The most inconsistent rows to list."""
    associations: Annotated[
        AssociationSettings | None,
        BeforeValidator(switch, json_schema_input_type=AssociationSettings | bool),
    ] = None
    """Also find association rules between values."""
    tree: Annotated[
        TreeSettings | None, BeforeValidator(switch, json_schema_input_type=TreeSettings | bool)
    ] = None
    """Also grow a decision tree."""
    distances: tuple[ColumnNames, ...] = ()
    """Sets of columns; the distances between every two are measured."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.decision in (self.conditions or ()):
            raise ValueError("the decision cannot be one of its own conditions")
        if self.missing == "wildcard" and self.criterion == "jaccard":
            raise ValueError(
                "jaccard cannot define reducts with missing: wildcard, because the distance may "
                "then rise as well as fall when a column is added; use liang"
            )
        if self.missing == "wildcard" and self.guide in ("r", "rn"):
            raise ValueError("r and rn are not defined with missing: wildcard; use gamma or liang")
        if self.decision is None and (self.tree or "supervised" in self.cuts.values()):
            raise ValueError("a tree and supervised cuts need a decision")
        if self.decision is not None and self.cuts.get(self.decision) == "supervised":
            raise ValueError("the decision cannot supervise its own cuts; list them")
        if len(self.distances) == 1:
            raise ValueError("a distance needs two sets of columns")
        return self


def split_names(text: str) -> tuple[str, ...]:
    """Read column names separated by commas."""
    return tuple(name.strip() for name in text.split(",") if name.strip())


def _parsed(value: object) -> object:
    if not isinstance(value, str):
        return value
    sides = re.split("->|→", value)
    if len(sides) != 2:
        raise ValueError("write a dependency as 'a, b -> c'")
    return {"determinant": split_names(sides[0]), "dependent": split_names(sides[1])}


class DependencySettings(Settings):
    determinant: ColumnNames
    dependent: ColumnNames = Field(min_length=1)


GivenDependency = Annotated[
    DependencySettings, BeforeValidator(_parsed, json_schema_input_type=DependencySettings | str)
]


class NormalizeSettings(Settings):
    columns: ColumnNames | None = None
    """Default: all that can be profiled."""
    dependencies: tuple[GivenDependency, ...] | None = None
    """Start from these, written as `a, b -> c`, and not from those found in the data."""
    max_error: Share = Decimal(0)
    """Above 0, start from the dependencies that hold but for this share of rows."""
    tolerance: Share | None = None
    """Start from the tolerance dependencies at this relative tolerance."""
    max_lhs: int = Field(default=3, ge=0)
    """The most columns in a determinant that is looked for; 0 means no limit."""
    keep: Literal["useful", "all"] = "useful"
    """Start from the dependencies that chance does not explain, or from all that hold."""
    closures: tuple[ColumnNames, ...] = ()
    """Sets of columns whose closures are wanted."""
    implies: tuple[GivenDependency, ...] = ()
    """Dependencies to test for whether they follow."""

    @model_validator(mode="after")
    def _one_basis(self) -> Self:
        if self.dependencies is not None and (self.max_error or self.tolerance is not None):
            raise ValueError("max_error and tolerance find dependencies, so do not also list them")
        return self
