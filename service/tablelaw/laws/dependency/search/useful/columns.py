"""What is said once about whole rows and columns, in place of all that it implies."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence

import numpy as np

from tablelaw.compute import column_sets
from tablelaw.compute.counts import Counts
from tablelaw.findings.evidence import Observation
from tablelaw.laws.dependency.search.equivalence import Group, equivalent_columns
from tablelaw.laws.dependency.search.measures import DependencyTable, measure
from tablelaw.laws.dependency.search.useful.chance import SMALL_TABLE_ROWS, Scales

BySize = Callable[[int, int, int], bool]
"""Takes a quantity, a column that it determines, and the number of violating rows."""

_MAX_LONE_SHARE = 0.1


def duplicate_rows(counts: Counts) -> int:
    """The rows that repeat an earlier one in every column."""
    width = len(counts.columns)
    if any(column.classes == counts.rows for column in counts.columns):
        return 0
    sums = counts.class_sums(column_sets.pack([range(width)], width), np.array([width]))
    return counts.rows - int(sums.classes[0])


def are_copies(duplicates: int, counts: Counts) -> bool:
    """Whether duplicate rows look like a repeated load.

    In a table of a few categories they are separate facts, and do confirm its dependencies.
    """
    most = 0.6 if len(counts.columns) > 3 else 0.2
    return counts.rows >= SMALL_TABLE_ROWS and duplicates <= most * counts.rows


def describe_duplicates(duplicates: int, counts: Counts) -> Observation:
    profiles = counts.columns
    message = (
        f"{duplicates:,} rows repeat" if duplicates > 1 else "1 row repeats"
    ) + " another in every column."
    unique = [c.name for c in profiles if c.classes == counts.rows - duplicates]
    if unique and are_copies(duplicates, counts):
        message += f" Apart from that, {unique[0]} is unique."
    return Observation("duplicate_rows", tuple(c.name for c in profiles), message, duplicates)


def constants(counts: Counts) -> DependencyTable:
    """Return ∅ → column for each that has one value, in at least two and half of the rows."""
    most_nulls = min(counts.rows - 2, counts.rows / 2)
    constant = [c.distinct_count == 1 and c.null_count <= most_nulls for c in counts.columns]
    nothing = column_sets.empty(sum(constant), len(constant))
    return measure(counts, nothing, np.flatnonzero(constant), ignore_nulls=True)


def seldom_equal(counts: Counts, continuous: Collection[int]) -> set[int]:
    """The measurements that are equal only by coincidence, unlike a few rates or a time grid."""
    chosen, width = np.array([*continuous], dtype=np.int64), len(counts.columns)
    sets = column_sets.singletons(chosen, width)
    sums = counts.class_sums(sets, np.full(len(sets), width), ignore_nulls=True)
    return set(chosen[sums.single_rows > _MAX_LONE_SHARE * sums.rows].tolist())


def without_coincidences(
    table: DependencyTable, quantities: Collection[int], goes_by_size: BySize
) -> DependencyTable:
    """Beside other columns, a quantity only tells rows apart."""
    facts = column_sets.members(table.determinants), table.dependents, table.violating_rows
    sound = [
        not any(column in quantities for column in columns)
        or (len(columns) == 1 and goes_by_size(columns[0], dependent, violating_rows))
        for columns, dependent, violating_rows in zip(*facts, strict=True)
    ]
    return table[np.array(sound, dtype=np.bool_)]


def equivalences(
    scales: Scales, among: Sequence[int], quantities: Collection[int], goes_by_size: BySize
) -> tuple[list[Group], DependencyTable]:
    """The groups of columns that can stand for each other, NULLs included, beyond chance.

    With them come the two dependencies between each later member and the first. One of the
    `quantities` may only happen to tell things apart, so it must decide the first by its size.
    """
    counts, profiles, width = scales.counts, scales.counts.columns, scales.width
    alike = defaultdict(list)
    for group in equivalent_columns(counts, among):
        first, *others = sorted(group, key=lambda column: column in quantities)
        for column in (first, *others):
            if column == first or column not in quantities or goes_by_size(column, first, 0):
                alike[first, profiles[column].null_count].append(column)
    links = [(first, other) for first, *others in alike.values() for other in others]
    pairs = np.array(links, dtype=np.int64).reshape(-1, 2)
    determinants = column_sets.singletons(pairs.ravel(), width)
    found = scales.weigh(determinants, pairs[:, ::-1].ravel())
    real = scales.significant(found, 1)[::2]
    firsts = set(pairs[real, 0].tolist())
    groups = [tuple(group) for group in alike.values() if group[0] in firsts]
    return groups, found.table[real.repeat(2)]


def describe_equivalence(group: Group, counts: Counts) -> Observation:
    profiles = counts.columns
    *names, last = columns = tuple(profiles[column].name for column in group)
    message = (
        f"{', '.join(names)} and {last} determine each other exactly. "
        f"Other findings name only {names[0]}."
    )
    return Observation("equivalent_columns", columns, message)
