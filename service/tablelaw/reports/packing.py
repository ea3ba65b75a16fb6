"""Puts a table's lists in words and in a compact form, so that the page need know no kind."""

import json
from itertools import chain
from typing import Any

from tablelaw.findings.ledger import TITLES
from tablelaw.laws.concealment import is_concealed
from tablelaw.laws.registry import COLUMN_KINDS
from tablelaw.reports.listings import Lists, Record
from tablelaw.watch.search.metrics import METRICS
from tablelaw.words import row_name

_ROW_KEYS = ("row_key", "witness_key", "left_key", "right_key")
_WORDED = {*_ROW_KEYS, "row_keys", "test", "law", "metric"}


def packed(lists: Lists) -> dict[str, Any]:
    """Each list names its columns once."""
    packs = {}
    for name, rows in lists.items():
        if rows:
            names = _names(rows)
            if not _WORDED.isdisjoint(names):
                names = _names(rows := [*map(_worded, rows)])
            packs[name] = {"names": names, "rows": [tuple(map(row.get, names)) for row in rows]}
    return packs


def _names(rows: list[Record]) -> list[str]:
    return [*dict.fromkeys(chain.from_iterable(rows))]


def _worded(row: Record) -> Record:
    """Row keys become text here, since JavaScript would round a 64-bit integer."""
    own: Record = row | {name: row_name(row[name]) for name in _ROW_KEYS if row.get(name)}
    if "triage" in row:
        own["row_json"] = json.dumps(row["row_key"], ensure_ascii=False)
    if "row_keys" in row:
        own["row_keys"] = [*map(row_name, row["row_keys"])]
    if "test" in row:
        own["heading"] = TITLES[row["test"]]
    if law := own.pop("law", None):
        own["sentence"] = law.describe(values=not is_concealed(law))
        own["heading"] = law.heading
        own["of_column"] = law.kind in COLUMN_KINDS
    if metric := METRICS.get(row.get("metric", "")):
        own["meaning"] = metric.meaning
        own["is_share"] = metric.scale == "share"
    return own
