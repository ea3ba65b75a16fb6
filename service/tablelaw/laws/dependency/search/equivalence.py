"""Columns that split the rows alike, so that one can be searched for all (Atoum 2009).

Only exact equivalence will do: substituting a nearly equivalent column loses dependencies and
invents others.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from tablelaw.budget import Budget
from tablelaw.compute import column_sets
from tablelaw.compute.counts import ColumnSets, Counts, Integers
from tablelaw.errors import LimitError
from tablelaw.laws.dependency.search.minimal_sets import MinimalSets, require_memory_for_sets

Group = tuple[int, ...]
Pairs = tuple[ColumnSets, Integers]


def equivalent_columns(counts: Counts, among: Iterable[int] | None = None) -> list[Group]:
    """Return the groups of two or more equivalent columns, constants aside, in table order."""
    width = len(counts.columns)
    alike = defaultdict(list)
    for column in range(width) if among is None else sorted(among):
        if (classes := counts.columns[column].classes) > 1:
            alike[classes].append(column)
    # Between columns with equally many classes, a dependency one way implies the other.
    later = {c: peers[at:] for peers in alike.values() for at, c in enumerate(peers[:-1], 1)}
    if not later:
        return []
    firsts = np.array(sorted(later))
    asked = column_sets.pack((later[column] for column in firsts), width)
    accepted = counts.judge(column_sets.singletons(firsts, width), asked, 0).accepted
    groups: list[Group] = []
    placed: set[int] = set()
    for first, others in zip(firsts.tolist(), column_sets.members(accepted), strict=True):
        if others and first not in placed:
            groups.append((first, *others))
            placed.update(others)
    return groups


def with_equivalents(
    found: MinimalSets, groups: Sequence[Group], width: int, budget: Budget
) -> MinimalSets:
    """Complete the results of a search that saw only the first column of each group."""
    if not groups:
        return found
    sizes = column_sets.sizes(found.determinants)
    constants = set(found.dependents[sizes == 0].tolist())
    levels = [(found.determinants[:0], found.dependents[:0])]
    complete_level, limit = found.complete_level, found.limit
    count = 0
    for size in range(max(2, sizes.max(initial=0) + 1)):
        level = found.determinants[sizes == size], found.dependents[sizes == size]
        mutual = [g for g in groups if size == 1 and complete_level != -1 and g[0] not in constants]
        count += sum(len(group) ** 2 for group in mutual)
        try:
            for group in groups:
                level = _substituted(level, group, width, count, budget)
        except LimitError as error:
            complete_level, limit = size - 1, error
            break
        levels += [level, *(_mutual(group, width) for group in mutual)]
        count += len(level[1])
    determinants, dependents = map(np.concatenate, zip(*levels, strict=True))
    return MinimalSets(determinants, dependents, complete_level, limit)


def _substituted(level: Pairs, group: Group, width: int, count: int, budget: Budget) -> Pairs:
    determinants, dependents = level
    on_right = dependents == group[0]
    affected = np.flatnonzero(on_right | column_sets.contains(determinants, group[0]))
    count += len(dependents) + len(affected) * (len(group) - 1)
    require_memory_for_sets(count, width, budget)
    copies = np.repeat(affected, len(group) - 1)
    others = np.tile(group[1:], len(affected))
    swaps = column_sets.singletons(others, width) | column_sets.pack([group[:1]], width)
    swaps[on_right[copies]] = 0
    return (
        np.concatenate([determinants, determinants[copies] ^ swaps]),
        np.concatenate([dependents, np.where(on_right[copies], others, dependents[copies])]),
    )


def _mutual(group: Group, width: int) -> Pairs:
    determinants = column_sets.singletons(np.array(group), width)
    return column_sets.pairs(determinants, column_sets.pack([group], width) & ~determinants)
