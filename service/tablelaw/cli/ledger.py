"""Ledger groups on the terminal: the best of each test, and one with its rows."""

from pathlib import Path

from rich.text import Text

from tablelaw.audits.ledger.wording import money
from tablelaw.cli.console import Line, err, out, print_grid, printable, progress_line
from tablelaw.cli.documents import print_json
from tablelaw.cli.sections import print_section, short_id
from tablelaw.findings.history import StoredFinding
from tablelaw.findings.identity import Subject
from tablelaw.findings.ledger import TITLES, LedgerResult
from tablelaw.runner.control import RunControl, TableOutcome
from tablelaw.runner.recipe import Recipe
from tablelaw.words import counted, shortened


def print_ledger(
    outcome: TableOutcome, ledger: LedgerResult, values: bool, top: int, only_new: bool
) -> None:
    """New groups come first, and muted ones are left out."""
    marks = _marks(outcome, ledger)
    if values and not only_new:
        out.print(f"  The amounts add up to {money(ledger.amount)}.")
    for test in ledger.tests.values():
        listed = [(group, *marks[group.subject]) for group in test.groups]
        shown = sorted((each for each in listed if each[2] != "muted"), key=lambda e: not e[2])
        lines: list[Line] = [
            (short_id(id_), Text.assemble((mark and "new ", "yellow"), printable(g.told(values))))
            for g, id_, mark in shown[:top]
        ]
        muted = len(listed) - len(shown)
        title, rest = TITLES[test.test], f", besides {muted:,} muted" * bool(muted)
        if only_new and not listed:
            continue
        new = sum(mark == "new" for *_, mark in shown)
        if lines := lines[:new] if only_new else lines:
            print_section(title + rest, lines, top, (test.group_count or 0) - muted)
        else:
            state = "not tested" if test.group_count is None else "none"
            state = f"{(test.group_count or 0) - muted:,}, none new" if shown else state
            out.print(Text.assemble("  ", (title, "cyan"), f": {state}{rest}."))
        if test.note and not only_new:
            out.print(Text(f"    {printable(test.note)}", "dim"), soft_wrap=True)


def _marks(outcome: TableOutcome, ledger: LedgerResult) -> dict[Subject, tuple[str, str]]:
    published = outcome.published
    status = {} if published.first else {each.finding_id: "new" for each in published.changes}
    status |= dict.fromkeys(published.muted, "muted")
    subjects = (group.subject for test in ledger.tests.values() for group in test.groups)
    ids = {each: each.finding_id(published.source, published.table_name) for each in subjects}
    return {subject: (id_, status.get(id_, "")) for subject, id_ in ids.items()}


def save_workbook(outcome: TableOutcome, path: Path) -> None:
    from tablelaw.reports.ledger_workbook import write_workbook
    from tablelaw.runner.ledger import ledger_of

    ledger = ledger_of(outcome.result)
    write_workbook(ledger, path, _marks(outcome, ledger))
    err.print(f"Wrote {printable(path)}.")


def explain_group(finding: StoredFinding, recipe: Recipe, count: int, as_json: bool) -> None:
    from tablelaw.runner.ledger import group_again

    with progress_line() as progress:
        test = group_again(finding, recipe, RunControl(progress))
    [group] = test.groups
    cells = test.source_rows[:count].to_pylist() if test.source_rows else []
    rows = [{name: None if v is None else str(v) for name, v in row.items()} for row in cells]
    if as_json:
        named = {"finding_id": finding.finding_id, "kind": finding.subject.kind, "test": test.test}
        told = {"reason": group.told(values=True), "row_count": group.row_count, "rows": rows}
        print_json(named | {"table_name": finding.table_name} | told)
        return
    place = f"  of {finding.table_name}, job {finding.job}, {recipe.run_date}"
    out.print(Text.assemble((TITLES[test.test], "bold"), (printable(place), "dim")))
    out.print(printable(f"{group.told(values=True)}."), end="\n\n")
    if rows:
        names = [Text(printable(name), "cyan") for name in rows[0]]
        print_grid([names, *([*map(shortened, row.values())] for row in rows)], indent=2)
    if 0 < len(rows) < group.row_count:
        out.print(f"\nThese are {len(rows):,} of {counted(group.row_count, 'row')}.", style="dim")
