"""Read a CSV file into a table, once, with every row and every value as it stands."""

import io
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import TextIO

import duckdb
import pyarrow as pa

from tablelaw.errors import SourceError, TablelawError, UsageError
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.csv_layout import Layout, find_layout, stray_quote
from tablelaw.sources.duckdb.csv_types import MISFIT, TEXT, Typing, find_types
from tablelaw.sources.duckdb.loaded import Loaded, numbered, path_literal
from tablelaw.sources.limits import MAX_CSV_ROW_BYTES
from tablelaw.sources.settings import SourceSettings
from tablelaw.sources.spelling import text_literal

_log = logging.getLogger(__name__)

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}
_SAMPLE_LINES = 500
_SAMPLE_ROWS = 2048
_LONG_ROW = (
    f"A row is longer than the limit of {MAX_CSV_ROW_BYTES // 10**6} MB, or a quote is open."
)


def load_csv(path: Path, settings: SourceSettings, connection: Connection, into: str) -> Loaded:
    connection.budget.progress(f"reading {path.name}")
    encoding = settings.encoding or "utf-8"
    lines = _first_lines(path, encoding)
    layout = find_layout(lines, settings)
    if any(map(str.strip, lines[: layout.title_rows])):
        _log.warning("%s: the table starts at line %d.", path.name, layout.title_rows + 1)
    plain = encoding == "utf-8" and path.suffix.lower() not in COMPRESSIONS
    readable = path if plain else _plain_copy(path, encoding, connection)
    _check_last_row(readable)
    typings = _load(connection, into, _cells(readable, layout, settings.null), layout)
    for name, typing in zip(layout.names, typings.values(), strict=True):
        if typing.doubt:
            _log.warning(
                "%s: the column %r stays text, since %s. To audit it, convert it under `computed`.",
                *(path.name, name, typing.doubt),
            )
    values = [typing.spelling.converted(cell) for cell, typing in typings.items()]
    cells = _cells(path, layout, settings.null, encoding)
    return Loaded(
        numbered(layout.names, list(typings), "rowid + 1", into),
        numbered(layout.names, values, "row_number() OVER ()", f"({cells})"),
    )


@contextmanager
def _open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        with pa.input_stream(path, COMPRESSIONS.get(path.suffix.lower())) as stream:
            yield io.TextIOWrapper(stream, encoding, newline="")
    except UnicodeError:
        raise _wrong_encoding(encoding) from None
    except OSError:
        raise SourceError(f"Cannot read {path}: it is damaged, or the disk is full.") from None


def _first_lines(path: Path, encoding: str) -> list[str]:
    lines: list[str] = []
    room = 2 * MAX_CSV_ROW_BYTES
    with _open_text(path, encoding) as text:
        while len(lines) < _SAMPLE_LINES and room > MAX_CSV_ROW_BYTES:
            if not (line := text.readline(MAX_CSV_ROW_BYTES + 1)):
                break
            if len(line) > MAX_CSV_ROW_BYTES:
                raise SourceError(_LONG_ROW)
            lines.append(line if lines else line.removeprefix("\ufeff"))
            room -= len(line)
    if not any(map(str.strip, lines)):
        raise SourceError(f"{path} is empty: it has no header and no rows.")
    if "\0" in lines[0]:
        raise _wrong_encoding(encoding)
    return lines


def _plain_copy(path: Path, encoding: str, connection: Connection) -> Path:
    """DuckDB's wheel decodes neither Windows code pages nor big-endian UTF-16."""
    copy = connection.folder / "plain.csv"
    with _open_text(path, encoding) as text, copy.open("w", encoding="utf-8", newline="") as out:
        while part := text.read(2**20):
            connection.budget.check()
            out.write(part)
    return copy


def _check_last_row(path: Path) -> None:
    """DuckDB 2.0 refuses a row that overruns its buffers, except the last, which it drops."""
    with path.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as content:
        end = len(content)
        while end and content[end - 1] in b"\r\n":
            end -= 1
        start = end - MAX_CSV_ROW_BYTES
        if start > 0 and all(content.rfind(mark, start, end) < 0 for mark in (b"\n", b"\r")):
            raise SourceError(_LONG_ROW)


def _cells(path: Path, layout: Layout, null: str | None, encoding: str = "utf-8") -> str:
    """A query of the file's cells as text, in columns c0, c1, ..., without its empty rows."""
    cells = _cell_names(layout)
    options = {
        "columns": "{" + ", ".join(f"{cell}: 'VARCHAR'" for cell in cells) + "}",
        "auto_detect": "false",
        "hive_partitioning": "false",
        "delim": text_literal(layout.delimiter),
        "quote": "'\"'",
        "escape": text_literal(layout.escape),
        "new_line": text_literal(layout.line_end.encode("unicode_escape").decode()),
        "skip": layout.title_rows,
        "header": str(layout.has_header).lower(),
        "encoding": text_literal(encoding),
        "compression": text_literal(COMPRESSIONS.get(path.suffix.lower(), "none")),
        "max_line_size": MAX_CSV_ROW_BYTES,
        "buffer_size": MAX_CSV_ROW_BYTES + 2**20,
    }
    listed = ", ".join(f"{option} = {value}" for option, value in options.items())
    values = "*" if null is None else f"nullif(COLUMNS(*), {text_literal(null)}) AS '\\0'"
    return (
        f"SELECT {values} FROM read_csv({path_literal(path)}, {listed}) "
        f"WHERE coalesce({', '.join(cells)}) IS NOT NULL"
    )


def _load(connection: Connection, into: str, cells: str, layout: Layout) -> dict[str, Typing]:
    """Try the types of the first rows on all, and survey the whole file only if they fail."""
    columns = _cell_names(layout)
    with _reading(connection):
        typings = find_types(
            connection.raw, f"{cells} LIMIT {_SAMPLE_ROWS}", columns, layout.delimiter
        )
        doubtful = any(typing.doubt for typing in typings.values())
        if doubtful or not _store(connection, into, cells, columns, typings):
            # One value that is no number or date settles that a column is text.
            unsettled = [column for column in columns if typings.get(column) != Typing(TEXT)]
            typings |= find_types(connection.raw, cells, unsettled, layout.delimiter)
            if not _store(connection, into, cells, columns, typings):
                raise SourceError("The file changed while it was read.", transient=True)
    return {column: typings.get(column, Typing(TEXT)) for column in columns}


def _cell_names(layout: Layout) -> list[str]:
    return [f"c{position}" for position in range(len(layout.names))]


def _store(
    connection: Connection, into: str, cells: str, columns: list[str], typings: Mapping[str, Typing]
) -> bool:
    values = (
        f"{typings[column].spelling.checked(column)} AS {column}"
        if column in typings
        else f"CASE WHEN {column} IS NULL THEN {column} ELSE error('{MISFIT}') END AS {column}"
        for column in columns
    )
    try:
        connection.raw.execute(f"CREATE TABLE {into} AS SELECT {', '.join(values)} FROM ({cells})")
    except duckdb.Error as error:
        if isinstance(error, duckdb.ConversionException) or MISFIT in str(error):
            return False
        raise
    return True


@contextmanager
def _reading(connection: Connection) -> Iterator[None]:
    with connection.guarded():
        try:
            yield
        except (duckdb.InvalidInputException, duckdb.NotImplementedException) as error:
            raise _malformed(str(error)) from None


def _malformed(complaint: str) -> TablelawError:
    """Word the reader's complaint, which quotes the line, without it."""
    line = re.match(r"[^\n]*on Line: (\d+)", complaint)
    where = f"Line {line[1]}" if line else "A line"
    if "Invalid unicode" in complaint:
        return _wrong_encoding("utf-8")
    if "aximum line size" in complaint or "Parallel CSV" in complaint:
        return SourceError(_LONG_ROW)
    if width := re.search(r"\nExpected Number of Columns: (\d+) Found: (\d+)\n", complaint):
        more = "more" if int(width[2]) > int(width[1]) else "fewer"
        return SourceError(
            f"{where} of the file has {more} fields than the {width[1]} of its first row. "
            "Mend it, or set --delimiter (`delimiter` in a configuration)."
        )
    if "unterminated quote" in complaint:
        return stray_quote(where)
    return SourceError("The file mixes CRLF and LF line ends, or has a stray quote. Save it again.")


def _wrong_encoding(encoding: str) -> UsageError:
    return UsageError(
        f"The file is not {encoding} text. Name its encoding, such as cp1252 or utf-16, "
        "with --encoding (`encoding` in a configuration)."
    )
