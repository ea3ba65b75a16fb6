"""Large results as Arrow: COPY writes CSV, and Arrow's parser reads it.

A second driver would need a second connection. That one would wait behind any writer that waits
for the first one's lock, need a second slot in a pooler, and have another now().
"""

import selectors
import time
from collections.abc import Generator, Iterator

import pyarrow as pa
from psycopg.postgres import types
from pyarrow import csv

from tablelaw.sources.postgres.connection import Transaction

_BLOCK_BYTES = 4 * 2**20
# The server sends 8 kB at a time, and waking for each slows both sides.
_GATHER_SECONDS = 0.0005
# The reader would drop a byte-order mark from a first value, so a line goes before it.
_SKIPPED_LINE = b"\n"
_ARROW_TYPES = {
    types["bool"].oid: pa.bool_(),
    types["int2"].oid: pa.int16(),
    types["int4"].oid: pa.int32(),
    types["int8"].oid: pa.int64(),
    types["oid"].oid: pa.int64(),
    types["float4"].oid: pa.float32(),
    types["float8"].oid: pa.float64(),
}


def copy_batches(transaction: Transaction, sql: str) -> Generator[pa.RecordBatch]:
    with transaction.guarded():
        shape = transaction.parse(sql)
        schema = pa.schema(
            ((shape.fname(i) or b"").decode(), _ARROW_TYPES.get(shape.ftype(i), pa.string()))
            for i in range(shape.nfields)
        )
        # Leaving this block early cancels the query.
        with transaction.connection.cursor().copy(f"COPY ({sql}) TO STDOUT (FORMAT csv)"):
            for block in _blocks(transaction):
                transaction.budget.check()
                yield from _parsed(block, schema)


def _blocks(transaction: Transaction) -> Iterator[bytearray]:
    """Gather whole rows straight from libpq; psycopg's own iterator is several times slower."""
    raw = transaction.connection.pgconn
    next_row = raw.get_copy_data
    block = bytearray(_SKIPPED_LINE)
    with selectors.DefaultSelector() as selector:
        selector.register(raw.socket, selectors.EVENT_READ)
        while True:
            size, row = next_row(1)
            while size > 0:
                block += row
                size, row = next_row(1)
            if size < 0:
                break
            if len(block) >= _BLOCK_BYTES:
                yield block
                block = bytearray(_SKIPPED_LINE)
            if not selector.select(0):
                time.sleep(_GATHER_SECONDS)
                selector.select()
            raw.consume_input()
    transaction.finish_command()
    if block != _SKIPPED_LINE:
        yield block


def _parsed(block: bytearray, schema: pa.Schema) -> list[pa.RecordBatch]:
    positions = [str(position) for position in range(len(schema))]
    table = csv.read_csv(
        pa.BufferReader(block),
        csv.ReadOptions(
            column_names=positions, skip_rows=1, block_size=len(block) + 1, use_threads=False
        ),
        csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
        csv.ConvertOptions(
            column_types=dict(zip(positions, schema.types, strict=True)),
            null_values=[""],
            strings_can_be_null=True,
            quoted_strings_can_be_null=False,
            true_values=["t"],
            false_values=["f"],
            check_utf8=False,
        ),
    )
    batches: list[pa.RecordBatch] = table.rename_columns(schema.names).to_batches()
    return batches
