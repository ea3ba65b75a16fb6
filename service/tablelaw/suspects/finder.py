"""Finds the cells that are probably wrong: in themselves, in their class, or under a law."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import nlargest
from itertools import chain, islice

from tablelaw.compute.table import OpenTable
from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.evidence import Observation, RuleResult, Suspect
from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import CellMapping, Measured, row_fingerprint
from tablelaw.laws.scanning import RowLaw
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.suspects.reading import WHOLE_CELLS, LargeTable, WholeTable
from tablelaw.suspects.search import facts
from tablelaw.suspects.search.blame import Case, merged
from tablelaw.suspects.search.columns import Judged, judge_values
from tablelaw.suspects.search.doubts import Doubt, Values
from tablelaw.suspects.search.exceptions import Exceptions
from tablelaw.suspects.search.laws import BREAKS, Broken, is_trusted, law_cases
from tablelaw.suspects.search.majorities import Vote
from tablelaw.suspects.search.rows import Rows
from tablelaw.suspects.search.sequences import out_of_sequence

MAX_SUSPECTS = 10_000
"""Cells kept for a table, the most certain first."""
# A row that is surely wrong in one of two cells gives each a little less than a half.
_MIN_CONFIDENCE = 0.4
_MAX_LAWS = 100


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
    """Without discovery, and under `keep: all`, only the rules count."""
    if not table.snapshot.row_key:
        return Suspects()
    useful = settings if settings and settings.keep == "useful" else None
    found = _search(table, useful, discoveries if useful else {}, rules, digest)
    # A cell is listed once, and under a rule if it breaks one.
    cells = {(*s.row_key.values(), s.column_name): s for s in (*found.cells, *_under_rules(rules))}
    return Suspects(nlargest(MAX_SUSPECTS, cells.values(), lambda s: s.confidence), found.notes)


def _search(
    table: OpenTable,
    settings: DiscoverySettings | None,
    discoveries: Mapping[str, Sequence[Measured]],
    rules: Sequence[RuleResult],
    digest: CellMapping,
) -> Suspects:
    declared, intact = _declared_dependencies(rules)
    named = dict.fromkeys(name for vote in declared for name in vote.subject.all_columns)
    if not (names := table.profiled_columns if settings else tuple(named)):
        return Suspects()
    stated = {subject.all_columns for subject in (*intact, *(vote.subject for vote in declared))}
    discovered = map(Dependency.of, discoveries.get("dependency", ()))
    dependencies = [each for each in discovered if each.subject.all_columns not in stated]
    laws = _broken_laws(discoveries, digest)
    broken = {law: each.found.violating_rows for law, each in laws.items()}
    small = table.row_count * len(names) <= WHOLE_CELLS
    reader = (WholeTable if small else LargeTable)(table, names, broken)
    judged = judge_values(
        reader.values() if settings else dict.fromkeys(names, Values("other", {}))
    )
    exceptions = Exceptions(judged, declared, intact)
    if settings:
        exceptions.add_discovered(dependencies, settings.max_error)
        exceptions.add_hidden(reader.sample, table.row_count)
    table.budget.check()
    exceptions.judge(reader.tallies(exceptions.votes))
    wanted, witnesses = exceptions.wanted()
    rows = reader.rows({**judged.wanted(), **wanted}, witnesses)
    cases = [*exceptions.cases(rows)]
    for law, expected in zip(laws.values(), rows.broken, strict=False):
        own, told = law_cases(law, expected, rows, judged)
        cases += own
        exceptions.facts += told
    constants = {each.dependent: each.subject for each in dependencies if not each.determinant}
    cases += _in_themselves(judged, rows, constants, whole=small)
    best = nlargest(MAX_SUSPECTS, merged(cases), lambda case: (case.doubt.confidence, -case.row))
    cells = [_suspect(table, rows, c) for c in best if c.doubt.confidence >= _MIN_CONFIDENCE]
    return Suspects(cells, [*judged.notes, *facts.notes(exceptions.facts)])


def _declared_dependencies(rules: Iterable[RuleResult]) -> tuple[list[Vote], list[Subject]]:
    """Return the broken ones and the others, of those that bind all rows."""
    broken, intact = [], []
    for result in rules:
        rule = result.rule
        if rule.law.kind != "dependency" or rule.where or result.passed is None:
            continue
        if result.violating_rows:
            # Whoever allows more error expects larger minorities.
            rival_share = max(0.25, 2 * float(rule.max_error))
            rows, nulls = result.compared_rows or 0, rule.nulls or "equal"
            vote = Vote(rule.law.subject, "declared", rows, nulls, rival_share, rule.subject)
            broken.append(vote)
        else:
            intact.append(rule.law.subject)
    return broken, intact


def _broken_laws(
    discoveries: Mapping[str, Sequence[Measured]], digest: CellMapping
) -> dict[RowLaw, Broken]:
    trusted = filter(is_trusted, chain.from_iterable(discoveries.values()))
    return {
        found.law: Broken(found, found.law.concealed_subject(digest), found.law.blamed_column)
        for found in islice(trusted, _MAX_LAWS)
        if isinstance(found.law, RowLaw)
    }


def _under_rules(rules: Iterable[RuleResult]) -> Iterator[Suspect]:
    """A rule's violating rows are known already. They are suspects if it blames one column."""
    for result in rules:
        law, subject = result.rule.law, result.rule.subject
        own = law.column_names[0] if law.kind == "reference" and not law.column_names[1:] else None
        column = law.blamed_column if isinstance(law, RowLaw) else own
        for row in result.violations if column else ():
            cell = subject, row.row_key, column or "", 0.95, None, row.fingerprint
            yield Suspect(*cell, row.observed, row.expected, BREAKS)


def _in_themselves(
    judged: Judged, rows: Rows, constants: Mapping[str, Subject], whole: bool
) -> Iterator[Case]:
    """The order of the rows is evidence only in a table that is read whole, and is dirty."""
    for name, doubts in judged.doubts.items():
        cells = rows.columns[name]
        subject = constants.get(name) or Subject("cells", (name,))
        for row, value in enumerate(cells if doubts else ()):
            if value in doubts:
                yield Case(row, name, doubts[value], subject, (name,))
        if whole and judged.is_dirty:
            for row in out_of_sequence(cells, doubts, judged.values[name].kind, judged.dirt):
                yield Case(row, name, Doubt("out of sequence", 0.85), subject, (name,))


def _suspect(table: OpenTable, rows: Rows, case: Case) -> Suspect:
    parts = table.snapshot.row_key
    key = dict(zip(parts, rows.keys[case.row], strict=True))
    witness = None if case.witness is None else zip(parts, rows.keys[case.witness], strict=True)
    values = {name: rows.columns[name][case.row] for name in case.columns}
    return Suspect(
        subject=case.subject,
        row_key=key,
        column_name=case.column,
        confidence=round(case.doubt.confidence, 2),
        witness_key=None if witness is None else dict(witness),
        fingerprint=row_fingerprint(key, values),
        observed=values[case.column],
        expected=case.doubt.expected,
        reason=case.doubt.reason,
    )
