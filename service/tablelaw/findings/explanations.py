"""What `explain` reads from the source about one finding."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tablelaw.findings.audits import AuditResult
from tablelaw.findings.identity import RowKey
from tablelaw.findings.laws import Cells


@dataclass(frozen=True, slots=True)
class Example:
    """A violating row, beside a row that it is at odds with if there is one."""

    row_key: RowKey
    values: Cells
    witness_key: RowKey | None
    witness_values: Cells
    """Without a witness, what the law expects of the row."""
    agree_set: tuple[str, ...] | None = None
    """Under a tolerance, all the columns on which the two are close."""
    context: Cells = field(default_factory=dict)
    witness_context: Cells = field(default_factory=dict)
    """A few other columns of both rows, by which a reader can tell what the rows are."""


@dataclass(frozen=True, slots=True)
class Explanation:
    """The counts are those of the source as it is now."""

    label: str
    meaning: str
    examples: Sequence[Example] = ()
    sql: str | None = None
    violating_rows: int | None = None
    compared_rows: int | None = None
    audit: AuditResult | None = None
    close_pairs: int | None = None
    violating_pairs: int | None = None
    detail: str | None = None
    """What was found, in words, for a law that is not broken row by row."""
    missing_keys: Sequence[tuple[Cells, int]] = ()
    """For a reference, the commonest keys that the parent lacks, each with its number of rows."""
