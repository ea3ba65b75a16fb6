"""Makes a table's sketch from its sample."""

import re
from zlib import crc32

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from tablelaw.compute.sample import filled
from tablelaw.compute.table import OpenTable
from tablelaw.laws.reference.search.names import Name, column_names, table_stem
from tablelaw.laws.reference.search.sketches import NULL, ColumnSketch, TableSketch
from tablelaw.sources.protocols import Column

_LONGEST_TEXT = 100
_WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")
_NO_KEY = re.compile(r"bool|bit|blob|bytea|binary|json|struct|map|array|\[", re.IGNORECASE)
# These keep the codes of text and of moments apart from those of numbers.
_TEXT, _MOMENT = 2**62, -(2**62)


def sketch(table: OpenTable) -> TableSketch:
    info, sample = table.snapshot.info, table.sample()
    usable = info.usable_columns
    names = column_names([column.name for column in usable])
    sketched = (
        _sketch(column, words, sample[column.name].combine_chunks())
        for column, words in zip(usable, names, strict=True)
    )
    columns = [column for column in sketched if column and column.filled]
    schema, name = info.name.schema, info.name.name
    made = TableSketch(schema, name, table_stem(name), table.row_count, len(sample), columns)
    made.find_keys(info.declared_keys)
    return made


def _sketch(column: Column, words: Name, values: pa.Array) -> ColumnSketch | None:
    """Return None for a column that holds no identifiers, such as fractions or long text."""
    name, stored = column.name, column.derived_from is None
    if column.numeric:
        # A data frame holds whole numbers as floats where one of them is missing.
        whole = values.cast(pa.int64(), safe=False)
        if column.kind != "integer" and not whole.cast(pa.float64(), safe=False).equals(values):
            return None
        return ColumnSketch(name, words, "number", filled(whole, NULL), stored=stored)
    if column.kind in ("date", "timestamp"):
        codes = filled(values.cast(pa.timestamp("us")).cast(pa.int64()), NULL - _MOMENT) + _MOMENT
        return ColumnSketch(name, words, "moment", codes, stored=stored)
    if column.kind != "text" and (column.kind != "other" or _NO_KEY.search(column.data_type)):
        return None
    length = pc.mean(pc.utf8_length(values)).as_py()
    if length is None or length > _LONGEST_TEXT:
        return None
    encoded = values.dictionary_encode()
    known = np.array([*map(_code, encoded.dictionary.to_pylist()), NULL], np.int64)
    codes = known[filled(encoded.indices, -1)]
    numbers = np.mean(known[:-1] < _TEXT) >= 0.9
    return ColumnSketch(name, words, "number" if numbers else "text", codes, length, stored)


def _code(text: str) -> int:
    return int(text) if _WHOLE_NUMBER.fullmatch(text) else _TEXT + crc32(text.encode())
