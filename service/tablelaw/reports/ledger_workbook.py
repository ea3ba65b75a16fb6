"""The auditor's workbook: a summary, and for each ledger test its groups with their whole rows."""

import os
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path

from tablelaw.errors import UsageError
from tablelaw.findings.identity import Subject
from tablelaw.findings.ledger import TITLES, LedgerResult, LedgerTest
from tablelaw.reports.workbook import Workbook, open_workbook

Row = list[object]
Marks = Mapping[Subject, tuple[str, str]]
"""For each group that a store knows, its id and whether it is new or muted."""

_GROUP_COLUMNS = ("rank", "group id", "status", "reason", "group rows", "group total", "at stake")


def write_workbook(
    ledger: LedgerResult, path: str | os.PathLike[str], marks: Marks | None = None
) -> None:
    """Write the result of `tablelaw.audit(..., whole_rows=True)` as an Excel workbook."""
    tests = [test for test in ledger.tests.values() if test.group_count is not None]
    if any(test.groups and test.source_rows is None for test in tests):
        raise UsageError("The workbook needs the groups' rows. Audit with whole_rows=True.")
    with open_workbook(Path(path)) as workbook:
        workbook.add_sheet(
            "summary", ["item", "value", "listed", "at stake", "note"], _summary(ledger)
        )
        for test in tests:
            own = test.source_rows.column_names if test.source_rows else []
            workbook.add_sheet(test.test, [*_GROUP_COLUMNS, *own], _rows(test, marks or {}))
        if ledger.digits:
            _add_benford(workbook, ledger)


def _summary(ledger: LedgerResult) -> Iterator[Row]:
    def line(*cells: object) -> Row:
        return [*cells, *[None] * (5 - len(cells))]

    yield line("table", ledger.table_name)
    yield line("written (UTC)", datetime.now(UTC).replace(microsecond=0))
    yield line("rows", ledger.row_count)
    yield line("control total", ledger.amount)
    for name, setting in ledger.scope.items():
        yield from (
            line(name, each) for each in (setting if isinstance(setting, tuple) else [setting])
        )
    yield from (line("note", None, None, None, note) for note in ledger.notes)
    yield line()
    for test in ledger.tests.values():
        title = f"{TITLES[test.test]}: groups"
        if test.group_count is None:
            yield line(title, "not run", None, None, test.note)
            continue
        left_out = test.group_count - len(test.groups)
        notes = [test.note, f"The last {left_out:,} groups are left out." * bool(left_out)]
        at_stake = sum(group.amount or 0 for group in test.groups)
        yield line(
            title, test.group_count, len(test.groups), at_stake, " ".join(filter(None, notes))
        )


def _rows(test: LedgerTest, marks: Marks) -> Iterator[Row]:
    """A group's figures stand on its first row only, so that their columns can be added up."""
    if test.source_rows is None:
        return
    batches = ([c.to_pylist() for c in b.columns] for b in test.source_rows.to_batches(10_000))
    cells = (row for columns in batches for row in zip(*columns, strict=True))
    for group in test.groups:
        reason = group.told(values=True)
        if len(group.rows) < group.row_count:
            reason += f" (only the first {len(group.rows):,} rows are listed and totalled)"
        total = sum(row.amount or 0 for row in group.rows)
        figures: Row = [reason, group.row_count, total, group.amount]
        for _ in group.rows:
            yield [group.rank, *marks.get(group.subject, (None, None)), *figures, *next(cells)]
            figures = [None] * len(figures)


def _add_benford(workbook: Workbook, ledger: LedgerResult) -> None:
    names = ["first two digits", "rows", "observed", "Benford's law"]
    shares = ([d.digits, d.row_count, d.observed_share, d.expected_share] for d in ledger.digits)
    sheet = workbook.add_sheet("benford", names, shares)
    bars, line = (workbook.book.add_chart({"type": kind}) for kind in ("column", "line"))
    for chart, place in ((bars, 2), (line, 3)):
        digits, values = ([sheet.name, 1, at, len(ledger.digits), at] for at in (0, place))
        chart.add_series({"name": names[place], "categories": digits, "values": values, "gap": 30})
    bars.combine(line)
    deviation = f"mean absolute deviation {ledger.mean_absolute_deviation:.5f}"
    bars.set_title({"name": f"First two digits: {deviation}"})
    bars.set_x_axis({"interval_unit": 5})
    bars.set_y_axis({"num_format": "0.0%"})
    bars.set_legend({"position": "bottom"})
    bars.set_size({"width": 960, "height": 440})
    sheet.insert_chart(1, len(names) + 1, bars)
