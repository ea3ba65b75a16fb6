"""Tell the kinds of file apart, and find the tables in a file, a folder or standard input."""

import atexit
import glob
import shutil
import sys
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

from tablelaw.errors import SourceError, UsageError
from tablelaw.scratch import scratch_folder
from tablelaw.sources.duckdb.csv_file import load_csv
from tablelaw.sources.duckdb.csv_text import COMPRESSIONS
from tablelaw.sources.duckdb.database import DatabaseSource
from tablelaw.sources.duckdb.json_lines import load_json
from tablelaw.sources.duckdb.loaded import Loaded, LoadedSource, Loader
from tablelaw.sources.duckdb.parquet_files import load_parquet
from tablelaw.sources.protocols import Source
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import without_password

WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
JSON_LINES = {".jsonl", ".ndjson"}
_READABLE = "tablelaw reads DuckDB, Parquet, CSV, Excel and JSON lines; text also as .gz or .zst."
_ZIP = b"PK\3\4"
_OTHER_KINDS = {
    b"SQLite format 3": "a SQLite database",
    b"BZh91AY": "compressed with bzip2",
    b"\xfd7zXZ": "compressed with xz",
    b"7z\xbc\xaf": "a 7z archive",
    _ZIP: "a ZIP archive",
    b"%PDF-": "a PDF document",
    b"PGDMP": "a Postgres dump",
    b"ARROW1": "an Arrow file",
    b"Obj\1": "an Avro file",
    b"<?xml": "an XML file",
}
_OTHER_SUFFIXES = {".bz2": "compressed with bzip2", ".xml": "an XML file", ".orc": "an ORC file"}
_STDIN_SUFFIXES = {b"{": ".jsonl", b"[{": ".json", _ZIP: ".xlsx", b"\x1f\x8b": ".csv.gz"}


def file_source(path: Path, settings: SourceSettings) -> Source:
    if settings.url == "-":
        path = _saved_input()
    try:
        if path.is_dir() or (not path.exists() and glob.has_magic(str(path))):
            from tablelaw.sources.duckdb.folders import folder_source

            return folder_source(path.absolute(), settings)
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is a pipe or a device. To read a pipe, name the source -.")
        head = _first_bytes(path)
    except (OSError, ValueError) as error:
        cause = error.strerror if isinstance(error, OSError) else "No such file"
        raise UsageError(f"Cannot read {without_password(str(path))}: {cause}.") from None
    path = path.absolute()
    if path.suffix == ".duckdb" or head[8:12] == b"DUCK":
        return DatabaseSource(path, settings.lock_timeout.total_seconds())
    if head.startswith(b"PAR1\x15"):
        return LoadedSource({inner(path).stem: partial(load_parquet, [path], False)})
    kinds = (kind for start, kind in _OTHER_KINDS.items() if head.startswith(start))
    kind = _OTHER_SUFFIXES.get(suffix(path)) or next(kinds, None)
    if kind and suffix(path) not in WORKBOOKS:
        raise UsageError(f"{path} is {kind}. Export it or unpack it: {_READABLE}")
    return LoadedSource(file_tables(path, settings))


def inner(path: Path) -> Path:
    """The file's name without the suffix of its compression."""
    return Path(path.stem if path.suffix.lower() in COMPRESSIONS else path.name)


def suffix(path: Path) -> str:
    return inner(path).suffix.lower()


def file_tables(path: Path, settings: SourceSettings) -> dict[str, Loader]:
    """A workbook's tables are named by their sheets, and any other by its file."""
    name = inner(path).stem
    if suffix(path) == ".parquet":
        return {name: partial(load_parquet, [path], False)}
    if suffix(path) in {*JSON_LINES, ".json"}:
        return {name: partial(load_json, path, settings)}
    if suffix(path) not in WORKBOOKS:
        return {name: partial(load_csv, path, settings)}
    from tablelaw.sources.duckdb.workbooks import load_sheet, sheet_names

    try:
        if not (sheets := sheet_names(path)):
            raise SourceError(f"{path} is empty: no sheet has a cell.")
    except SourceError as error:
        # In a folder, it must not keep the other files from being read.
        return {name: partial(_fail, error)}
    return {sheet: partial(load_sheet, path, sheet, settings) for sheet in sheets}


def _fail(error: SourceError, *_arguments: object) -> Loaded:
    raise error


def _first_bytes(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(16)


@cache
def _saved_input() -> Path:
    """Standard input can be read only once, so a copy of it is kept until the process ends."""
    if sys.stdin is None or sys.stdin.isatty():
        raise UsageError("The source - is standard input. Pipe a file into the command.")
    kept = ExitStack()
    atexit.register(kept.close)
    path = kept.enter_context(scratch_folder()) / "stdin"
    with path.open("wb") as copy:
        shutil.copyfileobj(sys.stdin.buffer, copy)
    head = _first_bytes(path)
    if not head:
        raise UsageError("Standard input is empty. Pipe a file into the command.")
    head = b"".join(head.split())
    suffixes = (own for start, own in _STDIN_SUFFIXES.items() if head.startswith(start))
    return path.rename(path.with_name("stdin" + next(suffixes, ".csv")))
