"""`keep: all`, the textbook answer: every minimal dependency and key, with NULL equal to NULL."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import partial

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import Counts, Judge
from tablelaw.errors import LimitError
from tablelaw.findings.dependencies import Key
from tablelaw.laws.dependency.search.equivalence import equivalent_columns, with_equivalents
from tablelaw.laws.dependency.search.lookahead import Lookahead, SkipRedundant
from tablelaw.laws.dependency.search.measures import DependencyTable, allowance, measure
from tablelaw.laws.dependency.search.minimal_sets import MinimalSets
from tablelaw.laws.dependency.search.search import search_agree_sets, search_levels

# The rest of the time is kept to measure what a search that ran out had found.
_SEARCH_SHARE = 0.9
_MEASURED_PER_BATCH = 1 << 16
# Looking ahead starts at four columns, and is repaid only by the levels after that.
_LOOKAHEAD_FROM_LHS = 5


@dataclass(frozen=True, slots=True)
class AllMinimal:
    dependencies: DependencyTable
    keys: Sequence[Key]
    complete_level: int | None = None
    """If the budget ran out, the size up to which nothing is missing; -1 if there is none."""
    limit: LimitError | None = None


def discover_all(
    counts: Counts, max_error: Decimal | Fraction, max_lhs: int, budget: Budget
) -> AllMinimal:
    """A `max_lhs` of 0 means no limit."""
    width = len(counts.columns)
    allowed_rows = allowance(max_error, counts.rows)
    groups = equivalent_columns(counts)
    stand_ins = {column for group in groups for column in group[1:]}
    searched = [column for column in range(width) if column not in stand_ins]
    varying = [column for column in searched if counts.columns[column].classes > 1]

    judge: Judge = partial(counts.judge, max_violating_rows=allowed_rows)
    search = search_agree_sets
    if allowed_rows:
        search = search_levels
        if not 0 < max_lhs < _LOOKAHEAD_FROM_LHS:
            judge = Lookahead(judge, counts, varying)
        judge = SkipRedundant(judge, counts)
    with budget.running(_SEARCH_SHARE):
        allowed = dict.fromkeys([*searched, width], varying)
        found = search(judge, allowed, width, max_lhs or None, budget)
    found = with_equivalents(found, groups, width, budget)
    return _measured(counts, found, budget)


def _measured(counts: Counts, found: MinimalSets, budget: Budget) -> AllMinimal:
    complete_level, limit = found.complete_level, found.limit
    tables = [measure(counts, found.determinants[:0], found.dependents[:0])]
    for start in range(0, len(found.dependents), _MEASURED_PER_BATCH):
        batch = slice(start, start + _MEASURED_PER_BATCH)
        budget.progress(f"measuring findings, {start:,} of {len(found.dependents):,}")
        try:
            tables.append(measure(counts, found.determinants[batch], found.dependents[batch]))
        except LimitError as error:
            complete_level, limit = int(column_sets.sizes(found.determinants[batch])[0]) - 1, error
            break
    table = DependencyTable.extended(*tables).ranked()
    is_key = table.dependents == len(counts.columns)
    return AllMinimal(table[~is_key], _keys(counts, table[is_key]), complete_level, limit)


def _keys(counts: Counts, table: DependencyTable) -> list[Key]:
    profiles = counts.columns
    keys = [
        Key(
            tuple(profiles[column].name for column in columns),
            duplicate_rows,
            counts.rows,
            nullable=any(profiles[column].null_count for column in columns),
        )
        for columns, duplicate_rows in zip(
            column_sets.members(table.determinants), table.violating_rows.tolist(), strict=True
        )
    ]
    return sorted(keys, key=lambda key: (len(key.columns), key.duplicate_rows))
