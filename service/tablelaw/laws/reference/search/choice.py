"""Chooses among rival candidates, and leaves out references that follow from others."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from math import exp, log

from tablelaw.laws.reference.search.candidates import MAX_ORPHANS, Candidate
from tablelaw.laws.reference.search.names import has_part, table_evidence
from tablelaw.laws.reference.search.sketches import ColumnSketch, Key, TableSketch

Columns = frozenset[ColumnSketch]


def choose(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Return at most one parent for each column, the most certain references first."""
    rivals: dict[tuple[ColumnSketch, bool], list[Candidate]] = defaultdict(list)
    for each in sorted(candidates, key=lambda each: -each.score):
        if each.orphans <= MAX_ORPHANS:
            rivals[each.lead, len(each.columns) > 1].append(each)
    # A key that itself refers to another is seldom what a third column means.
    parents = _parents(group[0] for group in rivals.values() if group[0].score > 0)
    winners = [best for group in rivals.values() if (best := _winner(group, parents))]
    winners.sort(key=lambda each: -each.score)
    chosen = _parents(winners)
    by_table: dict[TableSketch, list[Candidate]] = defaultdict(list)
    for each in chosen.values():
        by_table[each.table].append(each)
    return [each for each in chosen.values() if not _follows(each, by_table[each.table], chosen)]


def _parents(best_first: Iterable[Candidate]) -> dict[Columns, Candidate]:
    """Give columns their reference. Of two keys with the same values, only one is the parent."""
    chosen: dict[Columns, Candidate] = {}
    for each in best_first:
        own = frozenset(each.columns)
        if own not in chosen and own not in _ancestors(each.key, chosen):
            chosen[own] = each
    return chosen


def _ancestors(key: Key, chosen: dict[Columns, Candidate]) -> list[Columns]:
    """Return the key's columns, those that they refer to, and so on."""
    path = [frozenset(key.columns)]
    while path[-1] in chosen:
        path.append(frozenset(chosen[path[-1]].key.columns))
    return path


def _winner(group: Sequence[Candidate], parents: dict[Columns, Candidate]) -> Candidate | None:
    """Return the candidate that is more likely than all its rivals and no reference together."""
    own = frozenset(group[0].columns)
    paths = {each: _ancestors(each.key, parents) for each in group}
    options = [each for each in group if own not in paths[each]]
    if not options:
        return None
    best = max(options, key=lambda c: c.score - 2 * (len(paths[c]) > 1) + len(c.columns))
    # Keys of one table, or with one ancestor, are the same answer in another form.
    others = (
        c for c in options if paths[c][-1] != paths[best][-1] and c.key.table is not best.key.table
    )
    if exp(best.score) <= 1 + sum(exp(each.score) for each in others):
        return None
    family = [each for each in options if paths[each][-1] == paths[best][-1]]
    best = max(family, key=lambda each: (each.named - each.doubt, -len(paths[each]), each.score))
    subtypes = [each for each in family if _narrows(each, best)]
    return min(subtypes, key=lambda each: each.key.table.row_count, default=best)


def _narrows(narrow: Candidate, wide: Candidate) -> bool:
    """Whether the column keeps to a subtype of its parent, such as the staff among all people.

    A table that is named after the parent holds more about it, and is no subtype.
    """
    subtype, parent = narrow.key.table, wide.key.table
    share = subtype.row_count / parent.row_count
    return (
        narrow.key.primary
        and not narrow.key.duplicates
        and narrow.orphans <= wide.orphans
        and share < 0.5
        and narrow.lead.distinct * -log(share) > 5
        and not has_part(subtype.stem, parent.stem)
    )


def _follows(
    one: Candidate, of_table: Sequence[Candidate], chosen: dict[Columns, Candidate]
) -> bool:
    """Whether another reference of its table says as much."""
    named = table_evidence(one.lead.words, one.key.table.stem)
    for other in of_table:
        same_parent = other.key.table is one.key.table
        if set(one.columns) < set(other.columns):
            if same_parent or _leads_on(other, one, chosen):
                return True
        elif same_parent and other.key.primary and not (one.key.primary or named):
            # It is a copy of one of the parent's other columns.
            return True
    return False


def _leads_on(composite: Candidate, part: Candidate, chosen: dict[Columns, Candidate]) -> bool:
    """Whether the composite's parent refers to the part's parent, and so vouches for each row."""
    key = composite.key
    onward = chosen.get(frozenset(key.columns[composite.columns.index(c)] for c in part.columns))
    return (
        onward is not None
        and onward.key is part.key
        and not composite.orphans
        and min(c.filled for c in composite.columns) >= min(c.filled for c in part.columns)
        # The columns of a key that links two tables are references in their own right.
        and frozenset([key.columns[key.lead]]) not in chosen
    )
