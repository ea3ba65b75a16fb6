"""One table's outcome on the terminal: checks first, then the best of each kind of finding."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from rich.text import Text

from tablelaw.cli import wording
from tablelaw.cli.console import Line, out, print_grid, printable, verdict_mark
from tablelaw.findings.dependencies import Dependency
from tablelaw.findings.history import GRAVITY
from tablelaw.findings.identity import Subject
from tablelaw.findings.tables import TableResult
from tablelaw.runner.control import TableOutcome
from tablelaw.words import counted, listed

_STATUS_STYLES = {"failed": "bold red", "partial": "yellow"}
_CHANGE_STYLES = {"broken": "red", "worse": "red", "better": "green"}
_ID_LENGTH = 8
# Dependencies to choose from, for each line of room.
_CHOICE = 4


def print_summary(outcome: TableOutcome, *, values: bool, top: int) -> None:
    """Print at most `top` lines a section. Cell values appear only with `values`."""
    result = outcome.result
    print_heading(result)
    print_section("Checks", _checks(outcome))
    if not outcome.published.first:
        changes = outcome.published.changes
        print_section("Changes", _changes(outcome), top, len(changes))
    dependencies, total = _dependencies(result, top)
    print_section("Dependencies", dependencies, top, total)
    keys = ((_id(result, key.subject), *wording.key(key)) for key in result.keys)
    print_section("Keys", keys, top, len(result.keys))
    close = result.tolerance_dependencies
    lines = ((_id(result, d.subject), *wording.tolerance_dependency(d)) for d in close)
    print_section("Within tolerance", lines, top, len(close))
    if result.tolerance is not None and not close:
        out.print("  No dependency stands out within this tolerance.")
    cells = ((wording.row_name(s.row_key), wording.suspect(s, values)) for s in result.suspects)
    print_section("Suspect cells", cells, top // 2, len(result.suspects))
    flagged = sum(audit.flagged_rows or 0 for audit in result.audits)
    print_section("Flagged rows", _flagged(result, values), top // 2, flagged)
    _print_notes([*_notes(result)], top)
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
    elif result.searched and not (len(result.dependencies) or len(result.keys)):
        out.print("  No dependencies or keys stand out.")


def print_section(
    title: str, lines: Iterable[Line], top: int | None = None, total: int = 0
) -> None:
    shown = list(islice(lines, top))
    if shown:
        _print_title(title, len(shown), total)
        print_grid(shown, indent=4)


def _print_notes(notes: Sequence[str], top: int) -> None:
    """Each stays on one line, since it may hold a setting to copy."""
    if notes:
        _print_title("Notes", top, len(notes))
    for note in notes[:top]:
        out.print(Text(f"    {printable(note)}"), soft_wrap=True)


def _print_title(title: str, shown: int, total: int) -> None:
    more = f" (first {shown} of {total:,})" if total > shown else ""
    out.print(Text.assemble("  ", (title, "cyan"), (more, "dim")))


def _short(finding_id: str) -> Text:
    return Text(finding_id[:_ID_LENGTH], "dim")


def _id(result: TableResult, subject: Subject) -> Text:
    return _short(subject.finding_id(result.source, result.table_name))


def _checks(outcome: TableOutcome) -> Iterator[Line]:
    result = outcome.result
    # Verdicts follow the rules, then the audits, then checks known only from earlier runs.
    details = iter([*map(wording.rule, result.rules), *map(wording.audit, result.audits)])
    for verdict in outcome.published.verdicts:
        detail = next(details, "not checked")
        if verdict.passed is None and verdict.reason == result.reason:
            detail = "not checked"
        elif verdict.muted or verdict.muted_rows:
            detail += "; muted" if verdict.muted else f"; {verdict.muted_rows:,} muted"
        yield _short(verdict.finding_id), verdict_mark(verdict.passed), verdict.label, detail


def _changes(outcome: TableOutcome) -> Iterator[Line]:
    for news in sorted(outcome.published.changes, key=lambda news: GRAVITY[news.change]):
        name = Text(news.change, _CHANGE_STYLES.get(news.change, ""))
        yield _short(news.finding_id), name, news.label, wording.change(news)


def _dependencies(result: TableResult, top: int) -> tuple[Iterator[Line], int]:
    """The lines and their number. Equivalent columns take one line, not one each way."""
    groups = [o.columns for o in result.observations if o.kind == "equivalent_columns"]
    links = {((group[0],), member) for group in groups for member in group[1:]}
    links |= {((member,), first) for (first,), member in links}

    def lines() -> Iterator[Line]:
        for group in groups:
            subject = Subject("dependency", group[:1], group[1])
            yield _id(result, subject), f"{listed(group)} determine each other", "always"
        others = (d for d in result.dependencies if (d.determinant, d.dependent) not in links)
        for found in _varied(list(islice(others, top * _CHOICE)), top - len(groups)):
            yield _id(result, found.subject), *wording.dependency(found, result.row_count or 0)

    return lines(), len(result.dependencies) - len(links) + len(groups)


def _varied(ranked: Sequence[Dependency], room: int) -> list[Dependency]:
    """Keep their order, but where room is short, leave out first those that echo another."""
    columns = [{*found.determinant, found.dependent} for found in ranked]

    def echoes(place: int) -> bool:
        """It turns an earlier one around, or adds a column to one that nearly holds."""
        return columns[place] in columns[:place] or any(
            other.dependent == ranked[place].dependent and len(its) > 1 and its < columns[place]
            for other, its in zip(ranked, columns, strict=True)
        )

    places = range(len(ranked))
    chosen = sorted(places, key=echoes) if len(ranked) > room else places
    return [ranked[place] for place in sorted(chosen[: max(0, room)])]


def _flagged(result: TableResult, values: bool) -> Iterator[Line]:
    rows = [(audit, row) for audit in result.audits for row in audit.rows]
    for audit, row in sorted(rows, key=lambda pair: -pair[1].score):
        yield wording.row_name(row.row_key), wording.flagged_row(audit, row, values)


def _notes(result: TableResult) -> Iterator[str]:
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
