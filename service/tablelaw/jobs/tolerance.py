"""Discovers a table's tolerance dependencies, with their keys and closures."""

from collections.abc import Sequence
from dataclasses import dataclass

from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.audits.dependencies import Columns, PairCounts, ToleranceSearch
from tablelaw.analysis.discovery.column_sets import members
from tablelaw.analysis.discovery.measures import allowance
from tablelaw.analysis.discovery.search import MinimalSets
from tablelaw.config.tables import DiscoverySettings
from tablelaw.engines.audits.columns import read_axes
from tablelaw.engines.audits.plan import reading_of
from tablelaw.engines.audits.readings import NUMBERS
from tablelaw.findings.audits import ToleranceDependency, ToleranceKey
from tablelaw.jobs.context import OpenTable

_BYTES_PER_CELL = 32
_BYTES_PER_ROW = 150
# Below this share of rows with a neighbour, a dependency holds mostly for want of close pairs.
_LEAST_SUPPORT = 0.5


@dataclass(frozen=True, slots=True)
class ToleranceDiscovery:
    dependencies: Sequence[ToleranceDependency] = ()
    keys: Sequence[ToleranceKey] = ()
    reason: str | None = None
    """Why the search ended early. What it found is verified."""


def discover_tolerance(table: OpenTable, settings: DiscoverySettings) -> ToleranceDiscovery:
    """Find the minimal exact dependencies, and those that hold but for `max_error` of the rows."""
    names, level = table.profiled_columns, settings.tolerance
    if level is None or table.row_count < 2:
        return ToleranceDiscovery()
    table.budget.require_memory(table.row_count * (_BYTES_PER_ROW + _BYTES_PER_CELL * len(names)))
    readings = [reading_of(table.snapshot, name, level, {}) for name in names]
    axes = read_axes(table.snapshot, readings, table.budget)
    useful = settings.keep == "useful"
    dependents = [i for i, r in enumerate(readings) if not useful or r.column.kind in NUMBERS]

    search = ToleranceSearch(axes, settings.max_lhs or None, table.budget)
    last = search.exact()
    exact = found = _listed(last)
    if (
        (allowed := allowance(settings.max_error, table.row_count))
        and dependents
        and not last.limit
    ):
        last = search.approximate(dependents, allowed)
        found = exact + _listed(last)

    def named(columns: Columns) -> tuple[str, ...]:
        return tuple(names[column] for column in columns)

    closures = _Closures(exact, len(names))
    dependencies = [
        ToleranceDependency(
            named(determinant),
            names[dependent],
            level,
            counts.close_pairs,
            counts.violating_pairs,
            counts.violating_rows,
            named(closures.of(determinant)),
        )
        for determinant, dependent in dict.fromkeys(found)
        if dependent in dependents
        for counts in [search.counts[determinant, dependent]]
        if not useful or _is_telling([axes[c] for c in (*determinant, dependent)], counts, settings)
    ]
    dependencies.sort(key=lambda d: (len(d.determinant), d.violating_rows, -d.close_pairs))
    keys = [
        ToleranceKey(named(columns), level) for columns, last_one in exact if last_one == len(names)
    ]
    return ToleranceDiscovery(dependencies, keys, last.limit and str(last.limit))


def _listed(found: MinimalSets) -> list[tuple[Columns, int]]:
    return list(zip(members(found.determinants), found.dependents.tolist(), strict=True))


def _is_telling(involved: list[Axis], counts: PairCounts, settings: DiscoverySettings) -> bool:
    """Leave out chance, and plain dependencies, where the tolerance joins no two values."""
    return (
        not all(axis.is_equality for axis in involved)
        and counts.rows_with_neighbours >= _LEAST_SUPPORT * len(involved[0].ranks)
        and counts.violating_rows <= allowance(settings.max_error, counts.rows_with_neighbours)
    )


class _Closures:
    """Every minimal exact dependency is known, so a closure is one step: that of each subset."""

    def __init__(self, exact: list[tuple[Columns, int]], width: int) -> None:
        self._minimal: dict[Columns, set[int]] = {}
        self._known: dict[Columns, Columns] = {}
        for determinant, dependent in exact:
            if dependent < width:
                self._minimal.setdefault(determinant, set()).add(dependent)

    def of(self, columns: Columns) -> Columns:
        if columns not in self._known:
            subsets = (columns[:i] + columns[i + 1 :] for i in range(len(columns)))
            closure = {*columns, *self._minimal.get(columns, ())}.union(*map(self.of, subsets))
            self._known[columns] = tuple(sorted(closure))
        return self._known[columns]
