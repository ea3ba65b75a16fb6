"""Recognises the rows of an earlier night, so that their mutes and first dates hold.

A row with a key has one mark as its fingerprint: a keyed digest of the key and of the values
concerned. A row that is named by its place may move, and another may take the place. It has three
marks, each made with the values concerned, and then a number that tells equal rows apart:

- its whole content;
- its discovered key, which outlasts a change in another column;
- its content and its witness's in either order, as two duplicates swap roles when they swap places.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection, bindparam, select, update

from tablelaw.findings.history import Digest
from tablelaw.findings.identity import RowKey
from tablelaw.findings.row_names import RowNames, renamed
from tablelaw.findings.tables import TableResult
from tablelaw.store.secrets import keyed, sealed
from tablelaw.store.tables import mutes

_MARKS = 3
_MUTES = select(*mutes.c["finding_id", "fingerprint", "row_key"])
_MUTES_OF_FINDING = _MUTES.filter_by(finding_id=bindparam("id"))
_MUTES_OF_TABLE = _MUTES.filter_by(source=bindparam("source"), table_name=bindparam("name"))


def for_the_store(result: TableResult, digest: Digest) -> TableResult:
    """Give each row its stored name and its marks. The last mark is that of its key or place."""
    names = result.row_names

    def marks(row: Any) -> str:
        parts = row.fingerprint.split(":")
        by_name, values = sealed(digest, row.row_key, parts[0]), parts[-1]
        if (own := names.content(row.row_key)) is None:
            return by_name
        witness = names.content(row.witness_key)
        key = [(name, own.identifiers[name]) for name in sorted(names.tracked_key)]
        pair = witness and sorted([own.digest, witness.digest])
        made = (keyed(digest, f"{m}{values}", 10) if m else "" for m in (own.digest, key, pair))
        return ":".join([*made, by_name])

    return renamed(result, lambda key: names.stored(key, digest), marks)


def fingerprints(
    connection: Connection, finding_id: str, rows: Sequence[Any]
) -> tuple[list[str], dict[str, str]]:
    """Return the fingerprint of each of a finding's rows, and the last mark behind each.

    A muted row takes the fingerprint of its mute, and the mute takes the row's present name.
    """
    numbered, twins = {}, Counter[str]()
    for marks in dict.fromkeys(row.fingerprint for row in rows):
        content = marks.rpartition(":")[0]
        twins[content] += 1
        numbered[marks] = f"{content}:{twins[content]}" if content else marks
    by_name = {own: marks.rpartition(":")[2] for marks, own in numbered.items()}
    final = {own: own for own in by_name}
    if any(":" in own for own in by_name):
        names = {numbered[row.fingerprint]: row.row_key for row in rows}
        final |= _follow_mutes(connection, finding_id, by_name, names)
    return (
        [final[numbered[row.fingerprint]] for row in rows],
        {final[own]: mark for own, mark in by_name.items()},
    )


def _follow_mutes(
    connection: Connection, finding_id: str, by_name: Mapping[str, str], names: Mapping[str, RowKey]
) -> dict[str, str]:
    found = connection.execute(_MUTES_OF_FINDING, {"id": finding_id})
    muted = {fingerprint: key for _, fingerprint, key in found}
    taken, changes = {}, []
    for own, old in recognised(by_name, muted).items():
        # A mute that knew its row only by the place is made anew, and then follows the row.
        taken[own] = old if ":" in old else own
        if (taken[own], names[own]) != (old, muted[old]):
            changes.append({"id": finding_id, "old": old, "new": taken[own], "name": names[own]})
    _rewrite(connection, changes)
    return taken


def recognised(by_name: Mapping[str, str], known: Iterable[str]) -> dict[str, str]:
    """Pair tonight's fingerprints with known ones, the surest match first, and none twice."""
    free = set(known)
    found = {own: own for own in by_name if own in free}
    free -= found.keys()

    def pair_by(known_mark: Callable[[str], str], own_mark: Callable[[str], str]) -> None:
        waiting: dict[str, list[str]] = {}
        for old in sorted(free, reverse=True):
            waiting.setdefault(known_mark(old), []).append(old)
        for own in by_name if free else ():
            if own not in found and (mark := own_mark(own)) and waiting.get(mark):
                found[own] = waiting[mark].pop()
                free.remove(found[own])

    for at in range(_MARKS):

        def mark_of(fingerprint: str, at: int = at) -> str:
            return fingerprint.split(":")[at] if ":" in fingerprint else ""

        pair_by(mark_of, mark_of)
    pair_by(str, by_name.__getitem__)
    return found


def conceal_mutes(connection: Connection, result: TableResult, digest: Digest) -> None:
    """Hide private keys in the table's mutes, which are kept for good, unlike its runs."""
    private = RowNames(result.row_names.unasked)
    if not any(private.unasked.values()):
        return
    found = connection.execute(
        _MUTES_OF_TABLE, {"source": result.source, "name": result.table_name}
    )
    changes = [
        {"id": finding_id, "old": own, "new": own, "name": name}
        for finding_id, own, key in found.all()
        if key and (name := private.stored(key, digest)) != key
    ]
    _rewrite(connection, changes)


def _rewrite(connection: Connection, changes: Sequence[Mapping[str, object]]) -> None:
    if changes:
        one = update(mutes).filter_by(finding_id=bindparam("id"), fingerprint=bindparam("old"))
        name = bindparam("name", type_=mutes.c.row_key.type)
        connection.execute(one.values(fingerprint=bindparam("new"), row_key=name), changes)
