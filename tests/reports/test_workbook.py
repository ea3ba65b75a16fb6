from datetime import date, datetime, timedelta, timezone
from decimal import Decimal

import openpyxl

from tablelaw.reports.workbook import open_workbook


def sheet_of(tmp_path, values, **options):
    with open_workbook(tmp_path / "rows.xlsx") as workbook:
        workbook.add_sheet("rows", ["=name"], ([value] for value in values), **options)
    return openpyxl.load_workbook(tmp_path / "rows.xlsx")["rows"]


def test_numbers_and_dates_are_real_ones(tmp_path):
    berlin = datetime(2026, 3, 31, 1, 30, tzinfo=timezone(timedelta(hours=2)))
    sheet = sheet_of(tmp_path, [7, Decimal("12.50"), 0.25, True, None, date(2026, 3, 31), berlin])

    cells = [cell.value for cell in sheet["A"][1:]]
    assert cells == [
        7,
        12.5,
        0.25,
        True,
        None,
        datetime(2026, 3, 31),
        datetime(2026, 3, 30, 23, 30),
    ]
    assert sheet["A3"].number_format == "0.00"
    assert (sheet.freeze_panes, sheet.auto_filter.ref) == ("A2", "A1:A8")


def test_text_stays_text_and_so_does_what_excel_would_spoil(tmp_path):
    texts = ["=1+1", "{=1}", "007", "https://example.org", "<r>a & b</r>"]
    spoiled = [2**53 + 1, Decimal("0.1234567890123456789"), float("nan"), date(1850, 1, 1)]
    sheet = sheet_of(tmp_path, [*texts, *spoiled, "x" * 40_000])

    *cells, long = (cell.value for cell in sheet["A"])
    assert cells == ["=name", *texts, *map(str, spoiled)]
    assert long == "x" * 32_766 + "…"
    assert {cell.data_type for cell in sheet["A"]} == {"s"}


def test_the_last_row_says_how_many_did_not_fit(tmp_path):
    *cells, note = (cell.value for cell in sheet_of(tmp_path, range(10), max_rows=5)["A"])

    assert cells == ["=name", 0, 1, 2]
    assert "7 more rows" in note
