"""Results of the rough-set analysis of a decision table.

Cell values appear as the source's text for them, an interval as `[10, 20)`, and NULL as None.
"""

from dataclasses import dataclass
from typing import Literal

from tablelaw.findings.identity import RowKey

Role = Literal["core", "reductive", "redundant", "unknown"]
RuleKind = Literal["certain", "possible", "association"]


@dataclass(frozen=True, slots=True)
class DecisionClass:
    """The rows with one value of the decision, and the sizes of their approximations."""

    value: str | None
    row_count: int
    lower_rows: int
    upper_rows: int
    boundary_rows: int
    quality: float
    """lower_rows / row_count"""


@dataclass(frozen=True, slots=True)
class DecisionAttribute:
    column_name: str
    role: Role
    """`unknown` if it is in none of the reducts found, and these are not all."""
    significance: float | None
    """What γ loses without it; None without a decision."""
    cuts: tuple[str, ...] | None = None
    """The numbers at which it was cut into intervals, if it was."""


@dataclass(frozen=True, slots=True)
class Reduct:
    columns: tuple[str, ...]
    greedy: bool = False
    """The one that the greedy procedure finds."""


@dataclass(frozen=True, slots=True)
class InconsistentRow:
    """A row outside the positive region."""

    row_key: RowKey
    value: str | None
    possible_values: tuple[str | None, ...]
    """Its generalized decision: the values of the rows that the conditions cannot tell from it."""


@dataclass(frozen=True, slots=True)
class DecisionRule:
    """Where `premise` holds, `column_name` has `value` in `support` rows."""

    kind: RuleKind
    columns: tuple[str, ...]
    """The columns of the premise."""
    premise: str
    """In words, such as `size = 'full' and 10 ≤ age < 20`."""
    premise_sql: str
    column_name: str
    value: str | None
    label: str
    """The whole rule in words."""
    support: int
    certainty: float
    """support / rows that meet the premise; an association rule's confidence."""
    coverage: float
    """support / rows with the value"""


@dataclass(frozen=True, slots=True)
class TreeNode:
    """Nodes are numbered from 0, the root, in the order in which the tree is printed."""

    node: int
    parent: int | None
    depth: int
    branch: str | None
    """The test that leads here from the parent, in words."""
    split_column: str | None
    """None in a leaf."""
    gain: float | None
    entropy: float
    prediction: str | None
    row_count: int
    correct_rows: int


@dataclass(frozen=True, slots=True)
class DecisionTree:
    """Grown on all rows. The accuracies are those of trees grown without `held_out_rows`."""

    nodes: tuple[TreeNode, ...]
    key_columns: tuple[str, ...]
    """Left out because they are keys."""
    pruned_columns: tuple[str, ...]
    """Left out because another condition determines them."""
    held_out_rows: int
    accuracy: float | None
    unpruned_accuracy: float | None
    """With `pruned_columns` allowed back in."""


@dataclass(frozen=True, slots=True)
class Distance:
    """How differently two sets of columns group the rows, and the Liang entropy of each."""

    left_columns: tuple[str, ...]
    right_columns: tuple[str, ...]
    jaccard: float
    liang: float
    left_entropy: float
    right_entropy: float


@dataclass(frozen=True, slots=True)
class DecisionResult:
    """Without a decision the criterion is `absolute`, and the measures are None."""

    decision: str | None
    criterion: str
    missing: str = "value"
    conditions: tuple[str, ...] = ()
    reason: str | None = None
    """What a limit kept from being done. Everything that is reported is exact all the same."""
    row_count: int = 0
    """With wildcards, rows without a decision are set aside and not counted."""
    positive_rows: int | None = None
    gamma: float | None = None
    r: float | None = None
    rn: float | None = None
    jaccard: float | None = None
    """The Jaccard distance between the conditions with and without the decision."""
    liang: float | None = None
    """The conditional Liang entropy of the decision."""
    complete: bool = False
    """`reducts` are all that there are."""
    rules_complete: bool = False
    """No rule was held back by `max_rules`."""
    case_sql: str | None = None
    """The decision rules as an SQL CASE expression."""
    classes: tuple[DecisionClass, ...] = ()
    attributes: tuple[DecisionAttribute, ...] = ()
    reducts: tuple[Reduct, ...] = ()
    inconsistent_rows: tuple[InconsistentRow, ...] = ()
    rules: tuple[DecisionRule, ...] = ()
    distances: tuple[Distance, ...] = ()
    tree: DecisionTree | None = None

    @property
    def core(self) -> tuple[str, ...]:
        return tuple(a.column_name for a in self.attributes if a.role == "core")
