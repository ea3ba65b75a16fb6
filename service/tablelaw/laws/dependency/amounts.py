"""Point out text columns that hold amounts, with the cast that makes numbers of them."""

import json
from collections.abc import Sequence

from sqlalchemy import Text, column, func, select

from tablelaw.compute.counts import ColumnCounts
from tablelaw.compute.pushdown.queries import known
from tablelaw.findings.evidence import Observation
from tablelaw.sources.amounts import AmountFormat, amount_format
from tablelaw.sources.functions.amounts import as_amount
from tablelaw.sources.protocols import Snapshot

_SAMPLE_ROWS = 200
_MIN_SAMPLE = 20
# Longer than any amount.
_CHARACTERS = 60


def amounts_as_text(snapshot: Snapshot, columns: Sequence[ColumnCounts]) -> list[Observation]:
    """Judge each text column by its first values."""
    texts = [c for c in columns if c.distinct_count and snapshot.column(c.name).kind == "text"]
    samples = _samples(snapshot, [each.name for each in texts]) if texts else []
    observations = []
    for each, values in zip(texts, samples, strict=True):
        if each.null_count and len(values) < min(_MIN_SAMPLE, each.distinct_count):
            [values] = _samples(snapshot, [each.name], skip_nulls=True)
        if found := amount_format(values):
            setting = {f"{each.name}_amount": _cast(snapshot, each.name, found)}
            message = (
                f"{each.name} holds amounts as text, which no tolerance applies to. "
                f"For numbers, give the table computed: {json.dumps(setting, ensure_ascii=False)}"
            )
            observations.append(Observation("amounts_as_text", (each.name,), message))
    return observations


def _samples(snapshot: Snapshot, names: Sequence[str], skip_nulls: bool = False) -> list[list[str]]:
    query = select(*(func.substr(snapshot.as_text(name), 1, _CHARACTERS) for name in names))
    conditions = known(snapshot.relation, names) if skip_nulls else []
    rows = snapshot.rows(query.where(*conditions).limit(_SAMPLE_ROWS))
    return [[value for value in values if value is not None] for values in zip(*rows, strict=True)]


def _cast(snapshot: Snapshot, name: str, found: AmountFormat) -> str:
    number = as_amount(snapshot.dialect, column(name, Text), found)
    statement = snapshot.sql(select(number.label("amount")))
    return statement.removeprefix("SELECT ").rpartition(" AS ")[0]
