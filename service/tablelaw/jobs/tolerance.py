"""Discovers a table's tolerance dependencies, with their keys and closures."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal
from math import ceil, floor

from tablelaw.analysis.audits.axes import Axis
from tablelaw.analysis.audits.close_pairs import Columns, PairCounts
from tablelaw.analysis.audits.dependencies import Allowances, ToleranceSearch
from tablelaw.analysis.discovery.column_sets import members
from tablelaw.analysis.discovery.measures import allowance
from tablelaw.analysis.discovery.minimal_sets import MinimalSets
from tablelaw.config.tables import DiscoverySettings
from tablelaw.engines.audits.columns import read_axes
from tablelaw.engines.audits.plan import reading_of
from tablelaw.engines.audits.readings import Reading
from tablelaw.findings.audits import ToleranceDependency, ToleranceKey
from tablelaw.jobs.context import OpenTable

_BYTES_PER_CELL = 32
_BYTES_PER_ROW = 150
# Below this share of rows with a neighbour, a dependency holds mostly for want of close pairs.
_LEAST_SUPPORT = 0.25
# A useful determinant explains all but this share of the dependent's variety.
_MOST_UNEXPLAINED = 0.1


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
    search = ToleranceSearch(axes, settings.max_lhs or None, table.budget)
    allowed = allowance(settings.max_error, table.row_count)
    allowances: Allowances = dict.fromkeys(range(len(names)), allowed)
    sieve = None
    if settings.keep == "useful":
        sieve = _Sieve(readings, axes, table.snapshot.row_key, settings.max_error)
        allowances = sieve.allowances(allowed)

    last = search.exact()
    exact = found = _listed(last)
    if any(allowances.values()) and last.limit is None:
        last = search.approximate(allowances, sieve.support if sieve else 0)
        found = exact + _listed(last)

    def named(columns: Columns) -> tuple[str, ...]:
        return tuple(names[column] for column in columns)

    closures = _Closures(exact, len(names))
    dependencies = [
        ToleranceDependency(
            named(x),
            names[y],
            level,
            counts.close_pairs,
            counts.violating_pairs,
            counts.violating_rows,
            named(closures.of(x)),
        )
        for x, y in dict.fromkeys(found)
        if (counts := search.counted(x, y)) and (sieve is None or sieve.keeps(x, y, counts))
    ]
    dependencies.sort(key=lambda d: (len(d.determinant), d.violating_rows, -d.close_pairs))
    keys = [ToleranceKey(named(x), level) for x, y in exact if y == len(names)]
    return ToleranceDiscovery(dependencies, keys, str(last.limit) if last.limit else None)


def _listed(found: MinimalSets) -> list[tuple[Columns, int]]:
    return list(zip(members(found.determinants), found.dependents.tolist(), strict=True))


class _Sieve:
    """Leaves out chance, key numbers that happen to be near, and plain dependencies."""

    def __init__(
        self, readings: list[Reading], axes: list[Axis], key: Collection[str], max_error: Decimal
    ) -> None:
        self.support = ceil(_LEAST_SUPPORT * len(axes[0].ranks))
        self._max_error = max_error
        self._is_plain = [axis.is_equality for axis in axes]
        self._key = {column for column, reading in enumerate(readings) if reading.name in key}
        self._variety = {
            column: axes[column].variety()
            for column, reading in enumerate(readings)
            if reading.column.numeric and column not in self._key
        }

    def allowances(self, allowed: int) -> Allowances:
        """A dependent that is nearly constant gets less, or any determinant would pass."""
        return {
            dependent: min(allowed, floor(_MOST_UNEXPLAINED * variety))
            for dependent, variety in self._variety.items()
        }

    def keeps(self, determinant: Columns, dependent: int, counts: PairCounts) -> bool:
        compared, violating = counts.rows_with_neighbours, counts.violating_rows
        ranged = {column for column in (*determinant, dependent) if not self._is_plain[column]}
        return (
            dependent in self._variety
            and bool(ranged)
            and ranged.isdisjoint(self._key)
            and compared >= self.support
            and violating <= allowance(self._max_error, compared)
            and counts.variety >= floor(_LEAST_SUPPORT * self._variety[dependent])
            and violating <= _MOST_UNEXPLAINED * counts.variety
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
