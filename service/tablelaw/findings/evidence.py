"""Declared rules, suspect cells and remarks on columns.

`observed` and `expected` are cell values as text; the store drops them unless the job says
`evidence: values`. A `fingerprint` is a digest of the values concerned, by which a mute lapses.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal

from tablelaw.findings.identity import Nulls, RowKey, Subject


@dataclass(frozen=True, slots=True)
class Rule:
    """A declared dependency, or uniqueness if the subject has no dependent."""

    subject: Subject
    max_error: Decimal = Decimal(0)
    nulls: Nulls = "equal"


@dataclass(frozen=True, slots=True)
class Offence:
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
    differing: tuple[str, ...] = ()
    """Of the further columns that were compared, those where the witness has another value."""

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
        spelled = json.dumps([self.row_key, self.values], sort_keys=True)
        return hashlib.blake2b(spelled.encode(), digest_size=8).hexdigest()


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


@dataclass(frozen=True, slots=True)
class Suspect:
    """A cell that differs from the clear majority of its class under `subject`.

    It may lie in the determinant, if that explains more; nothing is `expected` then.
    """

    subject: Subject
    row_key: RowKey
    column_name: str
    confidence: float
    witness_key: RowKey
    fingerprint: str
    observed: str | None = None
    expected: str | None = None


@dataclass(frozen=True, slots=True)
class Observation:
    """Something said once about columns, in place of the dependencies that it implies."""

    kind: Literal["equivalent_columns", "duplicate_rows", "amounts_as_text"]
    columns: tuple[str, ...]
    message: str
    row_count: int | None = None
