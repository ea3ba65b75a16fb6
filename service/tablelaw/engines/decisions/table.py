"""A decision table in a source, and the reading of its classes into memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sqlalchemy import Select, Subquery, func, literal, select

from tablelaw.analysis.kernels import in_threads
from tablelaw.analysis.rough.classes import NULL, Classes, Values
from tablelaw.budget import Budget
from tablelaw.engines.decisions.scales import Scale
from tablelaw.engines.hybrid.encoding import as_numpy, encode
from tablelaw.errors import MemoryLimitError
from tablelaw.sources.protocols import Expression, Snapshot

# What a class takes while it is read and refined, and more for each of its columns.
_BYTES_PER_CLASS = 250
_BYTES_PER_VALUE = 16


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
        """Read the classes of some columns that have at least `min_rows`, by one GROUP BY."""
        query = self.select(*self._fields(names), func.count().label("size"))
        query = query.group_by(*map(self.value, names))
        if min_rows > 1:
            query = query.having(func.count() >= min_rows)
        fetched = self._fetch(query, len(names), self.row_count // min_rows)
        return self._encoded(names, fetched)

    def rows(self, extra: Sequence[Expression]) -> tuple[Classes, pa.Table]:
        """Read each row as a class of its own, in the order of the row key, with more values."""
        one = literal(1).label("size")
        query = self.select(*self._fields(self.columns), one, *extra)
        query = query.order_by(*self.snapshot.row_key.values())
        fetched = self._fetch(query, len(self.columns) + len(extra), self.row_count)
        return self._encoded(self.columns, fetched), fetched

    def _fields(self, names: Sequence[str]) -> list[Expression]:
        """Each column's canonical value, and its text unless that is plain from the value."""
        fields: list[Expression] = []
        for place, name in enumerate(names):
            scale, value = self.scales[name], self.value(name)
            canonical = self.snapshot.canonical(name) if scale.cuts is None else value
            fields.append(canonical.label(f"value{place}"))
            plain = canonical is value and scale.column.kind in ("integer", "text")
            if scale.cuts is None and not plain:
                fields.append(scale.text(self.snapshot, value).label(f"text{place}"))
        return fields

    def _fetch(self, query: Select[Any], width: int, most_rows: int) -> pa.Table | None:
        room = self.memory_bytes // (_BYTES_PER_CLASS + width * _BYTES_PER_VALUE)
        if most_rows > room:
            counted = query.with_only_columns(literal(1)).order_by(None).subquery()
            [(count,)] = self.snapshot.rows(select(func.count()).select_from(counted))
            if count > room:
                raise MemoryLimitError(
                    f"{count:,} different rows do not fit the memory limit. "
                    "Raise limits.memory, name fewer conditions or cut them into intervals."
                )
        batches = []
        for batch in self.snapshot.batches(query):
            self.budget.require_memory(batch.nbytes)
            batches.append(batch)
        return pa.Table.from_batches(batches) if batches else None

    def _encoded(self, names: Sequence[str], fetched: pa.Table | None) -> Classes:
        if fetched is None:
            nothing = Values(np.empty(0, np.int32), 1, str)
            return Classes(dict.fromkeys(names, nothing), np.empty(0, np.int64), self.wildcard)

        def values(place: int) -> Values:
            text = f"text{place}" if f"text{place}" in fetched.column_names else f"value{place}"
            return _values(self.scales[names[place]], fetched[f"value{place}"], fetched[text])

        columns = in_threads(values, range(len(names)), self.budget)
        sizes = [as_numpy(chunk, np.int64) for chunk in fetched["size"].cast(pa.int64()).chunks]
        return Classes(dict(zip(names, columns, strict=True)), np.concatenate(sizes), self.wildcard)


def _values(scale: Scale, canonical: pa.ChunkedArray, texts: pa.ChunkedArray) -> Values:
    """Number the values in rising order, so that no result depends on the order of the rows."""
    codes = encode(canonical)
    example = np.zeros(codes.max() + 1, np.int64)
    example[codes] = np.arange(len(codes))
    places = pa.Array.from_buffers(pa.int64(), len(example) - 1, [None, pa.py_buffer(example[1:])])
    labels = texts.take(places)
    spelled_numbers = scale.numeric and not pa.types.is_integer(labels.type)
    order = pc.sort_indices(labels.cast(pa.float64()) if spelled_numbers else labels)
    labels = labels.take(order)
    renumbered = np.zeros(len(example), np.int32)
    if len(order):
        renumbered[as_numpy(order, np.int64) + 1] = np.arange(1, len(example))

    @cache
    def label(code: int) -> str | None:
        if code == NULL:
            return None
        value = labels[code - 1].as_py()
        return str(value) if scale.cuts is None else scale.intervals[value]

    return Values(renumbered[codes], len(example), label)
