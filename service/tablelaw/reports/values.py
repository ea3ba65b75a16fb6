"""Adds to a table's lists the cell values that its source has now."""

import json
import re
from collections.abc import Callable, Iterator, Sequence

from tablelaw.errors import TablelawError
from tablelaw.findings.identity import RowKey
from tablelaw.findings.laws import Cells
from tablelaw.laws.concealment import is_concealed
from tablelaw.laws.protocols import Law
from tablelaw.reports.listings import Lists, Record

ReadValues = Callable[
    [Sequence[str], Sequence[Law], Sequence[RowKey], Sequence[str]],
    tuple[Sequence[Law], Sequence[Cells | None]],
]
"""Takes a table's job, source and name, and some of its laws, rows and columns.

It returns the laws with values in place of their digests, and each row's cells unless it is gone.
"""


def with_values(place: Sequence[str], lists: Lists, read: ReadValues) -> str | None:
    """Change the lists in place. Return the reason if the source cannot be read."""
    concealed = [row for row in lists["findings"] if is_concealed(row["law"])]
    bare = [
        (row, blamed, others)
        for row, blamed, others in _named_rows(lists)
        if row["observed"] is None and row["expected"] is None and (blamed or others)
    ]
    if not concealed and not bare:
        return None
    named = (row[side] for row, *_ in bare for side in ("row_key", "witness_key"))
    keys = {json.dumps(key): key for key in named if key}
    columns = sorted({name for _, blamed, others in bare for name in (blamed, *others) if name})
    try:
        laws, found = read(place, [row["law"] for row in concealed], [*keys.values()], columns)
    except TablelawError as error:
        return str(error)
    for row, law in zip(concealed, laws, strict=True):
        row["law"] = law
    cells = dict(zip(keys, found, strict=True))
    for row, blamed, others in bare:
        own, witness = (cells.get(json.dumps(row[side])) for side in ("row_key", "witness_key"))
        row |= _values(own, witness, blamed, others)
    return None


def _named_rows(lists: Lists) -> Iterator[tuple[Record, str | None, Sequence[str]]]:
    """Yield each row of a finding, with the column at fault and the others that it concerns."""
    yield from ((row, row["column_name"], ()) for row in lists["suspects"])
    yield from ((row, row["dependent"], ()) for row in lists["anomaly_rows"])
    names = [column["column_name"] for column in lists["columns"]]
    rules = {rule["finding_id"]: _columns_of(rule, names) for rule in lists["rules"]}
    yield from ((row, *rules[row["finding_id"]]) for row in lists["violations"])


def _columns_of(rule: Record, names: Sequence[str]) -> tuple[str | None, Sequence[str]]:
    """A rule in SQL lists no columns, so those that its text names are taken."""
    if rule["column_names"] or rule["law"] is None:
        return rule["dependent"], rule["determinant"]
    words = rule["law"].describe()
    return None, [name for name in names if re.search(rf"(?i)\b{re.escape(name)}\b", words)]


def _values(
    own: Cells | None, witness: Cells | None, blamed: str | None, others: Sequence[str]
) -> Record:
    if own is None or (blamed is not None and blamed not in own):
        return {"gone": True}
    values: Record = {"cells": [(name, own[name]) for name in others if name in own] or None}
    if blamed is not None:
        expected = witness[blamed] if witness and witness[blamed] != own[blamed] else None
        values |= {"observed": own[blamed], "expected": expected, "read": True}
    return values
