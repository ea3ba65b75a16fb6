"""Writes the rows of a query as CSV or JSON, one at a time."""

import csv
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from typing import Literal, TextIO

from pydantic_core import to_json

# What a spreadsheet would run. A negative number starts alike, and is harmless.
_FORMULA = re.compile(r"(?!-\d+(\.\d+)?([eE][-+]?\d+)?\Z)(\s*[-=+@＝＋－＠]|[\t\r\n])")


def write_rows(
    names: Sequence[str],
    rows: Iterable[Sequence[object]],
    format: Literal["csv", "json"],
    stream: TextIO,
) -> None:
    """Write CSV with a header, or a JSON array with an object for each row."""
    if format == "csv":
        # The writer quotes only the line breaks of its own terminator, so that stays \r\n.
        writer = csv.writer(stream)
        writer.writerow(map(_csv_cell, names))
        writer.writerows(map(_csv_cell, row) for row in rows)
        return
    keys = _json_keys(names)
    stream.write("[")
    for number, row in enumerate(rows):
        record = dict(zip(keys, map(_json_number, row), strict=True))
        stream.write((",\n" if number else "\n") + as_json(record))
    stream.write("\n]\n")


def as_json(value: object) -> str:
    return to_json(value, inf_nan_mode="strings", bytes_mode="hex", fallback=str).decode()


def _csv_cell(value: object) -> object:
    if isinstance(value, str):
        return "'" + value if _FORMULA.match(value) else value
    if isinstance(value, Decimal):
        return f"{value:f}"
    return as_json(value) if isinstance(value, dict | list | bool) else value


def _json_keys(names: Sequence[str]) -> list[str]:
    """Set repeated names apart, as an object would keep only the last of their values."""
    keys: list[str] = []
    for name in names:
        # SQLAlchemy's names are a subclass of str, which `to_json` takes 15 times as long over.
        key = "".join(name)
        while key in keys:
            key += "_"
        keys.append(key)
    return keys


def _json_number(value: object) -> object:
    """Postgres answers `sum` and `avg` with decimals, which would be written as strings."""
    if not isinstance(value, Decimal):
        return value
    return int(value) if value.is_finite() and value == int(value) else float(value)
