"""Discovers a table's dependencies and keys."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import Counts
from tablelaw.compute.table import OpenTable, column_profiles
from tablelaw.errors import LimitError
from tablelaw.findings.dependencies import Dependency, Key
from tablelaw.findings.evidence import Observation
from tablelaw.findings.laws import Converted, Measured
from tablelaw.findings.tables import ColumnProfile
from tablelaw.laws.dependency.amounts import amounts_as_text
from tablelaw.laws.dependency.law import DependencyLaw, KeyLaw
from tablelaw.laws.dependency.search.complete import AllMinimal, discover_all
from tablelaw.laws.dependency.search.measures import DependencyTable
from tablelaw.laws.finders import Finder, Found, Search
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.sources.protocols import TableInfo

if TYPE_CHECKING:
    from tablelaw.laws.dependency.search.useful.selection import Useful

# The rest of the time is kept for the last run's findings and for suspects.
_SEARCH_SHARE = 0.8


@dataclass(frozen=True, slots=True)
class Discovered:
    """With a `reason`, a budget ran out: all is verified, but some findings may be missing."""

    columns: Sequence[ColumnProfile]
    dependencies: DependencyTable
    keys: Sequence[Key]
    observations: Sequence[Observation] = ()
    complete_level: int | None = None
    reason: str | None = None


class DependencyFinder(Finder):
    def find(self, search: Search) -> Found:
        found = discover(search.table, search.settings)
        laws = {
            "dependency": _MeasuredDependencies(found.dependencies, measured_dependency),
            "key": Converted(found.keys, measured_key),
        }
        return Found(laws, found.observations, found.columns, found.complete_level, found.reason)


FINDER = DependencyFinder


class _MeasuredDependencies(Converted[Measured]):
    """There may be a million, so no `Dependency` is made on the way."""

    _items: DependencyTable

    def __iter__(self) -> Iterator[Measured]:
        return map(_measured, self._items.as_tuples())


def measured_dependency(found: Dependency) -> Measured:
    return _measured([getattr(found, field.name) for field in fields(found)])


def _measured(found: Sequence[Any]) -> Measured:
    determinant, dependent, violating, compared, mu_plus, pdep, gamma, r, rn, nulls, declared = (
        found
    )
    measures = {"mu_plus": mu_plus, "pdep": pdep, "gamma": gamma, "r": r, "rn": rn}
    law = DependencyLaw(determinant, dependent, nulls)
    return Measured(law, violating, compared, declared, measures)


def measured_key(found: Key) -> Measured:
    counts = found.duplicate_rows, found.compared_rows
    law = KeyLaw(found.columns, found.nulls)
    return Measured(law, *counts, found.declared, {"nullable": found.nullable})


def discover(
    table: OpenTable,
    settings: DiscoverySettings,
    columns: Sequence[str] | None = None,
) -> Discovered:
    """Raise a LimitError only if the budget ran out before the search could start."""
    snapshot = table.snapshot
    counts = table.counts(columns or table.profiled_columns)
    found: AllMinimal | Useful
    observations: Sequence[Observation] = ()
    with table.budget.running(_SEARCH_SHARE):
        if settings.keep == "all":
            found = discover_all(counts, settings.max_error, settings.max_lhs, table.budget)
        else:
            from tablelaw.laws.dependency.useful import search_useful

            found = search_useful(table, counts, settings)
            observations = found.observations
    declared_keys = [set(key) for key in snapshot.info.declared_keys]
    result = Discovered(
        _counted_columns(table, counts),
        _marked(found.dependencies, snapshot.info),
        [replace(key, declared=set(key.columns) in declared_keys) for key in found.keys],
        observations,
        complete_level=found.complete_level,
        reason=None if found.limit is None else str(found.limit),
    )
    if settings.keep == "all":
        return result
    try:
        amounts = amounts_as_text(table, counts.columns)
        return replace(result, observations=[*result.observations, *amounts])
    except LimitError as error:
        return replace(result, reason=result.reason or str(error))


def _counted_columns(table: OpenTable, counts: Counts) -> list[ColumnProfile]:
    counted = {column.name: column for column in counts.columns}
    return [
        replace(profile, null_count=its.null_count, distinct_count=its.distinct_count)
        if (its := counted.get(profile.name))
        else profile
        for profile in column_profiles(table.snapshot)
    ]


def _marked(dependencies: DependencyTable, info: TableInfo) -> DependencyTable:
    """The schema declares that a key determines all, and a column's inputs determine it."""
    places = {name: place for place, name in enumerate(dependencies.names)}
    grounds: list[tuple[tuple[str, ...], int | None]] = [(key, None) for key in info.declared_keys]
    grounds += [(c.derived_from, places.get(c.name, -1)) for c in info.columns if c.derived_from]
    declared = np.zeros(len(dependencies), dtype=np.bool_)
    for names, dependent in grounds:
        if places.keys() >= set(names):
            needed = column_sets.pack([map(places.__getitem__, names)], len(places))
            follows = (dependencies.determinants & needed == needed).all(axis=1)
            declared |= follows & (dependent is None or dependencies.dependents == dependent)
    return replace(dependencies, declared=declared & (dependencies.violating_rows == 0))
