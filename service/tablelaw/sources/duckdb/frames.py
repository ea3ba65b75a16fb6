"""An Arrow table or a data frame as a source."""

import re
from functools import partial

import pyarrow as pa

from tablelaw.errors import UsageError
from tablelaw.sources.duckdb.arrow_types import lossless
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.loaded import Loaded, Loader, numbered
from tablelaw.sources.names import distinct_names

# Arrow makes a column of a pandas index that has no name.
_UNNAMED_INDEX = re.compile(r"__index_level_\d+__")
_FAILED_COLUMN = re.compile(r"Conversion failed for column (.*) with type .*")


def frame_loader(data: object) -> Loader:
    if type(data).__name__ == "LazyFrame" and hasattr(data, "collect"):
        data = data.collect()
    try:
        table = pa.table(data)
    except (pa.ArrowException, TypeError, ValueError, OverflowError) as error:
        # Arrow's first argument quotes a value, and for pandas its last names the column.
        if named := re.fullmatch(_FAILED_COLUMN, str(error.args[-1]) if error.args else ""):
            raise UsageError(
                f"The column {named[1]!r} holds values of several types, or of an unknown one. "
                "Give it one type, as by astype(str), or drop it."
            ) from None
        raise UsageError(
            f"This {type(data).__name__} cannot be read as a table. Pass an Arrow table or a "
            "data frame whose columns have distinct names and one type each."
        ) from None
    table = table.drop_columns(list(filter(_UNNAMED_INDEX.fullmatch, table.column_names)))
    if not table.num_columns:
        raise UsageError("The table has no columns.")
    return partial(_load, table)


def _load(table: pa.Table, connection: Connection, into: str) -> Loaded:
    """Copy it, since filters on a view would be left to Arrow, which compares NaN otherwise."""
    columns = [f"c{position}" for position in range(table.num_columns)]
    with connection.guarded():
        stream = pa.table(list(map(lossless, table.columns)), columns).__arrow_c_stream__()
        connection.raw.from_arrow(stream).create(into)
    return Loaded(numbered(distinct_names(table.column_names), columns, "rowid + 1", into))
