"""Find the cells that are probably wrong, under the useful dependencies and the declared ones."""

from collections.abc import Sequence

from tablelaw.analysis.suspects import (
    best_witnesses,
    blame,
    clarity_at,
    consequences,
    flawed_constants,
    strays,
)
from tablelaw.config.tables import DiscoverySettings
from tablelaw.engines.evidence.rows import offences
from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.evidence import Offence, RuleResult, Suspect
from tablelaw.findings.identity import Subject
from tablelaw.jobs.context import OpenTable

MAX_SUSPECTS = 10_000
"""Cells kept for a table, the most certain first. As many rows are read for each dependency."""
MAX_DEPENDENCIES = 64
"""Broken dependencies that are examined, narrow and well ranked ones first. Each costs a query."""


def find_suspects(
    table: OpenTable,
    settings: DiscoverySettings | None,
    dependencies: Sequence[Dependency],
    rules: Sequence[RuleResult] = (),
) -> list[Suspect]:
    """Under `keep: all` many dependencies are chance, so only the rules count."""
    snapshot = table.snapshot
    if not snapshot.row_key:
        return []
    checked = [r for r in rules if r.rule.subject.dependent is not None and r.passed is not None]
    found = {
        rule.subject: offences(
            snapshot,
            rule.subject,
            rule.nulls,
            MAX_SUSPECTS,
            clarity_at(rule.max_error, declared=True),
        )
        for rule in (result.rule for result in checked if result.violating_rows)
    }
    intact = [result.rule.subject for result in checked if not result.violating_rows]
    if settings is not None and settings.keep == "useful":
        stated = {(r.rule.subject.columns, r.rule.subject.dependent) for r in checked}
        unstated = [d for d in dependencies if (d.determinant, d.dependent) not in stated]
        found |= _under_discoveries(table, settings, unstated)
        intact += [d.subject for d in best_witnesses(unstated) if not d.violating_rows]
    return blame({subject: rows for subject, rows in found.items() if rows}, intact)[:MAX_SUSPECTS]


def _under_discoveries(
    table: OpenTable, settings: DiscoverySettings, dependencies: Sequence[Dependency]
) -> dict[Subject, list[Offence]]:
    clarity = clarity_at(settings.max_error, declared=False)

    def read(each: Dependency) -> list[Offence]:
        also = consequences(each, dependencies)
        return offences(table.snapshot, each.subject, each.nulls, MAX_SUSPECTS, clarity, also)

    inexact = [each for each in best_witnesses(dependencies) if each.violating_rows]
    found = {each.subject: rows for each in inexact[:MAX_DEPENDENCIES] if (rows := read(each))}
    texts = {column.name for column in table.snapshot.info.columns if column.kind == "text"}
    constants = flawed_constants(dependencies, found, texts)[:MAX_DEPENDENCIES]
    return found | {each.subject: strays(read(each)) for each in constants}
