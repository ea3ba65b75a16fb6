"""The names of rows, for all who collect evidence."""

from collections.abc import Iterable

from tablelaw.findings.identity import RowKey
from tablelaw.sources.protocols import Expression, Snapshot


def row_key_columns(snapshot: Snapshot, prefix: str = "key") -> list[Expression]:
    """Select these to name a row. To order rows, use `snapshot.row_key` itself."""
    return [
        snapshot.row_key_part(name).label(f"{prefix}_{position}")
        for position, name in enumerate(snapshot.row_key)
    ]


def to_row_key(snapshot: Snapshot, parts: Iterable[int | bool | str | None]) -> RowKey:
    """Name a row by the values fetched for `row_key_columns`."""
    return dict(zip(snapshot.row_key, parts, strict=True))
