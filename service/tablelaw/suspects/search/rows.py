"""Some or all rows of a table, as text."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from tablelaw.suspects.search.faults import Cell, GroupCounts

Wanted = Mapping[tuple[str, ...], GroupCounts]
"""For some columns, the combinations of their values whose rows are to be read."""


@dataclass(frozen=True)
class Rows:
    columns: Mapping[str, Sequence[Cell]]
    keys: Sequence[tuple[int | bool | str | None, ...]] = ()
    broken: Sequence[Mapping[int, Cell]] = ()
    """For each law that was asked about, the rows that break it, with what it expects of each."""

    @cached_property
    def counts(self) -> dict[str, Counter[Cell]]:
        return {name: Counter(cells) for name, cells in self.columns.items()}

    def cells(self, names: Sequence[str]) -> Iterator[tuple[Cell, ...]]:
        return zip(*(self.columns[name] for name in names), strict=True)

    def group_counts(self, names: Sequence[str]) -> GroupCounts:
        """Count the classes of all but the last column that have several values of the last."""
        counts = Counter(self.cells(names))
        values = Counter(cells[:-1] for cells in counts)
        return {cells: rows for cells, rows in counts.items() if values[cells[:-1]] > 1}

    def class_size(self, names: Sequence[str], table_rows: int) -> float:
        """Estimate from these rows how many of the table's agree with a typical one."""
        sizes = Counter(self.cells(names)).values()
        return 1 + sum(size * (size - 1) for size in sizes) * table_rows / sum(sizes) ** 2

    def differing(self, row: int, other: int, names: Iterable[str]) -> list[str]:
        """Return the columns in which both rows have a value, and not the same."""
        pairs = ((name, {self.columns[name][row], self.columns[name][other]}) for name in names)
        return [name for name, pair in pairs if len(pair - {None}) == 2]
