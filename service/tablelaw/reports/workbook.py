"""Writes rows as the sheets of an Excel workbook, one row at a time."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, date, datetime
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

import xlsxwriter

from tablelaw.reports.files import written
from tablelaw.reports.rows import as_json
from tablelaw.scratch import scratch_folder

MAX_ROWS = 1_048_576
_MAX_CHARACTERS = 32_767
_MAX_DIGITS = 15
# Excel takes 1900 for a leap year, and has no earlier dates.
_FIRST_DAY = date(1900, 3, 1)
_NUMBER_FORMATS: dict[type, str] = {datetime: "yyyy-mm-dd hh:mm:ss", date: "yyyy-mm-dd"}
_ROWS_FOR_WIDTHS, _MAX_WIDTH = 200, 60


class Workbook:
    """`book` is XlsxWriter's own, for charts. A sheet's rows must be written in order."""

    def __init__(self, book: Any) -> None:
        self.book = book
        self.bold = book.add_format({"bold": True})
        self._formats: dict[str, Any] = {}

    def add_sheet(
        self,
        title: str,
        names: Sequence[str],
        rows: Iterable[Sequence[object]],
        max_rows: int = MAX_ROWS,
    ) -> Any:
        """Write rows under a frozen header with filters. The last row tells what did not fit."""
        sheet = self.book.add_worksheet(title[:31])
        remaining = iter(rows)
        first = list(islice(remaining, _ROWS_FOR_WIDTHS))
        for place, cells in enumerate(zip(names, *first, strict=True)):
            sheet.set_column(place, place, min(max(len(str(c)) for c in cells) + 3, _MAX_WIDTH))
            _write_text(sheet, 0, place, cells[0], self.bold)
        remaining, last = chain(first, remaining), 0
        for last, row in enumerate(islice(remaining, max_rows - 2), start=1):
            self.write_row(sheet, last, row)
        if left_out := sum(1 for _ in remaining):
            note = f"Excel has no room for {left_out:,} more rows. Export as CSV or Parquet."
            _write_text(sheet, last + 1, 0, note, self.bold)
        sheet.freeze_panes(1, 0)
        sheet.autofilter(0, 0, last, len(names) - 1)
        return sheet

    def write_row(self, sheet: Any, number: int, row: Sequence[object]) -> None:
        """What Excel would round or cannot hold is written as text, and no text is a formula."""
        for place, value in enumerate(row):
            if isinstance(value, datetime) and value.tzinfo:
                value = value.astimezone(UTC).replace(tzinfo=None)
            if isinstance(value, bool):
                sheet.write_boolean(number, place, value)
            elif isinstance(value, int | float | Decimal) and _fits(value):
                sheet.write_number(number, place, value, self._format(value))
            elif isinstance(value, date) and value.toordinal() >= _FIRST_DAY.toordinal():
                sheet.write_datetime(number, place, value, self._format(value))
            elif value is not None:
                text = as_json(value) if isinstance(value, dict | list) else str(value)
                _write_text(sheet, number, place, text)

    def _format(self, value: object) -> Any:
        if isinstance(value, Decimal):
            places = min(-int(value.as_tuple().exponent), _MAX_DIGITS)
            code = "0." + "0" * places if places > 0 else "0"
        else:
            code = "0" if isinstance(value, int) else _NUMBER_FORMATS.get(type(value), "General")
        if code not in self._formats:
            self._formats[code] = self.book.add_format({"num_format": code})
        return self._formats[code]


@contextmanager
def open_workbook(path: Path) -> Iterator[Workbook]:
    with written(path) as file, scratch_folder() as folder:
        options = {"constant_memory": True, "tmpdir": str(folder), "use_zip64": True}
        with xlsxwriter.Workbook(file.buffer, options) as book:
            yield Workbook(book)


def _fits(number: int | float | Decimal) -> bool:
    if isinstance(number, float):
        return math.isfinite(number)
    exact = Decimal(number)
    whole = exact.is_finite() and exact.adjusted() < _MAX_DIGITS
    return whole and Decimal(f"{float(exact):.{_MAX_DIGITS}g}") == exact


def _write_text(sheet: Any, row: int, place: int, text: str, style: Any = None) -> None:
    if len(text) > _MAX_CHARACTERS:
        text = text[: _MAX_CHARACTERS - 1] + "…"
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take it for its own markup, and copy it into the file unescaped.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text, style)
