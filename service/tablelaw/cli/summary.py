"""One table's outcome on the terminal: what needs attention first, and then what was learned."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from rich.text import Text

from tablelaw.cli import laws, news, wording
from tablelaw.cli.console import Line, out
from tablelaw.cli.sections import (
    print_heading,
    print_notes,
    print_section,
    print_sentence,
    short_id,
)
from tablelaw.cli.suspects import grouped
from tablelaw.findings.evidence import Suspect
from tablelaw.findings.tables import TableResult
from tablelaw.runner.control import TableOutcome
from tablelaw.words import counted, listed, row_name

# The other observations are advice on the table's form, which is the same every night.
_FAULTS = ("duplicate_rows", "unreadable_cells", "file_notice")


def print_summary(
    outcome: TableOutcome, *, values: bool, top: int, nightly: bool, several: bool
) -> None:
    """Print at most `top` lines a section. Cell values appear only with `values`.

    A `nightly` job lists a table's laws once, and afterwards only its news. One of `several`
    tables gets shorter sections, and its laws share one.
    """
    result = outcome.result
    known = nightly and not outcome.published.first
    few = max(2, top // 3) if several or known else top // 2
    key = laws.first_key(result) if several and not known else None
    print_heading(result, f"; {key.law.describe()}" if key else "")
    news.print_checks(outcome)
    flagged = sum(audit.flagged_rows or 0 for audit in result.audits)
    print_section("Flagged rows", _flagged(result, values), few, flagged)
    news.print_changes([outcome], few)
    if result.ledger is not None:
        from tablelaw.cli.ledger import print_ledger

        print_ledger(outcome, result.ledger, values, few if several else top, only_new=known)
    _print_suspects(outcome, values, few)
    if not known:
        if several:
            laws.print_best_laws(outcome, values, few)
        else:
            laws.print_laws(outcome, values, top)
        if result.searched and result.complete_level is None and not result.discoveries:
            print_sentence("No laws stand out.")
    print_notes([*_faults(result), *(() if known else _advice(result))], top)
    print_sentence(news.all_clear(outcome), "dim")
    out.print()


def print_between_tables(
    outcomes: Sequence[TableOutcome], *, values: bool, top: int, nightly: bool
) -> None:
    reasons = dict.fromkeys(o.result.reason for o in outcomes if o.result.status == "partial")
    unknown = [each for each in outcomes if each.published.first or not nightly]
    sections, routine = laws.between_tables(unknown, values), news.routine_changes(outcomes)
    if not (sections or reasons or routine or any(map(news.has_news, outcomes))):
        return
    out.print(Text("Between tables", "bold"))
    news.print_changes(outcomes, top, named=True)
    for heading, lines in sections.items():
        print_section(heading, lines, top * len(outcomes), len(lines))
    print_notes([*filter(None, reasons)], top)
    print_sentence(routine, "dim")
    out.print()


def _print_suspects(outcome: TableOutcome, values: bool, top: int) -> None:
    result = outcome.result
    # A check has a line of its own, and `explain` lists its rows.
    checked = {each.rule.subject.identity for each in result.rules}
    cells = [each for each in result.suspects if each.subject.identity not in checked]
    groups = grouped(_with_law_values(outcome, cells) if values else cells, values)
    lines = (
        (short_id(first.subject.finding_id(result.source, result.table_name)), rows, fault)
        for first, rows, fault in groups
    )
    print_section("Suspect cells", lines, top, len(groups))


def _with_law_values(outcome: TableOutcome, cells: Sequence[Suspect]) -> list[Suspect]:
    """A suspect names its law as the store does, which leaves out the law's values."""
    result, subjects = outcome.result, {each.subject for each in cells}
    labels = {
        outcome.published.finding_id(found.law): found.law.label()
        for kind in {each.subject.kind for each in cells if each.reason == "breaks a law"}
        for found in result.discoveries.get(kind, ())
    }
    told = {
        each: replace(each, text=labels[its_id])
        for each in subjects
        if (its_id := each.finding_id(result.source, result.table_name)) in labels
    }
    return [replace(c, subject=told[c.subject]) if c.subject in told else c for c in cells]


def _flagged(result: TableResult, values: bool) -> Iterator[Line]:
    rows = [(audit, row) for audit in result.audits for row in audit.rows]
    # The audits take turns, since their impacts are in different units.
    for audit, row in sorted(rows, key=lambda pair: (pair[1].rank or 0, -pair[1].score)):
        yield row_name(row.row_key), wording.flagged_row(audit, row, values)


def _faults(result: TableResult) -> Iterator[str]:
    yield from result.ledger.notes if result.ledger else ()
    yield from (each.message for each in result.observations if each.kind in _FAULTS)


def _advice(result: TableResult) -> Iterator[str]:
    if names := laws.constant_columns(result):
        yield f"{listed(names)} {'each have' if names[1:] else 'has'} one value."
    if names := laws.seldom_null_columns(result):
        yield f"{listed(names)} are NULL in a few rows."
    for observation in result.observations:
        if observation.kind not in ("equivalent_columns", *_FAULTS):
            yield observation.message
    for column in result.columns:
        if column.skipped_reason not in (None, "excluded"):
            yield f"{column.name} was skipped: {column.skipped_reason}."
    for decision in result.decisions:
        reducts = "; ".join(listed(r.columns) or "nothing" for r in decision.reducts[:3])
        outcome = f"{decision.decision} follows from" if decision.decision else "Rows differ by"
        if reducts:
            yield f"{outcome} {reducts} ({counted(len(decision.reducts), 'reduct')})."
    if result.schema_advice is not None:
        yield f"The table is in {result.schema_advice.normal_form}."
