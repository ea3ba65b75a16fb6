"""Reads the cell values of stored laws from the source again, in place of their digests."""

from collections.abc import Iterable, Sequence

from sqlalchemy import func, select

from tablelaw.findings.history import Digest
from tablelaw.laws.protocols import Law
from tablelaw.sources.protocols import Snapshot

# A discovered law is only ever about a column's common values.
_MOST_VALUES = 10_000


def cells_of(laws: Iterable[Law]) -> set[tuple[str, str]]:
    """Each cell value that the laws hold, after the name of its column."""
    cells = set()

    def noted(column: str, text: str) -> str:
        cells.add((column, text))
        return text

    for law in laws:
        law.with_cells(noted)
    return cells


def is_concealed(law: Law) -> bool:
    return any(Digest.is_digest(text) for _, text in cells_of([law]))


def revealed(
    laws: Sequence[Law], snapshot: Snapshot, digest: Digest, likely: Iterable[Law] = ()
) -> list[Law]:
    """The values of the `likely` laws are tried first, which mostly spares the queries."""
    texts = {digest(column, text): text for column, text in cells_of(likely)}
    wanted = {
        column for column, text in cells_of(laws) if Digest.is_digest(text) and text not in texts
    }
    for column in (each.name for each in snapshot.info.usable_columns if each.name in wanted):
        value = snapshot.as_text(column)
        common = select(value).where(value.is_not(None)).group_by(value)
        fetched = snapshot.rows(common.order_by(func.count().desc()).limit(_MOST_VALUES))
        texts |= {digest(column, text): text for (text,) in fetched}
    return [law.with_cells(lambda _column, text: texts.get(text, text)) for law in laws]
