"""Reads from a source the cell values that the store does not hold."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing

from sqlalchemy import select

from tablelaw.compute.table import OpenTable
from tablelaw.config.jobs import Config
from tablelaw.findings.history import Digest
from tablelaw.findings.identity import RowKey
from tablelaw.findings.laws import Cells
from tablelaw.laws.concealment import revealed
from tablelaw.laws.protocols import Law
from tablelaw.runner.control import RunControl
from tablelaw.runner.explain import read_again
from tablelaw.runner.recipe import recipe_from
from tablelaw.sources.protocols import Expression
from tablelaw.store.connection import Store
from tablelaw.store.lookup import find_table

_MOST_PARAMETERS = 30_000


def read_values(
    store: Store,
    config: Config | None,
    control: RunControl,
    place: Sequence[str],
    laws: Sequence[Law],
    keys: Sequence[RowKey],
    columns: Sequence[str],
) -> tuple[Sequence[Law], Sequence[Cells | None]]:
    """Return the laws with their values, and the cells of rows named as the store names them."""
    finding = find_table(store, *place)
    recipe = recipe_from(finding, config)

    def read(table: OpenTable, _law: Law | None) -> tuple[list[Law], list[Cells | None]]:
        cells = _cells(table, recipe.found_key, finding.digest, keys, columns)
        return revealed(laws, table.snapshot, finding.digest), cells

    return read_again(finding, recipe, control, read)


def _cells(
    table: OpenTable,
    found_key: Sequence[str],
    digest: Digest,
    keys: Sequence[RowKey],
    columns: Sequence[str],
) -> list[Cells | None]:
    """Names are compared by their digests, since the store may hold no more of them."""
    snapshot = table.snapshot
    usable = {column.name for column in snapshot.info.usable_columns}
    parts = {name: snapshot.row_key_part(name) for name in snapshot.row_key}
    # A discovered key also finds a row that has moved since the run.
    if found_key and all({*found_key} <= usable & key.keys() for key in keys):
        parts = {name: snapshot.as_text(name) for name in found_key}
        keys = [{name: str(key[name]) for name in found_key} for key in keys]

    def hidden(values: Iterable[object]) -> tuple[str, ...]:
        return tuple(digest(name, str(value)) for name, value in zip(parts, values, strict=False))

    known = [key for key in keys if key.keys() == parts.keys()]
    if not known:
        return [None] * len(keys)
    names = [name for name in columns if name in usable]
    selected = (*parts.values(), *map(snapshot.as_text, names))
    query = select(*(each.label(f"cell_{at}") for at, each in enumerate(selected)))
    found: dict[tuple[str, ...], list[Cells]] = {hidden(map(k.get, parts)): [] for k in known}
    with closing(snapshot.batches(query.where(*_among(parts, known)))) as batches:
        for batch in batches:
            for row in zip(*(column.to_pylist() for column in batch.columns), strict=True):
                if (own := found.get(hidden(row))) is not None and len(own) < 2:
                    own.append(dict(zip(names, row[len(parts) :], strict=True)))
    matches = (found.get(hidden(map(key.get, parts)), []) for key in keys)
    return [rows[0] if len(rows) == 1 else None for rows in matches]


def _among(parts: Mapping[str, Expression], keys: Sequence[RowKey]) -> Iterator[Expression]:
    """Let the source pass over most rows, by each part of the key that is stored plainly."""
    for name, part in parts.items():
        values = {key[name] for key in keys}
        plain = not any(value is None or Digest.is_digest(str(value)) for value in values)
        if plain and len(values) * len(parts) <= _MOST_PARAMETERS:
            yield part.in_(values)
