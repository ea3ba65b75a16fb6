"""A table's useful findings: first those about single columns and rows, then the search's."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from decimal import Decimal

from tablelaw.budget import Budget
from tablelaw.compute.counts import Counts
from tablelaw.errors import LimitError
from tablelaw.findings.dependencies import Key
from tablelaw.findings.evidence import Observation
from tablelaw.laws.dependency.search.measures import DependencyTable, allowance
from tablelaw.laws.dependency.search.useful import columns
from tablelaw.laws.dependency.search.useful.chance import Scales
from tablelaw.laws.dependency.search.useful.dependencies import DependencySieve
from tablelaw.laws.dependency.search.useful.keys import Columns, KeySieve
from tablelaw.laws.dependency.search.useful.redundancy import without_retellings
from tablelaw.laws.dependency.search.useful.search import SievingSearch


@dataclass(frozen=True, slots=True)
class Useful:
    dependencies: DependencyTable
    keys: Sequence[Key]
    observations: Sequence[Observation]
    complete_level: int | None = None
    limit: LimitError | None = None


def discover_useful(
    counts: Counts,
    max_error: Decimal,
    max_lhs: int,
    budget: Budget,
    *,
    declared_keys: Sequence[Columns] = (),
    continuous: Collection[int] = (),
    quantities: Collection[int] = (),
    goes_by_size: columns.BySize = lambda quantity, dependent, violating_rows: True,
) -> Useful:
    """A `max_lhs` of 0 means no limit. `continuous` columns hold measurements or instants.

    One of the `quantities` determines a column only alone, and by its size.
    """
    profiles, width = counts.columns, len(counts.columns)
    duplicates = columns.duplicate_rows(counts)
    scales = Scales(counts, duplicates if columns.are_copies(duplicates, counts) else 0)
    repeating = [c for c, p in enumerate(profiles) if p.distinct_count + p.null_count < counts.rows]
    varying = [column for column in repeating if profiles[column].distinct_count > 1]
    groups, mutual = columns.equivalences(scales, varying, quantities, goes_by_size)
    stand_ins = {column for group in groups for column in group[1:]}
    dependents = [column for column in varying if column not in stand_ins]
    determinants = sorted({*dependents} - columns.seldom_equal(counts, continuous))

    proven = (group[0] for group in groups)
    dependencies = DependencySieve(scales, max_error, min(max_lhs or width, width), proven)
    keys = KeySieve(scales, max_error, continuous)
    keys.declare([key for key in declared_keys if len(key) <= (max_lhs or width)])
    search = SievingSearch(scales, dependencies, keys, determinants, dependents, budget)
    found = search.run(max_lhs or None, exact=not allowance(max_error, counts.rows))

    observations = [columns.describe_equivalence(group, counts) for group in groups]
    if duplicates:
        observations.append(columns.describe_duplicates(duplicates, counts))
    sound = [columns.without_coincidences(t, quantities, goes_by_size) for t in dependencies.kept]
    ranked = without_retellings(mutual.extended(*sound), scales)
    ranked = ranked.extended(columns.constants(counts))
    return Useful(
        ranked,
        keys.keys({*quantities} & {*continuous}),
        observations,
        found.complete_level,
        found.limit,
    )
