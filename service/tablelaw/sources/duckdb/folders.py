"""The tables in a folder, or among the files that a pattern matches."""

import glob
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import pyarrow as pa
from pyarrow import parquet

from tablelaw.errors import TablelawError, UsageError
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.csv_file import load_csv
from tablelaw.sources.duckdb.csv_text import copy_text, first_lines
from tablelaw.sources.duckdb.files import JSON_LINES, WORKBOOKS, file_tables, inner, suffix
from tablelaw.sources.duckdb.loaded import Loaded, LoadedSource, Loader
from tablelaw.sources.duckdb.parquet_files import load_parquet
from tablelaw.sources.names import distinct_names
from tablelaw.sources.settings import SourceSettings
from tablelaw.urls import without_password

_TABLE_SUFFIXES = {".parquet", ".csv", ".tsv", *JSON_LINES, *WORKBOOKS}
# Such names are those of logs, checksums, unfinished parts and Excel's locks.
_HIDDEN = (".", "_", "~$")
# What varies between the names of one table's parts: a partition's value, an id or a number.
_VARYING = re.compile(r"=.*|[-0-9a-f]{16,}|\d+")


def folder_source(path: Path, settings: SourceSettings) -> LoadedSource:
    """`path` is absolute. A pattern selects files of any suffix, and a folder those of tables."""
    root = path if path.is_dir() else next(each for each in path.parents if each.is_dir())
    pattern = "**/*" if root == path else str(path.relative_to(root))
    found = (Path(name) for name in glob.glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207
    files = sorted(
        root / file
        for file in found
        if not any(part.startswith(_HIDDEN) for part in file.parts if part not in path.parts)
        and (suffix(file) in _TABLE_SUFFIXES or not pattern.endswith("*"))
        and (root / file).is_file()
    )
    if not files:
        raise UsageError(
            f"{without_password(settings.url)} holds no Parquet, CSV, Excel or JSON lines file."
        )
    given, loaders, parts = zip(*_tables(root, files, settings, ""), strict=True)
    names = distinct_names(given)
    sizes = {n: sum(f.stat().st_size for f in own) for n, own in zip(names, parts, strict=True)}
    return LoadedSource(dict(zip(names, loaders, strict=True)), sizes)


def _tables(
    folder: Path, files: Sequence[Path], settings: SourceSettings, prefix: str
) -> Iterator[tuple[str, Loader, Sequence[Path]]]:
    """One table if the files are its parts; else a table for each file, sheet and subfolder."""
    if (folder / "_delta_log").is_dir() or any(folder.glob("metadata/*.metadata.json")):
        raise UsageError(
            f"{folder} is a Delta or Iceberg table, whose files include deleted rows. "
            "Read it through Spark, or export it as Parquet."
        )
    entries = {
        folder / name: list(own)
        for name, own in groupby(files, lambda file: file.relative_to(folder).parts[0])
    }
    own_name = prefix.rstrip("/") or folder.resolve().name or "data"
    if all(suffix(file) == ".parquet" for file in files) and _are_parts(entries):
        hive = any("=" in str(file.parent.relative_to(folder)) for file in files)
        yield own_name, partial(load_parquet, files, hive), files
        return
    if prefix and list(entries) == list(files) and _are_csv_parts(files):
        yield own_name, partial(_load_csv_parts, files, settings), files
        return
    for entry, own in entries.items():
        if own != [entry]:
            yield from _tables(entry, own, settings, f"{prefix}{entry.name}/")
            continue
        name, tables = prefix + inner(entry).stem, file_tables(entry, settings)
        for sheet, loader in tables.items():
            yield name if len(tables) == 1 else f"{name}/{sheet}", loader, own


def _are_parts(entries: dict[Path, list[Path]]) -> bool:
    """Parts have the same columns. If their names are alike, some may lack the newer columns."""
    alike = len({_VARYING.sub("", entry.name) for entry in entries}) == 1
    if not alike and any(own != [entry] for entry, own in entries.items()):
        return False
    if alike and all("=" in entry.name for entry in entries):
        return True
    if len(entries) == 1 and not _VARYING.search(next(iter(entries)).name):
        return all(own == [entry] for entry, own in entries.items())
    shapes = {_column_names(own[0]) for own in entries.values()}
    widest = max(shapes, key=len)
    return all(shape <= widest for shape in shapes) if alike else len(shapes) == 1


def _column_names(path: Path) -> frozenset[str]:
    """A damaged file has none, so that it fails with its table when that is read."""
    try:
        return frozenset(parquet.read_schema(path).names)
    except (pa.ArrowException, OSError):
        return frozenset()


def _are_csv_parts(files: Sequence[Path]) -> bool:
    if any(suffix(file) not in (".csv", ".tsv") for file in files):
        return False
    try:
        return len({first_lines(file, "latin-1")[0].strip() for file in files}) == 1
    except TablelawError:
        return False


def _load_csv_parts(
    files: Sequence[Path], settings: SourceSettings, connection: Connection, into: str
) -> Loaded:
    """The parts are joined end to end, and so read as a file that repeats its header."""
    copy = connection.folder / "parts.copy.csv"
    with copy.open("w", encoding="latin-1", newline="") as out:
        for file in files:
            if not copy_text(file, "latin-1", out, connection.budget).endswith(("\n", "\r")):
                out.write("\n")
    return replace(load_csv(copy, settings, connection, into), query_for_user=None)
