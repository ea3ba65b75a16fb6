"""Weighs the evidence for each reference that the sketches allow.

A score is in log odds: a reference with a score over 0 is more likely than not.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import log, prod, sqrt

import numpy as np

from tablelaw.laws.reference.search.index import KeyIndex
from tablelaw.laws.reference.search.names import has_part, key_evidence, table_evidence
from tablelaw.laws.reference.search.sketches import (
    NULL,
    Codes,
    ColumnSketch,
    Key,
    TableSketch,
    combined,
    distinct,
    within,
)

MAX_ORPHANS = 0.3
_PRIOR = -3
# Values can prove an inclusion, but not that it is meant as a reference.
_MOST_FROM_VALUES = 7
_WELL_NAMED = 6
_LOWEST_RIVAL = -3
_COLUMNS_PER_PART = 3


@dataclass(eq=False, slots=True)
class Candidate:
    table: TableSketch
    columns: tuple[ColumnSketch, ...]
    key: Key
    evidence: float
    orphans: float
    """The share of orphan rows. The sketches estimate it, and a count replaces the estimate."""
    named: float = 0
    """The part of the evidence that comes from names."""

    @property
    def doubt(self) -> float:
        """What its orphans take from the evidence."""
        slope = 12 if self.named >= _WELL_NAMED else 18
        return 1 + slope * self.orphans if self.orphans else 0

    @property
    def score(self) -> float:
        return self.evidence - self.doubt

    @property
    def lead(self) -> ColumnSketch:
        """Candidates with the same lead are rivals."""
        return self.columns[self.key.lead]


def candidates(index: KeyIndex, table: TableSketch) -> list[Candidate]:
    found: list[Candidate] = []
    for column in table.columns:
        for key in index.keys_for(table, column):
            found += (_single if len(key.columns) == 1 else _composite)(table, column, key)
    return [each for each in found if each.score > _LOWEST_RIVAL]


def _single(table: TableSketch, column: ColumnSketch, key: Key) -> Iterator[Candidate]:
    [target] = key.columns
    if column is target or (orphans := _column_orphans(column, key, 0)) > MAX_ORPHANS:
        return
    names = _name_evidence(table, column, key)
    shared = column.values[within(column.values, key.values)]
    if column.domain == "text":
        coverage = len(shared) / min(len(key.values), len(column.values) * 2)
        values = len(shared) * min(column.length, 3) / 2 + coverage
        values -= _misses(column, key, shared) * (key.table.sampled < 1)
    elif column.domain == "number":
        values = _number_evidence(column, key, shared)
        # Most whole numbers are counts and amounts, unless their names say otherwise.
        names += 0.5 if column.words.marked else -3.5 * bool(column.words.text)
        if names >= _WELL_NAMED:
            # Its rows may well use only a part of the parent, such as the newest.
            values = max(values, 0)
    else:
        # Any date is in a calendar, and in any table with a row for each day.
        values, names = 0, 1.5 * (names - key_evidence(column.words, target.words)) + 1
    evidence = (
        _PRIOR + names + min(values, _MOST_FROM_VALUES) + _role_evidence(table, (column,), key)
    )
    if key.table is table:
        # An identifier that is named after its own table numbers its rows or groups of them.
        own_number = column.words.marked and column.words.stem == table.stem
        evidence += _hierarchy_evidence(table, column, target) - 6 * own_number
    yield Candidate(table, (column,), key, evidence, orphans, names)


def _composite(table: TableSketch, lead: ColumnSketch, key: Key) -> Iterator[Candidate]:
    if key.table is table or _column_orphans(lead, key, key.lead) > MAX_ORPHANS:
        return
    options = [
        [lead] if at == key.lead else _fitting(table, lead, key, at) for at in range(len(key.parts))
    ]
    density = len(key.values) / prod(map(len, key.parts))
    found = []
    for columns in product(*options):
        codes = combined(columns)
        values, counts = np.unique(codes[codes != NULL], return_counts=True)
        if len(set(columns)) < len(columns) or not len(values):
            continue
        if (orphans := _orphans(values, counts, key.values, key.table.sampled)) <= MAX_ORPHANS:
            hits = np.count_nonzero(within(values, key.values))
            # Columns can each fit by chance, but their combinations then mostly do not.
            evidence = _PRIOR + min(hits * -log(density) * (1 - 2 * orphans), _MOST_FROM_VALUES - 2)
            evidence += sum(_part_evidence(c, key, at) for at, c in enumerate(columns)) / len(
                columns
            )
            evidence += _role_evidence(table, columns, key)
            found.append(Candidate(table, columns, key, evidence, orphans))
    yield from sorted(found, key=lambda each: -each.score)[:2]


def _fitting(table: TableSketch, lead: ColumnSketch, key: Key, at: int) -> list[ColumnSketch]:
    """Return the columns that could stand for one part of a key, the best named first."""
    others = (c for c in table.columns if c is not lead)
    fitting = [c for c in others if _column_orphans(c, key, at) <= MAX_ORPHANS]
    return sorted(fitting, key=lambda c: -_part_evidence(c, key, at))[:_COLUMNS_PER_PART]


def _part_evidence(column: ColumnSketch, key: Key, at: int) -> float:
    part = key.columns[at].words
    named = max(key_evidence(column.words, part), 3 * (column.words.text == part.text != ""))
    if at == key.lead:
        named = max(named, table_evidence(column.words, key.table.stem))
    # Small numbers fit each other by chance, and so does a column with one value.
    by_chance = column.distinct == 1 or (column.domain != "text" and bool(column.words.text))
    return named or -6 * by_chance


def _column_orphans(column: ColumnSketch, key: Key, at: int) -> float:
    values = key.parts[at]
    if column.domain != key.columns[at].domain or not len(values):
        return 1
    orphans = _orphans(column.values, column.counts, values, key.table.sampled)
    if key.table.sampled < 1 and column.domain != "text":
        # The least and the greatest key are seldom in the sample.
        low, high = float(values[0]), float(values[-1])
        slack = 10 * (high - low) / len(values)
        outside = (column.values < low - slack) | (column.values > high + slack)
        orphans = max(orphans, column.counts[outside].sum() / column.counts.sum())
    return orphans


def _orphans(values: Codes, counts: np.ndarray, parent: Codes, sampled: float) -> float:
    """Estimate the share of orphan rows. From a sample of the parent, it is a lower bound."""
    found = within(values, parent)
    if sampled >= 1:
        return float(counts[~found].sum() / counts.sum())
    hits = np.count_nonzero(found)
    missing = max(0, int(len(values) - (hits + 3 * sqrt(hits) + 6) / sampled))
    return float(np.sort(counts)[:missing].sum() / counts.sum())


def _name_evidence(table: TableSketch, column: ColumnSketch, key: Key) -> float:
    words = column.words
    both = table_evidence(words, key.table.stem), key_evidence(words, key.columns[0].words)
    same_schema = 0 if table.schema == key.table.schema else -1.5
    return max(both) + 0.4 * min(both) + same_schema


def _number_evidence(column: ColumnSketch, key: Key, shared: Codes) -> float:
    """Compare the column with numbers that have nothing to do with the key."""
    parent, sampled = key.values, key.table.sampled
    values = shared if sampled >= 1 else column.values
    ranks = np.minimum(parent.searchsorted(values) + 0.5, len(parent)) / len(parent)
    # The values of a reference spread evenly over the parent's (Zhang et al. 2010).
    even = (np.arange(len(values)) + 0.5) / len(values)
    evidence = -3.0 * max(0, np.abs(ranks - even).max() - 1 / sqrt(len(values)))
    low, high = float(values[0]), float(values[-1])
    # Unrelated numbers would fall into the gaps between the parent's keys.
    density = ((ranks[-1] - ranks[0]) * len(parent) + 1) / sampled / (high - low + 1)
    if density < (1 if sampled >= 1 else 0.7):
        hits = len(shared) * (1 - density)
        evidence += max(0, -log(density) * hits - 2 * _misses(column, key, shared))
    counter = column.distinct == column.filled and high - low < 1.1 * column.distinct / sampled
    if not counter:
        # They would seldom end just where the parent's keys end.
        beyond = np.mean(column.values > parent[-1])
        gap = max(1 - ranks[-1], beyond) + 0.5 / min(len(parent), len(values))
        evidence -= log(gap)
    # Nor would they start far from zero just where the keys do.
    return float(evidence + log(max(1, float(parent[0]) / (float(parent[-1]) - parent[0] + 10))))


def _misses(column: ColumnSketch, key: Key, shared: Codes) -> float:
    """Return how many more of the column's values a sample of its true parent would have."""
    return max(0, len(column.values) * key.table.sampled - len(shared))


def _role_evidence(table: TableSketch, columns: Sequence[ColumnSketch], key: Key) -> float:
    """Weigh how much the parent's columns look like its key, and how little the child's do."""
    evidence = 0.0 if key.primary else -2.5
    if key.duplicates:
        # A sample shows few of a column's duplicates, but all those of a row that is repeated.
        evidence -= 1 + 20 * min(key.duplicates / key.table.sampled, 0.1 if key.primary else 0.3)
    if len(columns) > 1:
        # Tables of facts about the same things share a key, and neither is the parent.
        lead = columns[key.lead]
        shared = [set(columns)] + [{lead}] * (lead.words.stem != key.table.stem)
        return evidence - 8 * any(k.primary and set(k.columns) in shared for k in table.keys)
    if (own := next((k for k in table.keys if k.columns == columns), None)) is None:
        return evidence
    stem = columns[0].words.stem
    if own.primary and (not stem or table.stem.endswith(stem)) and columns[0].words.text:
        return evidence - 6
    # A table that extends another is often named after it.
    return evidence - 2.5 + 0.5 * has_part(table.stem, key.table.stem)


def _hierarchy_evidence(table: TableSketch, column: ColumnSketch, target: ColumnSketch) -> float:
    """Within one table, a reference leads from each row up to a root. Chance makes cycles."""
    if table.row_count > len(column.rows):
        # The sample breaks the paths, but parents are usually made before their children.
        return 1 if np.all(column.rows <= target.rows) else -3
    rows = len(column.rows)
    order = np.argsort(target.rows)
    above = order.take(target.rows.searchsorted(column.rows, sorter=order), mode="clip")
    ends = (target.rows[above] != column.rows) | (column.rows == NULL) | (above == np.arange(rows))
    above = np.append(np.where(ends, rows, above), rows)
    for _ in range(rows.bit_length()):
        above = above[above]
    if np.mean(above == rows) < 0.9:
        return -4
    roots = rows - column.filled
    return (
        min(1 + log(rows / np.count_nonzero(ends)), 4)
        if roots and len(distinct(column.rows)) > 1
        else 0
    )
