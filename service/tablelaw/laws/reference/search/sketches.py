"""What is kept of a table: some values of each column, and the keys that others may refer to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import reduce
from itertools import combinations
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tablelaw.laws.reference.search.names import Name

Codes = NDArray[np.int64]
"""Values as integers. A whole number is its own code, also where it is held as text."""
Domain = Literal["number", "text", "moment"]

NULL = np.iinfo(np.int64).min
MAX_DUPLICATES = 0.05
"""The share of a parent's rows that may repeat another row's key."""
_KEPT_VALUES = 1024
_KEY_COLUMNS, _LONGEST_KEY = 8, 5


@dataclass(eq=False, slots=True)
class ColumnSketch:
    name: str
    words: Name
    domain: Domain
    rows: Codes
    """Its values in the sample's rows. The table's sketch keeps only the first of them."""
    length: float = 0
    """The mean length of its text."""
    stored: bool = True
    """It is not computed by the job's settings, so other tables can refer to it."""
    values: Codes = field(init=False)
    """Its distinct values in ascending order. Of a long column, only those that come first."""
    counts: NDArray[np.int32] = field(init=False)
    distinct: int = field(init=False)
    filled: int = field(init=False)

    def __post_init__(self) -> None:
        present = self.rows[self.rows != NULL]
        values, first, counts = np.unique(present, return_index=True, return_counts=True)
        kept = np.sort(np.argsort(first)[:_KEPT_VALUES])
        self.values, self.counts = values[kept], counts[kept].astype(np.int32)
        self.distinct, self.filled = len(values), len(present)


@dataclass(eq=False, slots=True)
class Key:
    """Columns that are unique in the sample, or nearly so."""

    table: "TableSketch"
    columns: tuple[ColumnSketch, ...]
    values: Codes
    """All its distinct values in the sample, in ascending order."""
    parts: tuple[Codes, ...]
    """The same for each of its columns."""
    duplicates: float
    """The share of the sample's rows that repeat another row's value."""
    primary: bool
    """It looks like the key by which the table's rows are known."""

    @property
    def lead(self) -> int:
        """The position of its column with the most values."""
        return max(range(len(self.parts)), key=lambda at: len(self.parts[at]))


@dataclass(eq=False, slots=True)
class TableSketch:
    schema: str | None
    name: str
    stem: str
    row_count: int
    sample_rows: int
    columns: Sequence[ColumnSketch]
    keys: list[Key] = field(default_factory=list)

    @property
    def sampled(self) -> float:
        """The share of its rows that were in the sample."""
        return self.sample_rows / self.row_count

    @property
    def size_bytes(self) -> int:
        arrays = [each for c in self.columns for each in (c.rows, c.values, c.counts)]
        arrays += [each for key in self.keys for each in (key.values, *key.parts)]
        return sum({id(each): each.nbytes for each in arrays}.values())

    def find_keys(self, declared: Sequence[tuple[str, ...]]) -> None:
        """Find the keys in the whole sample, and then let go of most of its rows."""
        stored = {column.name: column for column in self.columns if column.stored}
        known = [tuple(stored[n] for n in key) for key in declared if stored.keys() >= set(key)]
        single = [(c,) for c in stored.values() if _few_duplicates(c.filled, c.distinct)]
        for columns in dict.fromkeys([*known, *single, *self._composite_keys()]):
            codes = combined(columns)
            present = codes[codes != NULL]
            if len(present) > (0 if columns in known else max(1, len(codes) // 2)):
                values = distinct(present)
                parts = [values] if len(columns) == 1 else [distinct(c.rows) for c in columns]
                duplicates = 1 - len(values) / len(present)
                primary = columns in known[:1] or self._looks_primary(columns)
                self.keys.append(Key(self, columns, values, tuple(parts), duplicates, primary))
        for column in self.columns:
            column.rows = column.rows[:_KEPT_VALUES].copy()

    def _looks_primary(self, columns: Sequence[ColumnSketch]) -> bool:
        words = columns[0].words
        own_identifier = words.marked and (not words.stem or words.stem in self.stem)
        return self.columns[0] in columns or (len(columns) == 1 and own_identifier)

    def _composite_keys(self) -> Iterator[tuple[ColumnSketch, ...]]:
        """Yield the fewest leading columns that are unique, and the first unique pair or triple.

        Most other unique sets of columns are accidents, and nothing refers to them.
        """
        whole = [c for c in self.columns if c.stored and c.filled >= 0.95 * self.sample_rows]
        repeating = [c for c in whole if c.distinct < c.filled]
        chosen = dict.fromkeys(
            [*repeating[:_LONGEST_KEY], *(c for c in repeating if c.words.marked)]
        )
        usable = [c for c in repeating if c in chosen][:_KEY_COLUMNS]
        leading = [tuple(usable[:n]) for n in range(2, min(len(usable), _LONGEST_KEY) + 1)]
        subsets = [*combinations(usable, 2), *combinations(usable, 3)]
        subsets.sort(key=lambda columns: usable.index(columns[-1]))
        for options in (leading, subsets):
            fewest, best = MAX_DUPLICATES / 5 * self.sample_rows, None
            for columns in options:
                if np.prod([float(c.distinct) for c in columns]) >= self.sample_rows - fewest:
                    codes = combined(columns)
                    duplicates = np.count_nonzero(codes != NULL) - len(distinct(codes))
                    # One more column must remove most duplicates, or they are faults in the data.
                    if duplicates <= fewest:
                        fewest, best = duplicates / 2 - 0.1, columns
                if fewest < 0:
                    break
            if best:
                yield best


def combined(columns: Sequence[ColumnSketch]) -> Codes:
    """Hash the columns' values in each row. A row with a NULL has none."""

    def mixed(left: Codes, right: Codes) -> Codes:
        hashed = left * np.int64(0x2545F4914F6CDD1D)
        return np.where((left == NULL) | (right == NULL), NULL, (hashed ^ (hashed >> 29)) + right)

    return reduce(mixed, (column.rows for column in columns))


def distinct(codes: Codes) -> Codes:
    ordered = np.sort(codes[codes != NULL])
    return ordered[np.append(ordered[1:] != ordered[:-1], True)] if len(ordered) else ordered


def within(values: Codes, ascending: Codes) -> NDArray[np.bool_]:
    if not len(ascending):
        return np.zeros(len(values), np.bool_)
    found: NDArray[np.bool_] = ascending.take(ascending.searchsorted(values), mode="clip") == values
    return found


def allowed_duplicates(rows: int) -> float:
    return max(MAX_DUPLICATES * rows, rows >= 10)


def _few_duplicates(rows: int, values: int) -> bool:
    return rows - values <= allowed_duplicates(rows)
