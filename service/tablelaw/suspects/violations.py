"""The suspects under rules and laws whose violating rows are all alike suspect."""

from collections.abc import Iterable, Iterator

from tablelaw.compute.table import OpenTable
from tablelaw.findings.evidence import RuleResult, Suspect, Violation
from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured, ViolatingRow
from tablelaw.laws.protocols import Law
from tablelaw.laws.scanning import RowLaw
from tablelaw.suspects.search.faults import MAX_SUSPECTS, MIN_CONFIDENCE
from tablelaw.suspects.search.laws import BREAKS, chance_of_error, points_at_errors

_MAX_LAWS = 10
"""Each costs a query, so only those with the fewest exceptions are asked."""
_UNDER_A_RULE = 0.95
# The reason, and the chance that the blamed cell is the wrong one. The duplicate's twin, the
# parent table or a line of the total may be at fault instead.
_KINDS = {"key": ("duplicate", 0.5), "reference": ("orphan", 0.8), "rollup": (BREAKS, 0.6)}


def under_rules(rules: Iterable[RuleResult]) -> Iterator[Suspect]:
    """A rule's violating rows are known already."""
    for result in rules:
        yield from _suspects(result.rule.law, result.rule.subject, result.violations, _UNDER_A_RULE)


def with_suspects(discovered: Iterable[Measured]) -> list[Measured]:
    """Choose the keys, references and totals that have few enough exceptions to be believed."""
    broken = (each for each in discovered if each.kind in _KINDS and points_at_errors(each))
    believed = (m for m in broken if chance_of_error(m) * _KINDS[m.kind][1] >= MIN_CONFIDENCE)
    return sorted(believed, key=lambda each: each.violating_rows)[:_MAX_LAWS]


def under_laws(table: OpenTable, discovered: Iterable[Measured]) -> Iterator[Suspect]:
    for found in with_suspects(discovered) if table.snapshot.row_key else ():
        rows = found.law.evidence(table, MAX_SUSPECTS)
        yield from _suspects(found.law, found.law.subject, rows, chance_of_error(found))


def _suspects(
    law: Law, subject: Subject, rows: Iterable[Violation | ViolatingRow], chance: float
) -> Iterator[Suspect]:
    """The last column of a composite key stands for all."""
    column = law.blamed_column if isinstance(law, RowLaw) else None
    if law.kind in _KINDS and law.column_names:
        column = law.column_names[-1]
    if column is None:
        return
    reason, share = _KINDS.get(law.kind, (BREAKS, 1))
    for row in rows:
        observed = row.values[column] if isinstance(row, ViolatingRow) else row.observed
        cell = subject, row.row_key, column, round(chance * share, 2), row.witness_key
        yield Suspect(*cell, row.fingerprint, observed, row.expected, reason)
