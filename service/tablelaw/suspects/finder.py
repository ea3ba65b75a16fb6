"""Finds the cells that are probably wrong: in themselves, in their class, or under a law."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, islice

import numpy as np

from tablelaw.compute.table import OpenTable
from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.evidence import Observation, RuleResult, Suspect, cell_name
from tablelaw.findings.identity import RowKey, Subject
from tablelaw.findings.laws import CellMapping, Measured, row_fingerprint
from tablelaw.laws.scanning import RowLaw
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.sources.row_keys import to_row_key
from tablelaw.suspects.reading import WholeTable, reader_of
from tablelaw.suspects.search import true_exceptions
from tablelaw.suspects.search.blame import DIFFERS, SuspectCell, merged
from tablelaw.suspects.search.columns import CheckedColumns, check_columns
from tablelaw.suspects.search.dependencies import DependencyChecks
from tablelaw.suspects.search.faults import (
    MAX_SUSPECTS,
    MIN_CONFIDENCE,
    OUT_OF_SEQUENCE,
    Fault,
    Values,
)
from tablelaw.suspects.search.laws import BREAKS, BrokenLaw, breaking, points_at_errors
from tablelaw.suspects.search.majorities import Candidate
from tablelaw.suspects.search.rows import Rows
from tablelaw.suspects.violations import under_laws, under_rules

_MAX_LAWS = 100
_DIRTY_ODDS = 7
"""The odds that an odd value is wrong are so much higher in a dirty table, as measured."""


@dataclass(frozen=True, slots=True)
class Suspects:
    cells: Sequence[Suspect] = ()
    notes: Sequence[Observation] = ()


def find_suspects(
    table: OpenTable,
    settings: DiscoverySettings | None,
    discoveries: Mapping[str, Sequence[Measured]],
    rules: Sequence[RuleResult],
    digest: CellMapping,
) -> Suspects:
    if not table.snapshot.row_key:
        return Suspects()
    useful = settings if settings and settings.seeks_suspects else None
    found = _search(table, useful, discoveries if useful else {}, rules, digest)
    listed = [*under_laws(table, discoveries.get("key", ()) if useful else ()), *found.cells]
    for where in dict.fromkeys(each.rule.where for each in rules if _is_broken_dependency(each)):
        if where is not None:
            listed += _search(table, None, {}, rules, digest, where).cells
    # A cell is listed once, and under a rule if it breaks one.
    cells = {cell_name(each): each for each in (*listed, *under_rules(rules))}
    return Suspects(nlargest(MAX_SUSPECTS, cells.values(), lambda s: s.confidence), found.notes)


def _search(
    table: OpenTable,
    settings: DiscoverySettings | None,
    discoveries: Mapping[str, Sequence[Measured]],
    rules: Sequence[RuleResult],
    digest: CellMapping,
    where: str | None = None,
) -> Suspects:
    """Search the rows that pass `where`, under the rules that have that filter."""
    table = table.where(where)
    declared, intact = _declared_dependencies(r for r in rules if r.rule.where == where)
    named = dict.fromkeys(name for candidate in declared for name in candidate.subject.all_columns)
    if not (names := table.profiled_columns if settings else tuple(named)):
        return Suspects()
    stated = {subject.all_columns for subject in (*intact, *(each.subject for each in declared))}
    discovered = map(Dependency.of, discoveries.get("dependency", ()))
    dependencies = [each for each in discovered if each.subject.all_columns not in stated]
    laws = _broken_laws(discoveries, digest)
    broken = {law: each.found.violating_rows for law, each in laws.items()}
    unbroken = not (declared or laws or any(each.violating_rows for each in dependencies))
    reader = reader_of(table, names, broken, unbroken)
    unread = dict.fromkeys(names, Values("other", {}))
    checked = reader.checked() if settings else check_columns(unread)
    checks = DependencyChecks(checked, declared, intact)
    if settings:
        checks.add_discovered(dependencies, settings.max_error)
        checks.drop_weak(reader.sample, table.row_count)
        checks.add_hidden(reader.sample, table.row_count)
    table.budget.check()
    checks.judge(reader.count_groups(checks.candidates))
    wanted, witnesses = checks.wanted()
    rows = reader.rows({**checked.wanted(), **wanted}, witnesses)
    constants = {each.dependent: each.subject for each in dependencies if not each.determinant}
    whole = isinstance(reader, WholeTable)
    found = _suspect_cells(rows, checked, checks, [*laws.values()], constants, whole=whole)
    cells = [_suspect(table, rows, each) for each in _likeliest(found, checked)]
    return Suspects(cells, [*checked.notes, *true_exceptions.notes(checks.true_exceptions)])


def _is_broken_dependency(result: RuleResult) -> bool:
    return result.rule.law.kind == "dependency" and bool(result.violating_rows)


def _declared_dependencies(rules: Iterable[RuleResult]) -> tuple[list[Candidate], list[Subject]]:
    """Return the broken ones and the others."""
    broken, intact = [], []
    for result in rules:
        rule = result.rule
        if rule.law.kind != "dependency" or result.passed is None:
            continue
        if result.violating_rows:
            # Whoever allows more error expects larger minorities.
            rival_share = max(0.25, 2 * float(rule.max_error))
            own, rows, nulls = rule.law.subject, result.compared_rows or 0, rule.nulls or "equal"
            broken.append(Candidate(own, "declared", rows, nulls, rival_share, rule.subject))
        else:
            intact.append(rule.law.subject)
    return broken, intact


def _broken_laws(
    discoveries: Mapping[str, Sequence[Measured]], digest: CellMapping
) -> dict[RowLaw, BrokenLaw]:
    broken = filter(points_at_errors, chain.from_iterable(discoveries.values()))
    return {
        found.law: BrokenLaw(found, found.law.concealed_subject(digest), found.law.blamed_column)
        for found in islice(broken, _MAX_LAWS)
        if isinstance(found.law, RowLaw)
    }


def _suspect_cells(
    rows: Rows,
    checked: CheckedColumns,
    checks: DependencyChecks,
    laws: Sequence[BrokenLaw],
    constants: Mapping[str, Subject],
    whole: bool,
) -> Iterator[SuspectCell]:
    """The order of the rows is evidence only in a table that is read whole, and is dirty."""
    misplaced = dict(_out_of_sequence(checked, rows)) if whole and checked.is_dirty else {}
    yield from checks.suspects(rows, misplaced)
    for law, expected in zip(laws, rows.broken, strict=False):
        own, exceptions = breaking(law, expected, rows, checked)
        checks.true_exceptions += exceptions
        yield from own
    subjects = {name: constants.get(name) or Subject("cells", (name,)) for name in rows.encoded}
    by_value = _by_value(checked, rows, checks.true_exceptions)
    for (row, name), fault in (by_value | misplaced).items():
        yield SuspectCell(row, name, fault, subjects[name], (name,))


def _likeliest(found: Iterable[SuspectCell], checked: CheckedColumns) -> list[SuspectCell]:
    likely = (each for each in merged(found) if each.fault.confidence >= MIN_CONFIDENCE)
    if checked.is_dirty:
        likely = (each._replace(fault=_in_dirty_table(each.fault)) for each in likely)
    return nlargest(MAX_SUSPECTS, likely, lambda each: (each.fault.confidence, -each.row))


def _in_dirty_table(fault: Fault) -> Fault:
    """The evidence of a law has taken the table's other errors into account already."""
    if fault.reason in (DIFFERS, BREAKS):
        return fault
    raised = _DIRTY_ODDS * fault.confidence
    return Fault(fault.reason, min(raised / (raised + 1 - fault.confidence), 0.99), fault.expected)


def _out_of_sequence(
    checked: CheckedColumns, rows: Rows
) -> Iterator[tuple[tuple[int, str], Fault]]:
    from tablelaw.suspects.search.sequences import out_of_sequence

    for name, column in rows.encoded.items():
        values, faults = checked.values[name], checked.faults[name]
        for row, chance in out_of_sequence(column, values, faults, checked.error_rate).items():
            yield (row, name), Fault(OUT_OF_SEQUENCE, chance)


def _by_value(
    checked: CheckedColumns, rows: Rows, exceptions: list[true_exceptions.TrueException]
) -> dict[tuple[int, str], Fault]:
    """Outliers that another column sets apart, as those of one huge country, join `exceptions`."""
    found: dict[tuple[int, str], Fault] = {}
    for name, faults in checked.faults.items():
        if faults:
            column = rows.encoded[name]
            own = np.flatnonzero(column.mapped(map(faults.__contains__, column.values)))
            cells = {row: faults[rows.cell(row, name)] for row in own.tolist()}
            far = [row for row, fault in cells.items() if fault.reason == "outlier"]
            subject = Subject("cells", (name,))
            if huge := true_exceptions.explained(subject, [name], far, rows, checked.values):
                exceptions.append(huge)
                cells = {row: fault for row, fault in cells.items() if row not in huge.marked}
            found |= {(row, name): fault for row, fault in cells.items()}
    return found


def _suspect(table: OpenTable, rows: Rows, suspect: SuspectCell) -> Suspect:
    def name_of(row: int) -> RowKey:
        return to_row_key(table.snapshot, [part[row] for part in rows.keys])

    key = name_of(suspect.row)
    values = {name: rows.cell(suspect.row, name) for name in suspect.columns}
    return Suspect(
        subject=suspect.subject,
        row_key=key,
        column_name=suspect.column,
        confidence=round(suspect.fault.confidence, 2),
        witness_key=None if suspect.witness is None else name_of(suspect.witness),
        fingerprint=row_fingerprint(key, values),
        observed=values[suspect.column],
        expected=suspect.fault.expected,
        reason=suspect.fault.reason,
    )
