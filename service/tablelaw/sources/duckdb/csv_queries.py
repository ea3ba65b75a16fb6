"""Queries of a CSV file's cells as text, in columns c0, c1, ..."""

from collections.abc import Sequence
from pathlib import Path

from tablelaw.sources.duckdb.csv_layout import Layout, Row
from tablelaw.sources.duckdb.csv_text import COMPRESSIONS
from tablelaw.sources.duckdb.loaded import path_literal
from tablelaw.sources.duckdb.text_cells import cell_names
from tablelaw.sources.limits import MAX_CSV_ROW_BYTES
from tablelaw.sources.spelling import text_literal

_BLANKS = "' ' || chr(9) || chr(10) || chr(12) || chr(13) || chr(160) || chr(65279)"
_UNEVEN = {"strict_mode": "false", "null_padding": "true", "parallel": "false"}


def read_csv(path: Path, layout: Layout, **more: str) -> str:
    options = {
        "columns": "{" + ", ".join(f"{c}: 'VARCHAR'" for c in cell_names(len(layout.names))) + "}",
        "auto_detect": "false",
        "hive_partitioning": "false",
        "delim": text_literal(layout.delimiter),
        "quote": "'\"'",
        "escape": text_literal(layout.escape),
        "skip": layout.title_rows,
        "header": str(layout.has_header).lower(),
        "compression": text_literal(COMPRESSIONS.get(path.suffix.lower(), "none")),
        "max_line_size": MAX_CSV_ROW_BYTES,
        # DuckDB 2.0 refuses sound files unless this is a multiple of 16.
        "buffer_size": MAX_CSV_ROW_BYTES + 2**20,
        **more,
    }
    if layout.line_end and "strict_mode" not in more:
        options["new_line"] = text_literal(layout.line_end.encode("unicode_escape").decode())
    listed = ", ".join(f"{option} = {value}" for option, value in options.items())
    return f"read_csv({path_literal(path)}, {listed})"


def as_given(path: Path, layout: Layout, encoding: str, regular: bool) -> str:
    """The rows of the user's own file, which has been found to be sound, for a plain DuckDB."""
    if encoding in ("utf-8", "utf-8-sig", "ascii", "utf-16", "utf-16-le"):
        known = "'utf-16'" if "16" in encoding else "'utf-8'"
        return read_csv(path, layout, encoding=known, **({} if regular else _UNEVEN))
    characters = bytes(range(256)).decode(encoding, "replace")
    if len(characters) < 256 or path.suffix.lower() in COMPRESSIONS or layout.escape != '"':
        # DuckDB's extension `encodings` knows it.
        return read_csv(path, layout, encoding=text_literal(encoding), **_UNEVEN)
    return _decoded(path, layout, characters)


def _decoded(path: Path, layout: Layout, characters: str) -> str:
    """DuckDB 2.0 has no code page but a part of Latin-1, so the bytes are mapped and split here."""
    mapped = f"{text_literal(characters[128:])}[byte - 127]"
    text = (
        "array_to_string([CASE WHEN byte < 128 THEN chr(byte) ELSE " + mapped + " END FOR byte IN "
        "[('0x' || pair)::INTEGER FOR pair IN regexp_extract_all(hex(content), '..')]], '')"
    )
    delimiter = f"\\x{{{ord(layout.delimiter):x}}}"
    field = f'(?:"(?:[^"]|"")*" *|[^{delimiter}\\r\\n]*)'
    row = f"({field}(?:{delimiter}{field})*)(?:\\r\\n|\\r|\\n)"
    lines = f"regexp_extract_all({text} || chr(10), '{row}', 1)[{layout.top_rows + 1}:]"
    fields = f"regexp_extract_all(line || chr({ord(layout.delimiter)}), '({field}){delimiter}', 1)"
    unquoted = """CASE WHEN f LIKE '"%' THEN replace(rtrim(f)[2:-2], '""', '"') ELSE f END"""
    cells = (f"nullif(cells[{n + 1}], '') AS c{n}" for n in range(len(layout.names)))
    return (
        f"(SELECT {', '.join(cells)} FROM (SELECT [{unquoted} FOR f IN {fields}] AS cells "
        f"FROM (SELECT unnest({lines}) AS line FROM read_blob({path_literal(path)}))))"
    )


def _is_filled(cell: str) -> str:
    return f"trim({cell}, {_BLANKS}) <> ''"


def without_rows(rows: str, layout: Layout, dropped: Sequence[Row], null: str | None) -> str:
    """Select all rows but the blank ones and those that equal one of the `dropped`."""
    first, *others = cells = cell_names(len(layout.names))
    value = "nullif(ltrim(COLUMNS(*)), '')" if layout.spaced else "COLUMNS(*)"
    value = value if null is None else f"nullif({value}, {text_literal(null)})"
    # The first test settles nearly every row, and is by far the cheapest.
    filled = [f"{cell} IS NOT NULL" for cell in others[:1]]
    filled += [f"coalesce({', '.join(others)}) IS NOT NULL"] * (len(others) > 1)
    kept = [f"({' OR '.join([*filled, _is_filled(first)])})"]
    for row in dropped:
        texts = map(text_literal, [*row, *[""] * len(cells)])
        same = (
            f"trim(coalesce({cell}, ''), {_BLANKS}) = {text}"
            for cell, text in zip(cells, texts, strict=False)
        )
        kept.append(f"NOT ({' AND '.join(same)})")
    return f"SELECT {value} AS '\\0' FROM {rows} WHERE {' AND '.join(kept)}"
