"""Finds the few keys that a column could refer to, without comparing it with all of them."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from tablelaw.laws.reference.search.names import parts
from tablelaw.laws.reference.search.sketches import ColumnSketch, Key, TableSketch

_KEYS_PER_LOOKUP = 12
# A value that so many keys have, such as 1 or 2, says nothing about which of them is meant.
_COMMON_VALUE = 32


class KeyIndex:
    """Keys by their names, by their values, and by their greatest value."""

    def __init__(self, keys: Sequence[Key]) -> None:
        self._keys = keys
        self._by_name: dict[tuple[str | None, str], list[Key]] = defaultdict(list)
        self._by_part: dict[tuple[str | None, str], list[Key]] = defaultdict(list)
        for key in sorted(keys, key=lambda key: (not key.primary, len(key.columns))):
            for schema in {key.table.schema, None}:
                for stem in {key.table.stem, *(c.words.stem for c in key.columns)} - {""}:
                    self._by_name[schema, stem].append(key)
                for part in set(parts(key.table.stem)) if key.primary else ():
                    self._by_part[schema, part].append(key)
        leads = [key.parts[key.lead] for key in keys]
        values = np.concatenate([np.zeros(0, np.int64), *leads])
        order = np.argsort(values, kind="stable")
        self._values = values[order]
        self._owners = np.repeat(np.arange(len(keys), dtype=np.int32), [*map(len, leads)])[order]
        numbers = (k for k in keys if len(k.columns) == 1 and k.columns[0].domain == "number")
        self._by_greatest = sorted((k for k in numbers if len(k.values)), key=_greatest)

    def keys_for(self, table: TableSketch, column: ColumnSketch) -> Iterable[Key]:
        lookups = [self._named(schema, column.words.stem) for schema in (table.schema, None)]
        lookups += [self._sharing_values(column), self._ending_alike(column)]
        return dict.fromkeys(key for keys in lookups for key in islice(keys, _KEYS_PER_LOOKUP))

    def _named(self, schema: str | None, stem: str) -> Iterator[Key]:
        # The keys of the table of that name come first, however many other keys have it.
        same = self._by_part.get((schema, stem), ())
        yield from (key for key in same if key.table.stem == stem)
        for part in parts(stem):
            yield from self._by_name.get((schema, part), ())
            if part == stem:
                yield from islice(same, _KEYS_PER_LOOKUP // 2)

    def _sharing_values(self, column: ColumnSketch) -> Iterator[Key]:
        starts = self._values.searchsorted(column.values)
        sizes = self._values.searchsorted(column.values, "right") - starts
        sizes[sizes > _COMMON_VALUE] = 0
        places = np.repeat(starts - sizes.cumsum() + sizes, sizes) + np.arange(sizes.sum())
        owners, hits = np.unique(self._owners[places], return_counts=True)
        return (self._keys[at] for at in owners[np.argsort(-hits, kind="stable")])

    def _ending_alike(self, column: ColumnSketch) -> Iterator[Key]:
        """Orphans may lie beyond the parent's last key, so the search starts a little lower."""
        if column.domain == "number":
            high = column.values[len(column.values) * 9 // 10]
            start = bisect_left(self._by_greatest, high, key=_greatest)
            yield from self._by_greatest[start : start + _KEYS_PER_LOOKUP]


def _greatest(key: Key) -> int:
    return int(key.values[-1])
