"""Read a sheet of an Excel workbook by way of CSV, so that its table is found and typed alike."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import fastexcel

from tablelaw.errors import SourceError
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.csv_file import load_csv
from tablelaw.sources.duckdb.loaded import Loaded
from tablelaw.sources.settings import SourceSettings

_ERROR_CODES = {"Div0": "#DIV/0!", "NA": "#N/A", "Name": "#NAME?"}
# fastexcel spells a date as a time at midnight, and a time as one on Excel's day zero.
_ADDED = re.compile(r"^1899-12-31 (?=\d\d:)|(?<=^\d{4}-\d\d-\d\d) 00:00:00$")


def sheet_names(path: Path) -> list[str]:
    """The sheets that hold anything."""
    with _opened(path) as book:
        return [
            name
            for name in book.sheet_names
            if book.load_sheet(name, n_rows=1, dtypes="string").width
        ]


def load_sheet(
    path: Path, sheet: str, settings: SourceSettings, connection: Connection, into: str
) -> Loaded:
    connection.budget.progress(f"reading {path.name}")
    copy = connection.folder / "sheet.copy.csv"
    with _opened(path) as book, copy.open("w", encoding="utf-8", newline="") as out:
        csv.writer(out).writerows(zip(*_columns(book, sheet, connection), strict=True))
    as_csv = settings.model_copy(update={"delimiter": ",", "encoding": None})
    return replace(load_csv(copy, as_csv, connection, into), query_for_user=None)


@contextmanager
def _opened(path: Path) -> Iterator[fastexcel.ExcelReader]:
    try:
        yield fastexcel.read_excel(path)
    except fastexcel.FastExcelError:
        raise SourceError(
            f"Cannot read {path}: it is damaged, has a password, or is no workbook. Save it again."
        ) from None


def _columns(book: fastexcel.ExcelReader, sheet: str, connection: Connection) -> list[list[str]]:
    texts, errors = book.load_sheet(sheet, header_row=None, dtypes="string").to_arrow_with_errors()
    numbers = book.load_sheet(sheet, header_row=None, dtypes="float").to_arrow()
    columns = []
    for text, number in zip(texts.columns, numbers.columns, strict=True):
        connection.budget.check()
        columns.append(list(map(_cell, text.to_pylist(), number.to_pylist())))
    for error in errors.errors if errors else ():
        row, place = error.offset_position
        if code := re.search(r"Error\((\w+)\)", error.detail):
            columns[place][row] = _ERROR_CODES.get(code[1], f"#{code[1].upper()}!")
    return [column for column in columns if any(column)]


def _cell(text: str | None, number: float | None) -> str:
    if text is None or number is None:
        return _ADDED.sub("", text or "")
    # fastexcel rounds to nine decimals, whereas Excel keeps fifteen digits.
    if number % 1 and text == f"{number:.9f}".rstrip("0").rstrip("."):
        return f"{number:.15g}"
    return text
