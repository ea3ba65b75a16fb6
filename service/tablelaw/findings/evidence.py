"""Declared rules, suspect cells and remarks on columns.

`observed` and `expected` are cell values as text; the store drops them unless the job says
`evidence: values`. A `fingerprint` is a digest of the values concerned, by which a mute lapses.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, Literal

from tablelaw.findings.identity import Nulls, RowKey, Subject
from tablelaw.findings.laws import row_fingerprint
from tablelaw.words import counted

if TYPE_CHECKING:
    from tablelaw.laws.protocols import Law


@dataclass(frozen=True, slots=True)
class Rule:
    """A law that runs must pass, whether it was declared or accepted."""

    law: "Law"
    max_error: Decimal = Decimal(0)
    where: str | None = None
    name: str | None = None
    severity: Literal["error", "warn"] = "error"
    discovery_id: str | None = None
    """The id of the discovery that it was accepted from."""

    @property
    def nulls(self) -> Nulls | None:
        """How a dependency or a key treats NULL."""
        return getattr(self.law, "nulls", None) if self.law.subject.terms is None else None

    @property
    def label(self) -> str:
        # The filter is not spelled out, as its literals would reach alerts and logs.
        return self.name or self.law.label() + " in the selected rows" * bool(self.where)

    @property
    def subject(self) -> Subject:
        """A named rule keeps its id through any edit, and another through one of `max_error`."""
        if self.name is not None:
            return Subject("rule", (), terms=self.name, text=self.label)
        own = replace(self.law.subject, kind="rule", text=self.label)
        if self.nulls is not None and self.where is None:
            return own
        terms = [self.law.kind, self.law.definition(), self.where]
        return replace(own, terms=json.dumps(terms, sort_keys=True))

    @property
    def signature(self) -> str:
        """Tells it from every other check of its table."""
        settings = [] if self.name else [float(self.max_error), self.nulls]
        return json.dumps([*self.subject.identity, *settings])


@dataclass(frozen=True, slots=True)
class WitnessedRow:
    """A row that breaks a dependency or a key, as read from the source. It is never stored.

    The witness is a row of the same class that may stay. It has the same `values`, but `expected`
    for the dependent. Both names are empty for a view with no key. A table may have half a million
    of these, so they hold tuples, and share the names of their parts.
    """

    key_parts: tuple[str, ...]
    row: tuple[int | bool | str | None, ...]
    witness: tuple[int | bool | str | None, ...]
    columns: tuple[str, ...]
    cells: tuple[str | None, ...]
    expected: str | None
    class_rows: int
    majority_rows: int

    @property
    def row_key(self) -> RowKey:
        return dict(zip(self.key_parts, self.row, strict=True))

    @property
    def witness_key(self) -> RowKey:
        return dict(zip(self.key_parts, self.witness, strict=True))

    @property
    def values(self) -> Mapping[str, str | None]:
        return dict(zip(self.columns, self.cells, strict=True))

    @property
    def fingerprint(self) -> str:
        return row_fingerprint(self.row_key, self.values)


@dataclass(frozen=True, slots=True)
class Violation:
    row_key: RowKey
    fingerprint: str
    witness_key: RowKey | None = None
    observed: str | None = None
    expected: str | None = None


@dataclass(frozen=True, slots=True)
class RuleResult:
    """`passed` is before any mute; it is None, with a `reason`, if the check could not be made.

    `violations` holds the first of the violating rows, up to a cap; none for a view with no key.
    """

    rule: Rule
    passed: bool | None
    reason: str | None = None
    violating_rows: int | None = None
    compared_rows: int | None = None
    violations: tuple[Violation, ...] = ()
    measured: str | None = None
    """What was found, in words, for a law that is not broken row by row."""

    @property
    def detail(self) -> str:
        if self.passed is None:
            return f"not checked: {self.reason}"
        broken = self.violating_rows and f"broken by {counted(self.violating_rows, 'row')}"
        return self.measured or broken or "holds"


@dataclass(frozen=True, slots=True)
class Suspect:
    """A cell that is probably wrong.

    Its `subject` is the law or rule that it breaks, or else names its column. Under a dependency it
    may lie in the determinant, if that explains more; nothing is `expected` then.
    """

    subject: Subject
    row_key: RowKey
    column_name: str
    confidence: float
    """The estimated chance that it is wrong."""
    witness_key: RowKey | None
    fingerprint: str
    observed: str | None = None
    expected: str | None = None
    reason: str = ""
    """Why it is doubted, in words that hold no cell value."""


def cell_name(suspect: Suspect) -> tuple[object, ...]:
    return *suspect.row_key.values(), suspect.column_name


@dataclass(frozen=True, slots=True)
class Observation:
    """Something said once about columns, or about the file that they were read from."""

    kind: Literal[
        "equivalent_columns",
        "calendar_parts",
        "duplicate_rows",
        "amounts_as_text",
        "unreadable_cells",
        "file_notice",
        "units_as_text",
        "placeholders",
        "free_text",
        "exceptions",
    ]
    columns: tuple[str, ...]
    message: str
    row_count: int | None = None
