"""Reads what is needed to name a table's rows in the store, and finds a row by such a name."""

import json
import re
from collections.abc import Iterable, Sequence
from contextlib import closing
from dataclasses import replace

from sqlalchemy import select

from tablelaw.audits.tolerance.column_kinds import is_identifier
from tablelaw.compute.table import OpenTable
from tablelaw.config.tables import TableSettings
from tablelaw.errors import UsageError
from tablelaw.findings.dependencies import Key
from tablelaw.findings.history import Digest
from tablelaw.findings.identity import RowKey, short_digest
from tablelaw.findings.row_names import RowContent, RowNames
from tablelaw.sources.personal import looks_personal
from tablelaw.sources.protocols import Column, Snapshot
from tablelaw.sources.row_keys import row_key_columns, to_row_key

_SAMPLED_ROWS = 200
_LONGEST_KEY = 100
_INTEGER = re.compile(r"0|-?[1-9][0-9]*")
# Words may be a person's name, so a discovered key is shown only if it is made of codes.
_CODE = re.compile(r"[A-Z]{1,4}|(?=.*\d)(?=.*[A-Z])[A-Z\d_/-]{1,16}")
_IDENTIFIER = re.compile(r"[A-Z]{1,4}|(?=.*\d)[^\s@]+")


def is_named_by_place(snapshot: Snapshot, settings: TableSettings) -> bool:
    columns = {column.name for column in snapshot.info.columns}
    return not settings.key and ("_row" in snapshot.row_key or not {*snapshot.row_key} <= columns)


def judge_primary_key(snapshot: Snapshot, settings: TableSettings) -> RowNames:
    """Tell which parts of the rows' names are private. Those that `key` names are not."""
    if settings.key or not snapshot.row_key or is_named_by_place(snapshot, settings):
        return RowNames()
    sample = snapshot.rows(select(*row_key_columns(snapshot)).limit(_SAMPLED_ROWS))
    usable = {column.name for column in snapshot.info.usable_columns}
    return RowNames(
        {
            name: name not in usable or looks_personal(name, [str(row[at]) for row in sample])
            for at, name in enumerate(snapshot.row_key)
        }
    )


def with_contents(names: RowNames, snapshot: Snapshot, rows: Iterable[RowKey]) -> RowNames:
    """Read, in one query, those of the rows that have not been read yet."""
    places = {tuple(row.values()) for row in rows} - names.contents.keys()
    if not places:
        return names
    from tablelaw.sources.whole_rows import texts_at

    # Neither the order of the columns counts, nor one that is empty or may hold the run's date.
    own = [column for column in snapshot.info.usable_columns if column.derived_from is None]
    own.sort(key=lambda column: column.name)
    labels = [column.name for column in own]
    keys = [(at, c) for at, c in enumerate(own) if c.kind == "text" or is_identifier(c)]
    contents = dict(names.contents)
    for place, texts in texts_at(snapshot, places, labels):
        filled = [cell for cell in zip(labels, texts, strict=True) if cell[1] is not None]
        identifiers = {column.name: _key_part(column, texts[at]) for at, column in keys}
        contents[place] = RowContent(short_digest(json.dumps(filled)), identifiers)
    return replace(names, contents=contents)


def _key_part(column: Column, text: str | None) -> int | str | None:
    if text is None or len(text) > _LONGEST_KEY:
        return None
    return int(text) if column.kind == "integer" and _INTEGER.fullmatch(text) else text


def with_found_key(
    names: RowNames, table: OpenTable, keys: Iterable[Key], filtered: bool
) -> RowNames:
    """Choose an exact key of identifiers, or of one text. One that can be shown comes first."""
    read = [content.identifiers for content in names.contents.values()]
    columns = {column.name: column for column in table.snapshot.info.columns}

    def names_rows(key: Key) -> bool:
        exact = key.columns and not key.duplicate_rows and key.compared_rows == table.row_count
        sound = len(key.columns) == 1 or all(is_identifier(columns[n]) for n in key.columns)
        return bool(
            exact and sound and all(r.get(n) is not None for n in key.columns for r in read)
        )

    def can_be_shown(name: str) -> bool:
        texts = [str(row[name]) for row in read]
        form = _IDENTIFIER if is_identifier(columns[name]) else _CODE
        return all(map(form.fullmatch, texts)) and not looks_personal(name, texts[:_SAMPLED_ROWS])

    order = list(columns)
    found = [key.columns for key in keys if names_rows(key)]
    found.sort(key=lambda key: (len(key), [order.index(name) for name in key]))
    shown = next((key for key in found if all(map(can_be_shown, key))), ())
    # Among other rows that a filter selects tomorrow, the same key may name another one.
    tracked = () if filtered else shown or next(iter(found), ())
    return replace(names, shown_key=shown, tracked_key=tracked)


def for_later_rows(
    names: RowNames, table: OpenTable, settings: TableSettings, rows: Iterable[RowKey]
) -> RowNames:
    """Name more rows in a later snapshot. The key that was chosen must suit them too."""
    if not is_named_by_place(table.snapshot, settings):
        return names
    chosen = Key(names.shown_key or names.tracked_key, 0, table.row_count)
    read = with_contents(names, table.snapshot, rows)
    return with_found_key(read, table, [chosen], settings.where is not None)


def by_found_key(snapshot: Snapshot, key: Sequence[str], rows: Iterable[RowKey]) -> RowNames:
    """The names that a run which showed this key would give to these rows."""
    names = with_contents(RowNames(), snapshot, rows) if key else RowNames()
    known = all({*key} <= content.identifiers.keys() for content in names.contents.values())
    return replace(names, shown_key=tuple(key) if known else ())


def in_source(snapshot: Snapshot, found_key: Sequence[str], digest: Digest, name: RowKey) -> RowKey:
    """Return the source's own name for a row that is named as the store names it."""
    hidden = {n: value for n, value in name.items() if Digest.is_digest(str(value))}
    if found_key and {*found_key} <= name.keys():
        tests = [snapshot.as_text(n) == str(name[n]) for n in found_key]
    elif hidden and name.keys() == snapshot.row_key.keys():
        tests = [snapshot.row_key_part(n) == name[n] for n in name if n not in hidden]
    else:
        return name
    found = []
    with closing(snapshot.batches(select(*row_key_columns(snapshot)).where(*tests))) as batches:
        for batch in batches:
            for parts in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                row = to_row_key(snapshot, parts)
                if all(digest(n, str(row.get(n))) == value for n, value in hidden.items()):
                    found.append(row)
    if len(found) != 1:
        raise UsageError(f"The table has {len(found) or 'no'} rows with that key now.")
    return found[0]
