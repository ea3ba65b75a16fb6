"""Searches for `keep: useful`, with what a table's sample says of its columns."""

from dataclasses import replace

from tablelaw.compute.counts import Counts
from tablelaw.compute.table import OpenTable
from tablelaw.laws.dependency.calendar import with_calendar_said_once
from tablelaw.laws.dependency.column_roles import (
    goes_by_size,
    is_measurement,
    is_quantity,
    repeats_by_chance,
)
from tablelaw.laws.dependency.search.useful.selection import Useful, discover_useful
from tablelaw.laws.settings import DiscoverySettings


def search_useful(table: OpenTable, counts: Counts, settings: DiscoverySettings) -> Useful:
    names = [column.name for column in counts.columns]
    quantities = {each.name for each in counts.columns if is_quantity(table, each)}
    found = discover_useful(
        counts,
        settings.max_error,
        settings.max_lhs,
        table.budget,
        declared_keys=[
            tuple(sorted(map(names.index, key)))
            for key in table.snapshot.info.declared_keys
            if set(key) <= set(names)
        ],
        continuous={at for at, each in enumerate(counts.columns) if is_measurement(table, each)},
        quantities={*map(names.index, quantities)},
        goes_by_size=lambda one, other, rows: goes_by_size(table, names[one], names[other], rows),
    )
    keys = (k for k in found.keys if not (k.duplicate_rows and quantities >= {*k.columns}))
    found = replace(found, keys=[key for key in keys if not repeats_by_chance(table, key)])
    for name in names:
        found = with_calendar_said_once(table, found, name)
    return found
