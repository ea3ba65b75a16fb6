"""The names of rows, for all who collect evidence."""

from collections.abc import Iterable, Sized

from sqlalchemy import and_

from tablelaw.findings.identity import RowKey
from tablelaw.sources.protocols import Expression, Snapshot


def key_labels(key_parts: Sized) -> list[str]:
    """The labels of `row_key_columns`."""
    return [f"key_{position}" for position in range(len(key_parts))]


def row_key_columns(snapshot: Snapshot) -> list[Expression]:
    """Select these to name a row. To order rows, use `snapshot.row_key` itself."""
    labelled = zip(snapshot.row_key, key_labels(snapshot.row_key), strict=True)
    return [snapshot.row_key_part(name).label(label) for name, label in labelled]


def whole_row(snapshot: Snapshot) -> list[Expression]:
    """Select these to show a row: its key, and then every other column that can be read."""
    readable = {c.name: snapshot.relation.c[c.name] for c in snapshot.info.usable_columns}
    return [value.label(name) for name, value in {**snapshot.row_key, **readable}.items()]


def to_row_key(snapshot: Snapshot, parts: Iterable[int | bool | str | None]) -> RowKey:
    """Name a row by the values fetched for `row_key_columns`."""
    return dict(zip(snapshot.row_key, parts, strict=True))


def has_row_key(snapshot: Snapshot, key: RowKey) -> Expression:
    """The condition that a row has this name."""
    return and_(*(snapshot.row_key_part(name) == value for name, value in key.items()))
