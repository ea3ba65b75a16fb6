"""Point out text columns that hold amounts, with the cast that makes numbers of them."""

import json
from collections.abc import Sequence

from sqlalchemy import Text, column, func, select

from tablelaw.compute.counts import ColumnCounts
from tablelaw.compute.pushdown.queries import known
from tablelaw.compute.table import OpenTable
from tablelaw.findings.evidence import Observation
from tablelaw.sources.amounts import AmountFormat, amount_format
from tablelaw.sources.functions.amounts import as_amount
from tablelaw.sources.protocols import Snapshot

_SAMPLE_ROWS = 200
_MIN_SAMPLE = 20
# Longer than any amount.
_CHARACTERS = 60


def amounts_as_text(table: OpenTable, columns: Sequence[ColumnCounts]) -> list[Observation]:
    """Judge each text column by its first values."""
    snapshot = table.snapshot
    texts = [c for c in columns if c.distinct_count and snapshot.column(c.name).kind == "text"]
    first = table.first_cells([each.name for each in texts], _SAMPLE_ROWS)
    observations = []
    for each, cells in zip(texts, first, strict=True):
        values = [cell[:_CHARACTERS] for cell in cells if cell is not None]
        unread = table.row_count > len(cells)
        if unread and each.null_count and len(values) < min(_MIN_SAMPLE, each.distinct_count):
            values = _first_values(snapshot, each.name)
        if found := amount_format(values):
            setting = {f"{each.name}_amount": _cast(snapshot, each.name, found)}
            message = (
                f"{each.name} holds amounts as text, which no tolerance applies to. "
                f"For numbers, give the table computed: {json.dumps(setting, ensure_ascii=False)}"
            )
            observations.append(Observation("amounts_as_text", (each.name,), message))
    return observations


def _first_values(snapshot: Snapshot, name: str) -> list[str]:
    query = select(func.substr(snapshot.as_text(name), 1, _CHARACTERS)).limit(_SAMPLE_ROWS)
    return [value for (value,) in snapshot.rows(query.where(*known(snapshot.relation, [name])))]


def _cast(snapshot: Snapshot, name: str, found: AmountFormat) -> str:
    number = as_amount(snapshot.dialect, column(name, Text), found)
    statement = snapshot.sql(select(number.label("amount")))
    return statement.removeprefix("SELECT ").rpartition(" AS ")[0]
