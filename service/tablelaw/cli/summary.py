"""One table's outcome on the terminal: checks first, then the best of each kind of finding."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rich.text import Text

from tablelaw.cli import wording
from tablelaw.cli.console import Line, out, print_grid, printable, verdict_mark
from tablelaw.cli.suspects import grouped
from tablelaw.findings.history import Change
from tablelaw.findings.laws import Measured
from tablelaw.findings.ledger import LEDGER_KIND
from tablelaw.findings.tables import TableResult
from tablelaw.laws.dependency.law import DependencyLaw
from tablelaw.laws.registry import COLUMN_KINDS
from tablelaw.runner.control import TableOutcome
from tablelaw.words import counted, listed, row_name

_STATUS_STYLES = {"failed": "bold red", "partial": "yellow"}
_CHANGE_STYLES = {"broken": "red", "worse": "red", "better": "green"}
_ID_LENGTH = 8
# Dependencies to choose from, for each line that is shown.
_CHOICE = 4


def print_summary(outcome: TableOutcome, *, values: bool, top: int) -> None:
    """Print at most `top` lines a section. Cell values appear only with `values`."""
    result = outcome.result
    print_heading(result)
    print_section("Checks", _checks(outcome))
    _print_watch(outcome, top)
    if not outcome.published.first:
        # Metrics and ledger groups have sections of their own.
        changes = outcome.published.changes
        _print_changes([c for c in changes if c.kind not in ("metric", LEDGER_KIND)], top)
    if result.ledger is not None:
        from tablelaw.cli.ledger import print_ledger

        print_ledger(outcome, result.ledger, values, top)
    _print_laws(outcome, values, top)
    if result.tolerance is not None and not result.tolerance_dependencies:
        out.print("  No dependency stands out within this tolerance.")
    _print_suspects(result, values, top // 2)
    flagged = sum(audit.flagged_rows or 0 for audit in result.audits)
    print_section("Flagged rows", _flagged(result, values), top // 2, flagged)
    _print_notes([*_notes(result)], top)
    out.print()


def print_between_tables(outcomes: Sequence[TableOutcome], *, values: bool, top: int) -> None:
    """Print the laws that relate tables, each after the name of the table that can break it."""
    reasons = dict.fromkeys(o.result.reason for o in outcomes if o.result.status == "partial")
    changes = [c for o in outcomes if not o.published.first for c in o.published.changes]
    sections: dict[str, list[Line]] = {}
    for outcome in outcomes:
        for found in outcome.result.laws:
            id_, *words = _law(outcome, found, values)
            sections.setdefault(found.law.heading, []).append(
                (id_, outcome.result.table_name, *words)
            )
    if not (sections or changes or reasons):
        return
    out.print(Text("Between tables", "bold"))
    _print_changes(changes, top)
    for heading, lines in sections.items():
        print_section(heading, lines, top * len(outcomes), len(lines))
    _print_notes([*filter(None, reasons)], top)
    out.print()


def print_heading(result: TableResult) -> None:
    heading = Text(printable(result.table_name), "bold")
    if result.row_count:
        size = f"{counted(result.row_count, 'row')}, {counted(len(result.columns), 'column')}"
        heading.append(f"  {size}, {result.engine}, {result.seconds:.1f} s", "not bold dim")
    if result.status != "ok":
        heading.append(f"  {result.status}", _STATUS_STYLES.get(result.status, ""))
    out.print(heading)
    if result.reason:
        out.print(f"  {printable(result.reason)}", soft_wrap=True)
    if result.complete_level is not None:
        width = counted(result.complete_level, "column")
        extent = f"is complete up to {width}" if result.complete_level > 0 else "is incomplete"
        out.print(f"  The search for determinants and keys {extent}.")
    elif result.searched and not result.discoveries:
        out.print("  No laws stand out.")


def print_section(
    title: str, lines: Iterable[Line], top: int | None = None, total: int = 0
) -> None:
    shown = list(islice(lines, top))
    if shown:
        _print_title(title, len(shown), total)
        print_grid(shown, indent=4)


def _print_suspects(result: TableResult, values: bool, top: int) -> None:
    groups = grouped(result.suspects, values)
    lines = (
        (short_id(first.subject.finding_id(result.source, result.table_name)), rows, fault)
        for first, rows, fault in groups
    )
    print_section("Suspect cells", lines, top, len(groups))


def _print_notes(notes: Sequence[str], top: int) -> None:
    """Each stays on one line, since it may hold a setting to copy."""
    if notes:
        _print_title("Notes", top, len(notes))
    for note in notes[:top]:
        out.print(Text(f"    {printable(note)}"), soft_wrap=True)


def _print_title(title: str, shown: int, total: int) -> None:
    more = f" (first {shown} of {total:,})" if total > shown else ""
    out.print(Text.assemble("  ", (title, "cyan"), (more, "dim")))


def short_id(finding_id: str) -> Text:
    return Text(finding_id[:_ID_LENGTH], "dim")


def _checks(outcome: TableOutcome) -> Iterator[Line]:
    for verdict in outcome.published.verdicts:
        detail, mark = verdict.detail, verdict_mark(verdict.passed)
        if verdict.passed is None and verdict.reason == outcome.result.reason:
            detail = "not checked"
        elif verdict.muted or verdict.muted_rows:
            detail += "; muted" if verdict.muted else f"; {verdict.muted_rows:,} muted"
        if verdict.passed is False and verdict.severity == "warn":
            mark = Text("warn", "yellow")
        yield short_id(verdict.finding_id), mark, verdict.label, detail


def _print_watch(outcome: TableOutcome, top: int) -> None:
    """List what is unusual, the alerts first. An effect of one, or an old fault, is only info."""
    result, watch = outcome.result, outcome.result.watch
    if watch is None:
        return
    alerts = {c.label for c in outcome.published.changes if c.severity == "alert"}
    lines: list[Line] = [
        (
            short_id(each.subject.finding_id(result.source, result.table_name)),
            Text("alert", "red") if each.label in alerts else Text("info", "dim"),
            each.detail or "",
        )
        for each in sorted(watch.unusual, key=lambda each: each.label not in alerts)
    ]
    basis = f"by the days of {watch.time_column}" if watch.time_column else "by earlier runs"
    print_section(f"Unusual, {printable(basis)}", lines, top, len(lines))
    if not lines and any(each.expected_high is not None for each in watch.metrics):
        out.print(Text(f"  Nothing is unusual, {printable(basis)}."))


def _print_changes(changes: Sequence[Change], top: int) -> None:
    def line(news: Change) -> Line:
        name = Text(news.change, _CHANGE_STYLES.get(news.change, ""))
        return short_id(news.finding_id), name, news.label, wording.change(news)

    ordered = sorted(changes, key=lambda news: news.priority)
    print_section("Changes", map(line, ordered), top, len(changes))


def _print_laws(outcome: TableOutcome, values: bool, top: int) -> None:
    sections: dict[str, list[Sequence[Measured]]] = {}
    for kind, found in outcome.result.discoveries.items():
        if kind not in COLUMN_KINDS:
            sections.setdefault(found[0].law.heading, []).append(found)
    for heading, kinds in sections.items():
        lines: Iterable[Line] = (_law(outcome, each, values) for found in kinds for each in found)
        total = sum(map(len, kinds))
        if kinds[0][0].kind == "dependency":
            lines, total = _dependencies(outcome, top)
        print_section(heading, lines, top, total)
    columns = _columns(outcome, values)
    print_section("Columns", columns, top, len(columns))


def _columns(outcome: TableOutcome, values: bool) -> list[Line]:
    """One line for each column: first those with exceptions, then those that say the most."""
    laws: dict[str, list[Measured]] = {column.name: [] for column in outcome.result.columns}
    for kind in COLUMN_KINDS:
        for found in outcome.result.discoveries.get(kind, ()):
            laws.setdefault(found.law.column_names[0], []).append(found)

    def part(name: str, found: Measured) -> Text:
        words = found.law.describe(values).removeprefix(f"{name} ").removeprefix("is ")
        rows = found.violating_rows
        exceptions = f" except in {counted(rows, 'row')}" if rows else ""
        id_ = short_id(outcome.published.finding_id(found.law))
        return Text.assemble(id_, " ", printable(words), (exceptions, "yellow"))

    def rank(name: str) -> tuple[bool, bool]:
        telling = any(each.kind in ("values", "format") for each in laws[name])
        return not any(each.violating_rows for each in laws[name]), not telling

    names = sorted(filter(laws.get, laws), key=rank)
    return [(name, Text("  ").join(part(name, each) for each in laws[name])) for name in names]


def _law(outcome: TableOutcome, found: Measured, values: bool = False) -> Line:
    law = found.law
    words = law.describe(values), law.extent(found, outcome.result.row_count or 0)
    return short_id(outcome.published.finding_id(law)), *words


def _dependencies(outcome: TableOutcome, top: int) -> tuple[Iterator[Line], int]:
    """The lines and their number. Equivalent columns take one line, not one each way."""
    result = outcome.result
    found = result.discoveries["dependency"]
    # A formula may have taken the place of some members' dependencies.
    pairs = {each.law.column_names for each in found}
    alike = (o.columns for o in result.observations if o.kind == "equivalent_columns")
    kept = ((first, *(name for name in rest if (first, name) in pairs)) for first, *rest in alike)
    groups = [group for group in kept if len(group) > 1]
    links = {(group[0], member) for group in groups for member in group[1:]}
    links |= {(member, first) for first, member in links}

    def lines() -> Iterator[Line]:
        for group in groups:
            id_ = short_id(outcome.published.finding_id(DependencyLaw(group[:1], group[1])))
            yield id_, f"{listed(group)} determine each other", "always"
        others = (each for each in found if each.law.column_names not in links)
        for each in _varied(list(islice(others, top * _CHOICE)), top - len(groups)):
            yield _law(outcome, each)

    return lines(), len(found) - len(links) + len(groups)


def _varied(ranked: Sequence[Measured], lines: int) -> list[Measured]:
    """Keep their order, but where lines are few, leave out first those that echo another."""
    columns = [set(found.law.column_names) for found in ranked]
    dependents = [found.law.subject.dependent for found in ranked]

    def echoes(place: int) -> bool:
        """It turns an earlier one around, or adds a column to one that nearly holds."""
        return columns[place] in columns[:place] or any(
            other == dependents[place] and len(its) > 1 and its < columns[place]
            for other, its in zip(dependents, columns, strict=True)
        )

    places = range(len(ranked))
    chosen = sorted(places, key=echoes) if len(ranked) > lines else places
    return [ranked[place] for place in sorted(chosen[: max(0, lines)])]


def _flagged(result: TableResult, values: bool) -> Iterator[Line]:
    rows = [(audit, row) for audit in result.audits for row in audit.rows]
    # The audits take turns, since their impacts are in different units.
    for audit, row in sorted(rows, key=lambda pair: (pair[1].rank or 0, -pair[1].score)):
        yield row_name(row.row_key), wording.flagged_row(audit, row, values)


def _notes(result: TableResult) -> Iterator[str]:
    yield from result.ledger.notes if result.ledger else ()
    for observation in result.observations:
        if observation.kind != "equivalent_columns":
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
