"""Read a CSV file into a table, with every row of data and every value as it stands."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import duckdb

from tablelaw.errors import SourceError
from tablelaw.sources.duckdb import csv_text
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.csv_layout import Layout, Row, find_layout
from tablelaw.sources.duckdb.csv_margins import find_margins
from tablelaw.sources.duckdb.csv_queries import as_given, read_csv, without_rows
from tablelaw.sources.duckdb.loaded import Loaded
from tablelaw.sources.duckdb.text_cells import TextCells
from tablelaw.sources.settings import SourceSettings
from tablelaw.words import counted

_UNNAMED_ENCODINGS = ["utf_16", "utf_32", "cp1252"]
_TOTALS = "The last row holds totals, and was left out."


def load_csv(path: Path, settings: SourceSettings, connection: Connection, into: str) -> Loaded:
    connection.budget.progress(f"reading {path.name}")
    encoding = settings.encoding or "utf-8"
    try:
        try:
            return _CsvFile(path, settings, encoding, connection).load(into)
        except UnicodeDecodeError as error:
            from charset_normalizer import from_bytes

            found = from_bytes(error.object, cp_isolation=_UNNAMED_ENCODINGS).best()
            if settings.encoding or found is None:
                raise
            file = _CsvFile(path, settings, found.encoding.replace("_", "-"), connection)
            if not found.bom:
                file.notices.append(f"The file is not UTF-8, and was read as {found.encoding}.")
            return file.load(into)
    except UnicodeError:
        raise csv_text.wrong_encoding(encoding) from None
    finally:
        for copy in connection.folder.glob("*.copy.csv"):
            copy.unlink()


class _CsvFile:
    def __init__(
        self, path: Path, settings: SourceSettings, encoding: str, connection: Connection
    ) -> None:
        self._path, self._encoding, self._null = path, encoding, settings.null
        self._connection = connection
        lines = csv_text.first_lines(path, encoding)
        self._layout = layout = find_layout(lines, settings)
        self._plain = path
        if encoding != "utf-8" or path.suffix.lower() in csv_text.COMPRESSIONS:
            self._plain = connection.folder / "plain.copy.csv"
            # DuckDB's wheel decodes neither Windows code pages nor big-endian UTF-16.
            with self._plain.open("w", encoding="utf-8", newline="") as out:
                csv_text.copy_text(path, encoding, out, connection.budget)
        rows = layout.parse(lines)
        self._top, first = rows[: layout.top_rows], rows[layout.top_rows :]
        last = csv_text.last_rows(self._plain, layout)
        self._margins = find_margins(first, last, len(layout.names))
        self.notices: list[str] = []
        self._dropped: list[Row] = []
        self._drop_margins(lines)

    def load(self, into: str) -> Loaded:
        """DuckDB reads a regular file strictly. Python evens out any other, or names its fault."""
        layout = self._layout
        if layout.line_end and (loaded := self._try(read_csv(self._plain, layout), into, True)):
            return loaded
        even = self._connection.folder / "even.copy.csv"
        budget = self._connection.budget
        if short := csv_text.copy_evenly(self._plain, layout, self._dropped, even, budget):
            self.notices.append(
                f"The file ends with {counted(short, 'short row')}, whose missing cells are NULL."
            )
        standard = Layout(",", '"', "\r\n", False, 0, False, layout.names)
        # DuckDB 2.0's threads guess where rows start, and fail on long or many-lined ones.
        if loaded := self._try(read_csv(even, standard, parallel="false"), into, False):
            return loaded
        raise SourceError(csv_text.LONG_ROW)

    def _drop_margins(self, lines: Sequence[str]) -> None:
        layout, margins = self._layout, self._margins
        titles = [row for row in self._top[: layout.title_rows] if any(row)]
        if titles and not lines[0].startswith("sep="):
            self.notices.append(f"The table starts at line {layout.title_rows + 1}, below a title.")
        if layout.has_header and len(layout.names) > 1:
            header = next((line for line in lines if layout.parse([line]) == self._top[-1:]), "")
            if header and csv_text.holds_twice(self._plain, header, lines[-50:]):
                self._drop([*titles, self._top[-1]], "Repeats of the header were left out.")
        if margins.units and layout.has_header:
            self._drop([margins.units], "The row of units below the header was left out.")
        if margins.footer:
            size = counted(len(margins.footer), "line")
            self._drop(margins.footer, f"A footer of {size} was left out.")
        if margins.totals:
            self._drop([margins.totals], _TOTALS)

    def _drop(self, rows: Sequence[Row], notice: str) -> None:
        self._dropped += rows
        self.notices.append(notice)

    def _try(self, rows: str, into: str, regular: bool) -> Loaded | None:
        with self._connection.guarded():
            try:
                return self._typed(rows, into, regular)
            except (duckdb.InvalidInputException, duckdb.NotImplementedException):
                return None

    def _typed(self, rows: str, into: str, regular: bool) -> Loaded:
        layout, totals = self._layout, self._margins.perhaps_totals
        dropped, notices = self._dropped, self.notices
        cells = self._cells(rows, [*dropped, totals] if totals else dropped)
        if totals and cells.add_up_to(totals):
            dropped, notices = [*dropped, totals], [*notices, _TOTALS]
        elif totals:
            cells = self._cells(rows, dropped)
        given = as_given(self._path, layout, self._encoding, regular)
        # A delimiter at the end of each line makes a last column with no name and no value.
        unnamed = layout.has_header and len(layout.names) > 1 and not self._top[-1][-1]
        for_user = without_rows(given, layout, dropped, self._null)
        loaded = cells.load(into, for_user, layout.names[-1:] if unnamed else ())
        return replace(loaded, notices=tuple(notices))

    def _cells(self, rows: str, dropped: Sequence[Row]) -> TextCells:
        layout = self._layout
        usual_mark = "point" if layout.delimiter == "," else None
        cells = without_rows(rows, layout, dropped, self._null)
        return TextCells(self._connection.raw, cells, layout.names, usual_mark)
