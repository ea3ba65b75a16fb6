"""What Python reads of a text file: its first and last lines, and copies that DuckDB can read."""

import csv
import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import pyarrow as pa

from tablelaw.budget import Budget
from tablelaw.errors import SourceError, UsageError
from tablelaw.sources.duckdb.csv_layout import Layout, Row, stray_quote
from tablelaw.sources.limits import MAX_CSV_ROW_BYTES

COMPRESSIONS = {".gz": "gzip", ".zst": "zstd"}
LONG_ROW = f"A row is longer than the limit of {MAX_CSV_ROW_BYTES // 10**6} MB, or a quote is open."
_FIRST_LINES, _LAST_LINES = 500, 100
_CHUNK = 2**20


def wrong_encoding(encoding: str) -> UsageError:
    return UsageError(
        f"The file is not {encoding} text. Name its encoding, such as cp1251 or utf-16-le, "
        "with --encoding (`encoding` in a configuration)."
    )


@contextmanager
def _open_text(path: Path, encoding: str) -> Iterator[TextIO]:
    try:
        with pa.input_stream(path, COMPRESSIONS.get(path.suffix.lower())) as stream:
            yield io.TextIOWrapper(stream, encoding, newline="")
    except OSError:
        raise SourceError(f"Cannot read {path}: it is damaged, or the disk is full.") from None


def _lines(text: TextIO) -> Iterator[str]:
    mark = "\ufeff"
    while line := text.readline(MAX_CSV_ROW_BYTES + 1):
        if len(line) > MAX_CSV_ROW_BYTES:
            raise SourceError(LONG_ROW)
        yield line.removeprefix(mark)
        mark = ""


def first_lines(path: Path, encoding: str) -> list[str]:
    lines: list[str] = []
    bytes_left = MAX_CSV_ROW_BYTES
    with _open_text(path, encoding) as text:
        for line in islice(_lines(text), _FIRST_LINES):
            lines.append(line)
            if (bytes_left := bytes_left - len(line)) <= 0:
                break
    if not any(map(str.strip, lines)):
        raise SourceError(f"{path} is empty: it has no header and no rows.")
    if "\0" in lines[0]:
        raise wrong_encoding(encoding)
    return lines


def last_rows(path: Path, layout: Layout) -> list[Row]:
    """The last rows below the header of a file in UTF-8."""
    size = path.stat().st_size
    with path.open("rb") as file:
        file.seek(max(0, size - _CHUNK))
        lines = file.read().splitlines(keepends=True)
        if size > _CHUNK and not any(map(bytes.strip, lines[1:])):
            # DuckDB 2.0 refuses a row that overruns its buffers, except the last, which it drops.
            file.seek(max(0, size - _CHUNK - MAX_CSV_ROW_BYTES))
            if len(file.read().rstrip(b"\r\n").splitlines()[-1]) > MAX_CSV_ROW_BYTES:
                raise SourceError(LONG_ROW)
    if size <= _CHUNK and len(lines) <= _FIRST_LINES:
        return layout.parse([line.decode(errors="replace") for line in lines])[layout.top_rows :]
    last = [line.decode(errors="replace") for line in lines[1:][-_LAST_LINES:]]
    # With an odd number of quotes before the end, a line starts inside a quoted cell.
    while "".join(last).count('"') % 2:
        del last[0]
    return layout.parse(last)


def holds_twice(path: Path, line: str, others: Sequence[str]) -> bool:
    """Whether a line, with its line end, comes again in a file in UTF-8 that also has `others`."""
    wanted, count, rest = line.encode(), 0, b""
    # Looking for one byte is many times quicker, and most chunks lack the line's rarest.
    rarest = min(set(wanted), key="".join(others).encode().count)
    with path.open("rb") as file:
        # Small chunks stay in the processor's cache.
        while count < 2 and (chunk := file.read(2**17)):
            if rarest in (text := rest + chunk):
                count += text.count(wanted)
            rest = text[1 - len(wanted) :]
    return count > 1


def copy_text(path: Path, encoding: str, out: TextIO, budget: Budget) -> str:
    """Unpack and decode a file, and return the end of its text."""
    last = ""
    with _open_text(path, encoding) as text:
        while part := text.read(_CHUNK):
            budget.check()
            out.write(last := part)
    return last


def copy_evenly(
    path: Path, layout: Layout, notes: Sequence[Row], copy: Path, budget: Budget
) -> int:
    """Copy the rows below the header with one width and one line end, and count the short ones.

    Only the last rows and the `notes` may have another width: elsewhere it means a broken row.
    """
    width = len(layout.names)
    short_lines: list[int] = []
    options: dict[str, Any] = layout.reader_options | {"skipinitialspace": layout.spaced}
    with _open_text(path, "utf-8") as text, copy.open("w", encoding="utf-8", newline="") as out:
        lines, writer = _lines(text), csv.writer(out)
        top = csv.reader(lines, **layout.reader_options)
        list(islice(top, layout.top_rows))
        reader = csv.reader(lines, strict=True, **options)
        while True:
            budget.check()
            line = top.line_num + reader.line_num + 1
            try:
                row = next(reader)
            except StopIteration:
                return len(short_lines)
            except csv.Error:
                raise stray_quote(f"Line {line}") from None
            if (len(row) != width or short_lines) and not _is_data(row, notes):
                continue
            if len(row) < width:
                short_lines.append(line)
            elif short_lines or any(row[width:]):
                raise _uneven(short_lines[0] if short_lines else line, width, bool(short_lines))
            writer.writerow([*row[:width], *[""] * (width - len(row))])


def _is_data(row: Row, notes: Sequence[Row]) -> bool:
    cells = [cell.strip() for cell in row]
    return any(cells) and cells not in notes


def _uneven(line: int, width: int, short: bool) -> SourceError:
    return SourceError(
        f"Line {line} of the file has {'fewer' if short else 'more'} fields than the {width} of "
        "its first row. Mend it, or set --delimiter (`delimiter` in a configuration)."
    )
