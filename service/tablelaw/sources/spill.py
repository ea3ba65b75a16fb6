"""Keeps rows on disk, for work that cannot hold them all."""

import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from struct import Struct
from tempfile import TemporaryFile
from typing import Self

import pyarrow as pa

from tablelaw.errors import LimitError
from tablelaw.sources.protocols import Batches

_BATCH_ROWS = 1 << 16
# Each batch is followed by where it starts, and where its partition's previous batch ends, or 0.
_FOOTER = Struct("qq")


class Spill:
    """Holds numbered partitions of Arrow rows, each in the order of arrival.

    They share one file that has no name, so not even a killed process leaves rows behind.
    """

    def __init__(self) -> None:
        self.sizes: Counter[int] = Counter()
        """This counts the rows in each partition."""
        self._ends: dict[int, int] = {}
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        with _disk():
            self._file = TemporaryFile(prefix="tablelaw-")
        return self

    def __exit__(self, *_error: object) -> None:
        # Closing tries again to write what a full disk refused.
        with suppress(OSError):
            self._file.close()

    def add(self, partition: int, rows: pa.RecordBatch | pa.Table) -> None:
        for first in range(0, len(rows), _BATCH_ROWS):
            batch = rows[first : first + _BATCH_ROWS]
            with self._lock, _disk():
                start = self._file.seek(0, 2)
                with pa.ipc.new_stream(self._file, batch.schema) as stream:
                    stream.write(batch)
                end = self._file.tell()
                self._file.write(_FOOTER.pack(start, self._ends.get(partition, 0)))
                self._file.flush()
                self._ends[partition] = end
                self.sizes[partition] += len(batch)

    def batches(self, partition: int) -> Batches:
        extents, end = [], self._ends.get(partition, 0)
        while end:
            start, previous_end = _FOOTER.unpack(self._read(end, end + _FOOTER.size))
            extents.append((start, end))
            end = previous_end
        for extent in reversed(extents):
            yield from pa.ipc.open_stream(self._read(*extent))

    def table(self, partition: int) -> pa.Table:
        """Return all the rows of a partition, which must have some."""
        return pa.Table.from_batches(self.batches(partition))

    def _read(self, start: int, end: int) -> pa.Buffer:
        data = pa.allocate_buffer(end - start)
        with self._lock, _disk():
            self._file.seek(start)
            self._file.readinto(data)
        return data


def in_tables(batches: Iterable[pa.RecordBatch], rows: int, size_bytes: int) -> Iterator[pa.Table]:
    """Regroup batches into tables of up to so many rows, and not much above so many bytes."""
    held: list[pa.RecordBatch] = []
    held_rows = held_bytes = 0
    for batch in batches:
        rest = batch
        while len(rest):
            held.append(rest[: rows - held_rows])
            rest = rest[len(held[-1]) :]
            held_rows, held_bytes = held_rows + len(held[-1]), held_bytes + held[-1].nbytes
            if held_rows == rows or held_bytes >= size_bytes:
                yield _drained(held)
                held_rows = held_bytes = 0
    if held:
        yield _drained(held)


def _drained(batches: list[pa.RecordBatch]) -> pa.Table:
    table = pa.Table.from_batches(batches).combine_chunks()
    batches.clear()
    return table


@contextmanager
def _disk() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise LimitError(
            f"Rows that do not fit the memory could not be kept on disk ({error.strerror}). "
            "Free some space in the temporary folder, or name another in TMPDIR."
        ) from None
