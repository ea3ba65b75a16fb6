"""An Arrow table or a data frame as a source."""

import numpy as np
import pyarrow as pa

from tablelaw.errors import UsageError
from tablelaw.sources.duckdb.connection import Connection
from tablelaw.sources.duckdb.single_table import ROW_NUMBER, Loaded, SingleTableSource
from tablelaw.sources.names import unused_name
from tablelaw.sources.protocols import Source


def frame_source(name: str, data: object) -> Source:
    try:
        table = pa.table(data)
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        raise UsageError(
            f"This {type(data).__name__} cannot be read as a table. Pass an Arrow table or a "
            "data frame whose columns have distinct names and one type each."
        ) from None
    numbers = pa.array(np.arange(1, table.num_rows + 1))
    numbered = table.append_column(unused_name(ROW_NUMBER, table.column_names), numbers)

    def load(connection: Connection) -> Loaded:
        with connection.guarded():
            connection.raw.register("tablelaw_frame", numbered)
        return Loaded("FROM tablelaw_frame", None)

    return SingleTableSource(name, load)
