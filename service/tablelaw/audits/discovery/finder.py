"""Discovers a table's tolerance dependencies, with their keys and closures."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from math import ceil, floor

from tablelaw.audits.discovery.columns import Encodings
from tablelaw.audits.discovery.law import ToleranceDependencyLaw, ToleranceKeyLaw
from tablelaw.audits.discovery.scan import open_pairs
from tablelaw.audits.discovery.search.close_pairs import Columns, PairCounts
from tablelaw.audits.discovery.search.search import Pairs, ToleranceSearch
from tablelaw.audits.discovery.witnesses import Pair, check_dependency
from tablelaw.audits.tolerance.plan import encoding_of
from tablelaw.compute.column_sets import members
from tablelaw.compute.row_size import TOLERANCE_DISCOVERY
from tablelaw.compute.shard_size import ShardSize, fitting_shard_size
from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError
from tablelaw.findings.audits import ToleranceDependency, ToleranceKey
from tablelaw.findings.identity import Subject
from tablelaw.findings.laws import Measured
from tablelaw.laws.dependency.search.measures import allowance
from tablelaw.laws.dependency.search.minimal_sets import MinimalSets
from tablelaw.laws.finders import Finder, Found, Search
from tablelaw.laws.settings import DiscoverySettings

# Below this share of rows with a neighbour, a dependency holds mostly for want of close pairs.
_LEAST_SUPPORT = 0.25
# A useful determinant explains all but this share of the dependent's unusual rows.
_MOST_UNEXPLAINED = 0.1


@dataclass(frozen=True, slots=True)
class ToleranceDiscovery:
    dependencies: Sequence[ToleranceDependency] = ()
    keys: Sequence[ToleranceKey] = ()
    reason: str | None = None
    """Why the search ended early. What it found is verified."""


class ToleranceFinder(Finder):
    def find(self, search: Search) -> Found:
        found, rows = discover_tolerance(search.table, search.settings), search.table.row_count
        laws = {
            "tolerance_dependency": [measured_dependency(d, rows) for d in found.dependencies],
            "tolerance_key": [measured_key(key, rows) for key in found.keys],
        }
        return Found(laws, reason=found.reason)


FINDER = ToleranceFinder


def measured_dependency(found: ToleranceDependency, rows: int) -> Measured:
    law = ToleranceDependencyLaw(found.determinant, found.dependent, found.tolerance)
    measures = {
        name: getattr(found, name) for name in ("close_pairs", "violating_pairs", "closure")
    }
    return Measured(law, found.violating_rows, rows, measures=measures)


def measured_key(found: ToleranceKey, rows: int) -> Measured:
    return Measured(ToleranceKeyLaw(found.columns, found.tolerance), 0, rows)


def discover_tolerance(
    table: OpenTable, settings: DiscoverySettings, shard_size: ShardSize | None = None
) -> ToleranceDiscovery:
    """Find the minimal exact dependencies, and those that hold but for `max_error` of the rows.

    `shard_size` changes only the memory used.
    """
    snapshot, level = table.snapshot, settings.tolerance
    if level is None or table.row_count < 2:
        return ToleranceDiscovery()
    encodings = dict(enumerate(encoding_of(snapshot, n, level, {}) for n in table.profiled_columns))
    shard_size = shard_size or fitting_shard_size(table, TOLERANCE_DISCOVERY.of(len(encodings)))
    with open_pairs(snapshot, encodings, table.row_count, shard_size, table.budget) as pairs:
        useful = None
        if settings.keep == "useful":
            useful = _UsefulFilter(pairs, encodings, table, settings.max_error)
        return _discover(pairs, useful, table, settings, level)


def explain_dependency(
    table: OpenTable,
    subject: Subject,
    level: Decimal,
    examples: int,
    shard_size: ShardSize | None = None,
) -> tuple[PairCounts, list[Pair]]:
    """Count one dependency again, and pair its worst rows with witnesses."""
    shard_size = shard_size or fitting_shard_size(
        table, TOLERANCE_DISCOVERY.of(len(subject.all_columns) + len(table.snapshot.row_key))
    )
    return check_dependency(
        table.snapshot, subject, level, examples, table.row_count, shard_size, table.budget
    )


def _discover(
    pairs: Pairs,
    useful: "_UsefulFilter | None",
    table: OpenTable,
    settings: DiscoverySettings,
    level: Decimal,
) -> ToleranceDiscovery:
    names, usual = table.profiled_columns, useful.usual if useful else {}
    search = ToleranceSearch(pairs, len(names), usual, settings.max_lhs or None, table.budget)
    last = search.exact()
    exact = found = _listed(last)
    allowed = allowance(settings.max_error, table.row_count)
    if allowed and last.limit is None:
        if useful is None:
            last = search.approximate(range(len(names)), lambda _dependent, _compared: allowed)
        else:
            last = search.approximate(usual, cache(useful.allowance), useful.support)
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
        if (counts := search.counted(x, y)) and (useful is None or useful.keeps(x, y, counts))
    ]
    dependencies.sort(key=lambda d: (len(d.determinant), d.violating_rows, -d.close_pairs))
    keys = [ToleranceKey(named(x), level) for x, y in exact if y == len(names)]
    reason = str(last.limit) if last.limit else useful.limit if useful else None
    return ToleranceDiscovery(dependencies, keys, reason)


def _listed(found: MinimalSets) -> list[tuple[Columns, int]]:
    return list(zip(members(found.determinants), found.dependents.tolist(), strict=True))


class _UsefulFilter:
    """Leaves out chance, key numbers that happen to be near, and plain dependencies."""

    def __init__(
        self, pairs: Pairs, encodings: Encodings, table: OpenTable, max_error: Decimal
    ) -> None:
        self.support = ceil(_LEAST_SUPPORT * table.row_count)
        self._max_error = max_error
        self._pairs = pairs
        self._plain: dict[int, bool | None] = {}
        self.limit: str | None = None
        """What kept it from judging a dependency, which it then left out."""
        self._key = {
            c for c, encoding in encodings.items() if encoding.name in table.snapshot.row_key
        }
        numeric = {c for c, encoding in encodings.items() if encoding.column.numeric}
        histograms = pairs.histograms(sorted(numeric - self._key))
        self.usual = {column: each.usual_value() for column, each in histograms.items()}

    def allowance(self, dependent: int, compared: int) -> int:
        """A dependent that is nearly constant gets less, or any determinant would pass."""
        unexplained = floor(_MOST_UNEXPLAINED * self.usual[dependent].unusual_rows)
        return min(allowance(self._max_error, compared), unexplained)

    def keeps(self, determinant: Columns, dependent: int, counts: PairCounts) -> bool:
        compared, violating = counts.rows_with_neighbours, counts.violating_rows
        columns = {*determinant, dependent}
        return (
            dependent in self.usual
            and compared >= self.support
            and counts.unusual_rows >= floor(_LEAST_SUPPORT * self.usual[dependent].unusual_rows)
            and violating <= _MOST_UNEXPLAINED * counts.unusual_rows
            and False in map(self._is_plain, columns)
            and all(map(self._is_plain, columns & self._key))
        )

    def _is_plain(self, column: int) -> bool | None:
        """None if that takes a query, for which the search has left no time."""
        if column not in self._plain:
            try:
                self._plain[column] = self._pairs.is_plain(column)
            except LimitError as error:
                self._plain[column], self.limit = None, str(error)
        return self._plain[column]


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
