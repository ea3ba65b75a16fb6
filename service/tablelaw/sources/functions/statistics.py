"""What a database's planner knows about a column, so that no row need be read for it."""

from collections.abc import Callable
from contextlib import suppress

from sqlalchemy import ARRAY, Text, cast, column, func, select, table

from tablelaw.errors import SourceError
from tablelaw.sources.protocols import Expression, Snapshot
from tablelaw.sources.spelling import NamedType

_WORTH_ASKING_ROWS = 50_000
_MOST_ROWS = 0.5
_STATISTICS = table(
    "pg_stats",
    *map(column, ("schemaname", "tablename", "attname", "most_common_vals", "most_common_freqs")),
    schema="pg_catalog",
)


def common_texts(
    snapshot: Snapshot, name: str, condition: Callable[[Expression], Expression]
) -> list[str]:
    """Return a large table's commonest texts that meet a condition, if most rows have one of them.

    The commonest comes first. Statistics may be stale, so only speed may depend on this list.
    """
    info, known = snapshot.info, _STATISTICS.c
    if snapshot.dialect != "postgres" or (info.estimated_rows or 0) < _WORTH_ASKING_ROWS:
        return []
    # As text, a value of char(n) loses its padding.
    element = NamedType("bpchar" if snapshot.column(name).base_type == "bpchar" else "text")
    texts = cast(cast(cast(known.most_common_vals, Text), ARRAY(element)), ARRAY(Text))
    common = (
        select(
            func.unnest(texts).label("text"), func.unnest(known.most_common_freqs).label("share")
        )
        .where(known.schemaname == info.name.schema, known.tablename == info.name.name)
        .where(known.attname == name)
        .subquery()
    )
    shares: dict[str, float] = {}
    # A role may be denied the statistics.
    with suppress(SourceError):
        shares = dict(snapshot.rows(select(common).where(condition(common.c.text))))
    if sum(shares.values()) < _MOST_ROWS:
        return []
    return sorted(shares, key=shares.__getitem__, reverse=True)
