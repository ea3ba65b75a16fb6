"""What the store remembers of a table, and how a new result compares with it."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from secrets import token_bytes
from typing import TYPE_CHECKING, Any, Literal

from tablelaw.findings.evidence import Rule
from tablelaw.findings.identity import RowKey, Subject

if TYPE_CHECKING:
    from tablelaw.laws.protocols import Law

ChangeName = Literal["new", "worse", "better", "broken", "gone"]
Severity = Literal["alert", "info"]

_GRAVITY = ("broken", "worse", "gone", "new", "better")
_CHECKED_KINDS = ("table", "rule", "audit")


@dataclass(frozen=True, slots=True)
class Digest:
    """Stands in for a cell value. Without the key, trying the likely values reveals nothing."""

    key: bytes = field(default_factory=token_bytes, repr=False)

    def __call__(self, column: str, text: str) -> str:
        if self.is_digest(text):
            return text
        message = f"{column}\0{text}".encode(errors="surrogatepass")
        return "hidden:" + hashlib.blake2b(message, key=self.key, digest_size=12).hexdigest()

    @staticmethod
    def is_digest(text: str) -> bool:
        return re.fullmatch("hidden:[0-9a-f]{24}", text) is not None


@dataclass(frozen=True, slots=True)
class PreviousRun:
    """What earlier runs, and the people who read them, have left for a table."""

    rules: Sequence[Rule] = ()
    """The accepted ones."""
    tracked: Sequence["Law"] = ()
    """The discovered laws to measure again. Their cell values may be digests."""
    audited: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The dependents of each audit."""
    digest: Digest = field(default_factory=Digest)
    watch_state: Mapping[str, Any] | None = None


# A first result may bring a million of them, and a frozen one takes four times as long to make.
@dataclass(slots=True)
class Change:
    """News about a finding, a column or a table. An error is a share of the rows."""

    finding_id: str
    kind: str
    label: str
    change: ChangeName
    error_before: float | None = None
    error_after: float | None = None
    detail: str | None = None
    severity: Severity = "info"
    columns: tuple[str, ...] = ()
    """Those that it is about, by which the alerts of one cause are told from the others."""

    @property
    def priority(self) -> int:
        """Readers are shown the lowest first: alerts, and among equals the checks and the worst."""
        tier = 2 * (self.severity != "alert") + (self.kind not in _CHECKED_KINDS)
        return tier * len(_GRAVITY) + _GRAVITY.index(self.change)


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
    detail: str
    severity: str


@dataclass(frozen=True, slots=True)
class Published:
    """`changes` leaves out muted findings. On a table's `first` result everything is new."""

    source: str
    table_name: str
    attempt_id: int
    checks: Mapping[str, Verdict]
    """By the signature of each rule or audit."""
    changes: Sequence[Change]
    first: bool
    current: bool
    """The `current_*` views show its discoveries."""
    digest: Digest
    muted: Collection[str] = ()
    """The ids of the table's findings that are muted as a whole."""

    @property
    def verdicts(self) -> list[Verdict]:
        return list(self.checks.values())

    def finding_id(self, law: "Law") -> str:
        return law.concealed_subject(self.digest).finding_id(self.source, self.table_name)


@dataclass(frozen=True, slots=True)
class StoredSuspect:
    row_key: RowKey
    column_name: str
    reason: str


@dataclass(frozen=True, slots=True)
class StoredFinding:
    """A current finding, with the `recipe` by which its table was read."""

    finding_id: str
    run_id: int
    job: str
    source: str
    table_name: str
    recipe: Mapping[str, Any]
    subject: Subject
    digest: Digest
    law: "Law | None" = None
    """Of a discovery or a rule. The cell values of a discovery may be digests."""
    rule: Rule | None = None
    audit: str | None = None
    violating_rows: int | None = None
