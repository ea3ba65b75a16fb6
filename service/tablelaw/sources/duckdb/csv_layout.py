"""Where a CSV file's table starts and how it is separated, judged from its first lines.

DuckDB's own sniffer is not used: to make a file fit, it skips rows of another width and rows that
start with #, without a word. The layout found here is read strictly, so a misfit is an error.
"""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from tablelaw.errors import SourceError, UsageError
from tablelaw.sources.limits import MAX_CSV_ROW_BYTES, check_file_column_count
from tablelaw.sources.names import distinct_names
from tablelaw.sources.settings import SourceSettings

Row = list[str]

_DELIMITERS = (",", ";", "\t", "|")
_SHAPES = re.compile(
    r"(?P<year>(?:19|20)\d\d)|(?P<figure>[-+\u2212(]?[$€£]? ?-?\.?\d[-+\d.,:/\s'eETZ%)$€£]*)"
)


@dataclass(frozen=True, slots=True)
class Layout:
    delimiter: str
    escape: str
    line_end: str | None
    """None if the first rows end in several ways."""
    spaced: bool
    """A space follows each delimiter, and is no part of the value."""
    title_rows: int
    """The rows above the table, blank ones included."""
    has_header: bool
    names: tuple[str, ...]

    @property
    def top_rows(self) -> int:
        return self.title_rows + self.has_header

    @property
    def reader_options(self) -> dict[str, Any]:
        return _reader_options(self.delimiter, self.escape)

    def parse(self, lines: Sequence[str]) -> list[Row]:
        return _parse(lines, self.delimiter, self.escape)


def find_layout(lines: Sequence[str], settings: SourceSettings) -> Layout:
    """`lines` are the file's first, with their line ends. The last row in them may be cut short."""
    csv.field_size_limit(max(csv.field_size_limit(), 2 * MAX_CSV_ROW_BYTES))
    announced = re.fullmatch(r"sep=(.)\s*", lines[0])
    delimiter = settings.delimiter or (announced[1] if announced else _delimiter(lines))
    escape = _escape(lines, delimiter)
    rows = _parse(lines, delimiter, escape)
    width = _usual_width(rows)[0]
    start = _table_start(rows, width, settings.header)
    top, *body = rows[start:]
    check_file_column_count(len(top))
    has_header = settings.header
    if has_header is None:
        has_header = _has_header(top, body)
    names = distinct_names(top if has_header else [""] * len(top))
    line_end = _line_end(lines, delimiter, escape, start + 1)
    if len(top) == 1 and settings.delimiter is None:
        _refuse_spaces_as_delimiter(lines)
    spaced = len(top) > 1 and all(
        f"{delimiter} " in line and not re.search(f"{re.escape(delimiter)}\\S", line)
        for line in lines[start:]
        if delimiter in line.strip(f"{delimiter} \r\n")
    )
    return Layout(delimiter, escape, line_end, spaced, start, has_header, names)


def _refuse_spaces_as_delimiter(lines: Sequence[str]) -> None:
    """Names of people have a space too, so two words to a line count only if one is a figure."""
    # The space between a date and its time separates nothing.
    rows = [row for line in lines if (row := re.sub(r" (?=\d\d?:\d\d)", "T", line).split())]
    width, share = _usual_width(rows)
    figures = all(any(shape(cell) != "text" for cell in row) for row in rows[1:])
    if len(rows) > 2 and len(rows[0]) == width > 1 and share > 0.9 and (figures or width > 2):
        raise UsageError(
            "Spaces seem to separate the file's columns. If each gap is one space, say "
            "--delimiter ' '; else save the file as CSV. If it has one column, say --delimiter ,"
        )


def _line_end(lines: Sequence[str], delimiter: str, escape: str, top_rows: int) -> str | None:
    """How the rows of the title and the header end, once they are found to be well formed.

    DuckDB 2.0 reports no fault in the rows that it skips: it skips the rest of the file too.
    Left to itself, it would also take the line end from a break inside a quoted name.
    """
    # DuckDB allows spaces after a closing quote.
    tight = (re.sub('" +', '"', line) for line in lines)
    reader = csv.reader(tight, strict=True, **_reader_options(delimiter, escape))
    try:
        last_lines = [lines[reader.line_num - 1] for _ in islice(reader, top_rows)]
    except csv.Error:
        raise stray_quote(f"Line {reader.line_num}") from None
    for number, line in enumerate(lines[: reader.line_num], 1):
        # After two spaces DuckDB takes a quote for text, and so would count other rows.
        if '  "' in line and line.count('"') % 2:
            raise stray_quote(f"Line {number}")
    ends = {line[len(line.rstrip("\r\n")) :] for line in last_lines} - {""}
    return None if len(ends) > 1 else max(ends, default="\n")


def stray_quote(line: str) -> SourceError:
    return SourceError(f'{line} of the file has a stray quote. Write " inside quotes as "".')


def _reader_options(delimiter: str, escape: str) -> dict[str, Any]:
    escapechar = None if escape == '"' else escape
    return {"delimiter": delimiter, "escapechar": escapechar, "skipinitialspace": delimiter != " "}


def _parse(lines: Sequence[str], delimiter: str, escape: str) -> list[Row]:
    rows = csv.reader(lines, **_reader_options(delimiter, escape))
    if any("\ufeff" in line for line in lines):
        return [[cell.removeprefix("\ufeff").strip() for cell in row] for row in rows]
    return [list(map(str.strip, row)) for row in rows]


def _escape(lines: Sequence[str], delimiter: str) -> str:
    """A quote inside quotes is doubled, unless only a backslash makes sense of the lines."""

    def lines_understood(escape: str) -> int:
        reader = csv.reader(lines, strict=True, **_reader_options(delimiter, escape))
        with suppress(csv.Error):
            list(reader)
            return len(lines) + 1
        return reader.line_num

    return max('"\\', key=lines_understood) if any('\\"' in line for line in lines) else '"'


def _usual_width(rows: Sequence[Row]) -> tuple[int, float]:
    """The commonest number of fields, the larger in a tie, and the share of rows that have it."""
    widths = Counter(len(row) for row in rows if any(row)) or Counter([1])
    width = max(widths, key=lambda each: (widths[each], each))
    return width, widths[width] / widths.total()


def _delimiter(lines: Sequence[str]) -> str:
    """The one that splits the most rows alike."""
    text = "".join(lines)
    fits = {d: _usual_width(_parse(lines, d, _escape(lines, d))) for d in _DELIMITERS if d in text}
    shares = {delimiter: share for delimiter, (width, share) in fits.items() if width > 1}
    best = [delimiter for delimiter, share in shares.items() if share == max(shares.values())]
    if len(best) > 1 and "," in best and not re.search(r"(?<!\d),|,(?!\d)", text):
        best.remove(",")
    if len(best) > 1:
        raise UsageError(
            f"Both {best[0]!r} and {best[1]!r} could separate the file's fields. "
            "Say which with --delimiter (`delimiter` in a configuration)."
        )
    return best[0] if best else ","


def _table_start(rows: Sequence[Row], width: int, header: bool | None) -> int:
    """Pass blank rows, and a title if a header follows it. Rows that may be data stay."""
    first = next((position for position, row in enumerate(rows) if any(row)), 0)
    start = first
    while start < len(rows) and _may_be_title(rows[start], width):
        start += 1
    if start == first and header is None and _names_groups(rows[first:]):
        return first + 1
    if start in (first, len(rows)) or header is False:
        return first
    header_signs, data_signs = _signs(rows[start], rows[start + 1 :])
    one_cell_each = not any(any(row[1:]) for row in rows[:start])
    set_apart = not any(rows[start - 1]) or (one_cell_each and (width > 2 or header))
    return start if not data_signs and (header_signs or set_apart) else first


def _names_groups(rows: Sequence[Row]) -> bool:
    """Whether the first row has a few names over a second that is plainly the header."""
    if len(rows) < 3 or all(rows[0][1:]) or not all(rows[1]):
        return False
    header_signs, data_signs = _signs(rows[1], rows[2:])
    return header_signs > 1 and not data_signs and not _signs(rows[0], rows[2:])[1]


def _may_be_title(row: Row, width: int) -> bool:
    filled = max((position + 1 for position, cell in enumerate(row) if cell), default=0)
    return filled < width and (len(row) < width or filled <= max(1, width // 3))


def _has_header(top: Row, body: Sequence[Row]) -> bool:
    """The first row names the columns unless it looks like the rest."""
    header_signs, data_signs = _signs(top, body)
    if header_signs >= 2 * data_signs:
        return True
    # One name of many may recur below by chance.
    if data_signs > 2 * header_signs and (data_signs > 1 or len(top) <= 3):
        return False
    raise UsageError(
        "The file's first row could be column names or data. "
        "Say which with --header or --no-header (`header` in a configuration)."
    )


def _signs(top: Row, body: Sequence[Row]) -> tuple[int, int]:
    """Count the columns whose top cell looks like a name, and those where it looks like a value."""
    header_signs = data_signs = 0
    others = [row for row in body if len(row) >= len(top) and row != top]
    for cell, below in zip(top, zip(*others, strict=False), strict=False):
        values = set(below) - {""}
        if not cell or not values:
            continue
        shapes, own = Counter(map(shape, values)), shape(cell)
        if cell in values or own == "figure" or (own == "year" and shapes["year"]):
            data_signs += 1
        elif shapes["text"] * 2 < len(values):
            header_signs += 1
    return header_signs, data_signs


def shape(cell: str) -> str:
    return str(found.lastgroup) if (found := _SHAPES.fullmatch(cell)) else "text"
