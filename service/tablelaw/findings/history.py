"""What the store remembers of a table, and how a new result compares with it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from tablelaw.findings.dependencies import Tracked
from tablelaw.findings.evidence import Rule
from tablelaw.findings.identity import Nulls, Subject

ChangeName = Literal["new", "worse", "better", "broken", "gone"]
# The order in which a reader is shown changes.
GRAVITY = {"broken": 0, "worse": 1, "gone": 2, "new": 3, "better": 4}


@dataclass(frozen=True, slots=True)
class Memory:
    """The rules accepted for a table, and the findings to measure again."""

    rules: Sequence[Rule] = ()
    tracked: Sequence[Tracked] = ()


@dataclass(frozen=True, slots=True)
class Change:
    """News about a finding, a column or a table. An error is a share of the rows."""

    finding_id: str
    kind: str
    label: str
    change: ChangeName
    error_before: float | None = None
    error_after: float | None = None
    detail: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """A rule or an audit once mutes are counted. `passed` is None if it was not checked."""

    finding_id: str
    kind: str
    label: str
    audit: str | None
    passed: bool | None
    muted: bool
    open_rows: int | None
    muted_rows: int
    reason: str | None


@dataclass(frozen=True, slots=True)
class Published:
    """`verdicts` follow the result's rules, then its audits, then checks it did not list.

    `changes` leaves out muted findings. On a table's `first` result everything is new.
    """

    table_name: str
    verdicts: Sequence[Verdict]
    changes: Sequence[Change]
    first: bool


@dataclass(frozen=True, slots=True)
class StoredFinding:
    """A current finding, with the `recipe` by which its table was read."""

    finding_id: str
    run_id: int
    job: str
    source: str
    table_name: str
    subject: Subject
    nulls: Nulls
    audit: str | None
    violating_rows: int | None
    recipe: Mapping[str, Any]
