"""A decision table in a source, and the reading of its classes into memory."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa
from sqlalchemy import Select, Subquery, func, literal, select

from tablelaw.analysis.arrow import from_arrow
from tablelaw.analysis.kernels import in_threads
from tablelaw.analysis.rough.classes import Classes
from tablelaw.budget import Budget
from tablelaw.engines.decisions.scales import Scale
from tablelaw.engines.decisions.values import CodeReader, ValueReader
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.protocols import Expression, Snapshot

# What a class takes while it is read and refined, and more for each of its columns.
_BYTES_PER_CLASS = 250
_BYTES_PER_VALUE = 12
_PROBED_ROWS = 1 << 15


@dataclass(frozen=True, slots=True)
class DecisionTable:
    """With `wildcard`, the rows whose decision is NULL are set aside."""

    snapshot: Snapshot
    scales: Mapping[str, Scale]
    conditions: tuple[str, ...]
    decision: str | None
    wildcard: bool
    row_count: int
    memory_bytes: int
    """The most that its classes may take."""
    budget: Budget

    @property
    def columns(self) -> tuple[str, ...]:
        return self.conditions if self.decision is None else (*self.conditions, self.decision)

    def value(self, name: str) -> Expression:
        return self.scales[name].value(self.snapshot)

    def select(self, *values: Expression) -> Select[Any]:
        query = select(*values).select_from(self.snapshot.relation)
        if self.wildcard and self.decision is not None:
            return query.where(self.value(self.decision).is_not(None))
        return query

    def cells(self, names: Sequence[str]) -> Subquery:
        """One row for each class of these columns: their values in order, then its `size`."""
        keys = [self.value(name) for name in names]
        labelled = (key.label(f"v{place}") for place, key in enumerate(keys))
        return self.select(*labelled, func.count().label("size")).group_by(*keys).subquery()

    def classes(self, names: Sequence[str], min_rows: int = 1) -> Classes:
        """Read the classes of some columns that have at least `min_rows`, by one GROUP BY.

        Where that would merge few rows, they come as they are, so a class may be in pieces.
        """
        if min_rows == 1 and self._mostly_distinct(names):
            query = self.select(*self._fields(names), literal(1).label("size"))
            return self._encoded(names, self.snapshot.batches(query))
        query = self.select(*self._fields(names), func.count().label("size"))
        query = query.group_by(*map(self.value, names))
        if min_rows > 1:
            query = query.having(func.count() >= min_rows)
        self._require_room(query, len(names), self.row_count // min_rows)
        return self._encoded(names, self.snapshot.batches(query))

    def rows(self, extra: Sequence[Expression]) -> tuple[Classes, list[pa.ChunkedArray]]:
        """Read each row as a class of its own, in the order of the row key, with more values."""
        query = self.select(*self._fields(self.columns), literal(1).label("size"), *extra)
        self._require_room(query, len(self.columns) + len(extra), self.row_count)
        batches = list(self.snapshot.batches(query.order_by(*self.snapshot.row_key.values())))
        extras = pa.Table.from_batches(batches).columns[-len(extra) :]
        return self._encoded(self.columns, batches), extras

    def _fields(self, names: Sequence[str]) -> list[Expression]:
        """Each column's code, or its canonical value with its text unless that is plain from it."""
        fields: list[Expression] = []
        for place, name in enumerate(names):
            scale, value = self.scales[name], self.value(name)
            if scale.numbered:
                fields.append(scale.code(self.snapshot).label(f"value{place}"))
                continue
            canonical = self.snapshot.canonical(name)
            fields.append(canonical.label(f"value{place}"))
            if canonical is not value or scale.column.kind not in ("integer", "text"):
                fields.append(scale.text(self.snapshot, value).label(f"text{place}"))
        return fields

    def _mostly_distinct(self, names: Sequence[str]) -> bool:
        if not 4 * _PROBED_ROWS < self.row_count <= self._room(len(names)):
            return False
        values = (self.value(name).label(f"v{place}") for place, name in enumerate(names))
        distinct = select(self.select(*values).limit(_PROBED_ROWS).subquery()).distinct()
        return 2 * self._count(distinct) > _PROBED_ROWS

    def _count(self, query: Select[Any]) -> int:
        return int(self.snapshot.rows(select(func.count()).select_from(query.subquery()))[0][0])

    def _room(self, width: int) -> int:
        return self.memory_bytes // (_BYTES_PER_CLASS + width * _BYTES_PER_VALUE)

    def _require_room(self, query: Select[Any], width: int, most_rows: int) -> None:
        room = self._room(width)
        if most_rows > room and (count := self._count(query.with_only_columns(literal(1)))) > room:
            raise MemoryLimitError(
                f"{count:,} different rows do not fit the memory limit. "
                "Raise limits.memory, name fewer conditions or cut them into intervals."
            )

    def _encoded(self, names: Sequence[str], batches: Iterable[pa.RecordBatch]) -> Classes:
        scales = (self.scales[name] for name in names)
        readers = [CodeReader(scale) if scale.numbered else ValueReader(scale) for scale in scales]
        sizes = [np.empty(0, np.int64)]

        def add(batch: pa.RecordBatch, place: int) -> None:
            value, text = f"value{place}", f"text{place}"
            readers[place].add(batch[value], batch[text if text in batch.schema.names else value])

        for batch in batches:
            self.budget.require_memory(batch.nbytes)
            in_threads(partial(add, batch), range(len(names)), self.budget)
            sizes.append(from_arrow(batch["size"].cast(pa.int64())).copy())
        columns = in_threads(lambda reader: reader.values(), readers, self.budget)
        return Classes(dict(zip(names, columns, strict=True)), np.concatenate(sizes), self.wildcard)
