"""A law with its counts, and the rows that break it. These serve every kind of law."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Generic, TypeVar, overload

from tablelaw.findings.identity import RowKey, short_digest

if TYPE_CHECKING:
    from tablelaw.laws.protocols import Law

Item = TypeVar("Item")
CellMapping = Callable[[str, str], str]
"""Takes a column's name and the text of one of its values, and returns another text."""
Cells = Mapping[str, str | None]
"""The values of some columns of one row, as the source spells them."""


@dataclass(frozen=True, slots=True)
class Measured:
    """A law holds once `violating_rows` of its `compared_rows` are set aside."""

    law: "Law"
    violating_rows: int
    compared_rows: int
    declared: bool = False
    """The source's schema already says so."""
    measures: Mapping[str, Any] = field(default_factory=dict)
    """Further figures that belong to its kind. They are stored, so they hold no cell value."""
    detail: str | None = None
    """What was counted, in words, for a law that is not broken row by row. It is stored too."""

    @property
    def kind(self) -> str:
        return self.law.kind

    @property
    def label(self) -> str:
        return self.law.label()

    @property
    def error(self) -> float:
        return self.violating_rows / self.compared_rows if self.compared_rows else 0.0


@dataclass(frozen=True, slots=True)
class Remeasured:
    """Today's count for a law of the last run that discovery did not report again."""

    measured: Measured
    accepted: bool


@dataclass(frozen=True, slots=True)
class ViolatingRow:
    """A row that breaks a law, as read from the source. Its values are not stored unasked."""

    row_key: RowKey
    """Empty for a view with no key."""
    values: Cells
    """The law's columns. A mute of the row lapses when one of them changes."""
    column_name: str | None = None
    """The column whose value is at fault, if one is."""
    expected: str | None = None
    """What that column would hold if the row obeyed the law."""
    witness_key: RowKey | None = None
    """A row that obeys the law and that this one is at odds with."""

    @property
    def fingerprint(self) -> str:
        return row_fingerprint(self.row_key, self.values)

    @property
    def observed(self) -> str | None:
        return None if self.column_name is None else self.values[self.column_name]


def row_fingerprint(row_key: RowKey, values: Cells) -> str:
    """A digest of the values concerned with the row's name, and after a colon one without it."""
    cells = json.dumps(values, sort_keys=True)
    named = f"[{json.dumps(row_key, sort_keys=True)}, {cells}]"
    return f"{short_digest(named)}:{short_digest(cells)}"


class Converted(Sequence[Item], Generic[Item]):
    """Converts items only as they are read, since a search may find a million."""

    def __init__(self, items: Sequence[Any], convert: Callable[[Any], Item]) -> None:
        self._items = items
        self._convert = convert

    def __len__(self) -> int:
        return len(self._items)

    @overload
    def __getitem__(self, index: int) -> Item: ...

    @overload
    def __getitem__(self, index: slice) -> Sequence[Item]: ...

    def __getitem__(self, index: int | slice) -> Item | Sequence[Item]:
        if isinstance(index, slice):
            return Converted(self._items[index], self._convert)
        return self._convert(self._items[index])

    def __iter__(self) -> Iterator[Item]:
        return map(self._convert, self._items)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return repr(list(self)) if len(self) <= 100 else f"<{len(self):,} findings>"
