"""Find the cells that are probably wrong, under the useful dependencies and the declared ones."""

from collections.abc import Sequence

from tablelaw.compute.table import OpenTable
from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.evidence import Offence, RuleResult, Suspect
from tablelaw.findings.identity import Subject
from tablelaw.laws.dependency.classes import Scope
from tablelaw.laws.dependency.rows import offences
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.suspects.search.dependencies import (
    are_gaps,
    best_witnesses,
    blame,
    clarity_at,
    consequences,
    flawed_constants,
    is_missing,
    strays,
)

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
            rule.nulls or "equal",
            MAX_SUSPECTS,
            clarity_at(rule.max_error, declared=True),
        )
        for rule in (result.rule for result in checked if result.violating_rows)
    }
    intact = [result.rule.subject for result in checked if not result.violating_rows]
    if settings is not None and settings.keep == "useful" and dependencies:
        stated = {(r.rule.subject.columns, r.rule.subject.dependent) for r in checked}
        unstated = [d for d in dependencies if (d.determinant, d.dependent) not in stated]
        found |= _under_discoveries(table, settings, unstated)
        intact += [d.subject for d in best_witnesses(unstated) if not d.violating_rows]
    return blame({subject: rows for subject, rows in found.items() if rows}, intact, MAX_SUSPECTS)


def _under_discoveries(
    table: OpenTable, settings: DiscoverySettings, dependencies: Sequence[Dependency]
) -> dict[Subject, list[Offence]]:
    clarity = clarity_at(settings.max_error, declared=False)
    columns = table.counts(table.profiled_columns).columns
    patchy = {
        c.name for c in columns if are_gaps(c.null_count, table.row_count, settings.max_error)
    }

    def has_gaps(each: Dependency) -> bool:
        return len(each.determinant) == 1 and each.dependent in patchy

    def read(each: Dependency) -> list[Offence]:
        also = consequences(each, dependencies)
        scope: Scope = "gaps" if has_gaps(each) else each.nulls
        rows = offences(table.snapshot, each.subject, scope, MAX_SUSPECTS, clarity, also)
        if len(each.determinant) == 1:
            return rows
        # What several columns give is mostly calculated, and is left out for a reason.
        return [row for row in rows if not is_missing(row.values[each.dependent])]

    flawed = [d for d in best_witnesses(dependencies) if d.violating_rows or has_gaps(d)]
    found = {each.subject: rows for each in flawed[:MAX_DEPENDENCIES] if (rows := read(each))}
    texts = {column.name for column in table.snapshot.info.columns if column.kind == "text"}
    constants = flawed_constants(dependencies, found, texts)[:MAX_DEPENDENCIES]
    return found | {
        each.subject: strays(read(each), text=each.dependent in texts) for each in constants
    }
