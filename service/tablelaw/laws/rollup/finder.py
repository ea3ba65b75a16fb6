"""Discovers roll-ups along references: a sample of headers proposes, and the source counts."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from typing import Self

import numpy as np
from sqlalchemy import func, select

from tablelaw.compute.rounding import decimal_places
from tablelaw.compute.sample import as_floats
from tablelaw.compute.table import OpenTable
from tablelaw.errors import LimitError, SourceError, UsageError
from tablelaw.findings.laws import Measured
from tablelaw.laws.finders import Found, SourceSearch
from tablelaw.laws.reference.finder import ReferenceFinder
from tablelaw.laws.reference.joins import Join, all_equal, all_filled, labelled, other_table
from tablelaw.laws.reference.law import Reference
from tablelaw.laws.rollup.law import Rollup, Rounded
from tablelaw.laws.rollup.search import Numbers, best_match
from tablelaw.laws.rollup.totals import half_unit, noise, product
from tablelaw.laws.settings import DiscoverySettings
from tablelaw.sources.functions.doubles import LARGEST, SMALLEST, as_double
from tablelaw.sources.functions.hashes import HASH_RANGE, row_hash
from tablelaw.sources.functions.literals import type_places
from tablelaw.sources.patterns import parse_table_name
from tablelaw.sources.protocols import TableName

_SAMPLE_HEADERS, _FEWEST_HEADERS, _SAMPLE_LINES = 400, 12, 20_000
_MOST_LINES_PER_HEADER = 10_000
_SUMMED_COLUMNS, _MULTIPLIED_COLUMNS = 100, 12
_MOST_WRONG_HEADERS = 0.25


class RollupFinder:
    def __init__(self) -> None:
        self._amounts: dict[TableName, list[str]] = {}
        self._row_counts: dict[TableName, int] = {}
        self._derived: dict[TableName, set[str]] = {}
        self._references: ReferenceFinder | None = None

    def observe(self, table: OpenTable, settings: DiscoverySettings) -> None:
        info, sample = table.snapshot.info, table.sample()
        numbers = (c.name for c in info.usable_columns if c.numeric and c.derived_from is None)
        amounts = [name for name in numbers if _holds_amounts(as_floats(sample[name]))]
        self._amounts[info.name], self._row_counts[info.name] = amounts, table.row_count
        self._derived[info.name] = {c.name for c in info.columns if c.derived_from is not None}
        if "reference" not in settings.searched_kinds:
            self._references = ReferenceFinder()
            self._references.observe(table, settings)

    def merge(self, other: Self) -> None:
        self._amounts |= other._amounts
        self._row_counts |= other._row_counts
        self._derived |= other._derived
        if self._references and other._references:
            self._references.merge(other._references)
        self._references = self._references or other._references

    def find(self, search: SourceSearch) -> Mapping[TableName, Found]:
        earlier = dict(search.found)
        if self._references:
            found = self._references.find(replace(search, known={}))
            earlier |= {name: each.laws["reference"] for name, each in found.items()}
        links: dict[TableName, list[tuple[TableName, Reference]]] = defaultdict(list)
        for name, laws in earlier.items():
            for law in (each.law for each in laws if isinstance(each.law, Reference)):
                header = parse_table_name(law.references)
                # The lines are read as the source has them, without the job's computed columns.
                if self._derived.get(name, set()).isdisjoint(law.columns):
                    links[header].append((name, law))
                # Identifiers are not added up.
                for table, key in ((name, law.columns), (header, law.referenced)):
                    if table in self._amounts:
                        self._amounts[table] = [n for n in self._amounts[table] if n not in key]
        return {
            header: self._of_header(search, header, own)
            for header in search.settings
            if (own := [each for each in links[header] if self._may_roll_up(header, each[0])])
        }

    def _may_roll_up(self, header: TableName, lines: TableName) -> bool:
        return (
            bool(self._amounts[header])
            and lines in self._amounts
            and self._lines_per_header(header, lines) <= _MOST_LINES_PER_HEADER
        )

    def _lines_per_header(self, header: TableName, lines: TableName) -> float:
        return self._row_counts[lines] / self._row_counts[header]

    def _of_header(
        self, search: SourceSearch, header: TableName, links: Sequence[tuple[TableName, Reference]]
    ) -> Found:
        found: list[Measured] = []
        known = {each.law: each for each in search.known.get(header, ())}
        try:
            with search.open(header) as table:
                for lines, link in links:
                    # One wrong line breaks its header, so more headers may be wrong than rows.
                    share = float(search.settings[header].max_error)
                    raised = share * (1 + self._lines_per_header(header, lines) / 5)
                    share = max(share, min(raised, _MOST_WRONG_HEADERS))
                    for law in self._proposals(table, lines, link, share):
                        measured = known.get(law) or Rollup.measure([law], table)[0]
                        found += [measured] * (measured.error <= share)
        except (SourceError, UsageError, LimitError) as error:
            return Found({"rollup": found}, reason=f"Its totals were not all searched. {error}")
        return Found({"rollup": found})

    def _proposals(
        self, table: OpenTable, lines: TableName, link: Reference, max_error: float
    ) -> Iterator[Rollup]:
        header = table.snapshot
        join = Join(other_table(header, str(lines)), link.columns, header, link.referenced)
        names = self._amounts[header.info.name][:_SUMMED_COLUMNS]
        amounts = self._amounts[lines][:_SUMMED_COLUMNS]
        terms = [(), *combinations(amounts, 1), *combinations(amounts[:_MULTIPLIED_COLUMNS], 2)]
        wanted = _SAMPLE_LINES / self._lines_per_header(header.info.name, lines)
        share = min(max(wanted, _FEWEST_HEADERS), _SAMPLE_HEADERS) / table.row_count
        sample = _sample(join, names, terms, share)
        totals, counts = np.nan_to_num(sample[len(names) :]), sample[len(names)]
        noises = [noise([*map(join.child.column, term)]) for term in terms]
        for name, values in zip(names, sample, strict=False):
            column, seen = header.column(name), decimal_places(values, 0.95)
            forms: list[tuple[int | None, Rounded]] = [(None, "total"), (seen, "total")]
            if seen:
                # Whole totals of rounded lines would fit almost anything small.
                forms.append((seen, "lines"))
            error = np.maximum(noises, noise([column]))[:, None] * np.abs(totals)
            units = half_unit(type_places(column)), half_unit(seen), half_unit(seen) * (counts + 1)
            allowances = [error + unit for unit in units[: len(forms)]]
            if match := best_match(values, totals, counts, allowances, max_error):
                key, (places, rounded) = (link.columns, link.referenced), forms[match.allowance]
                yield Rollup(name, str(lines), *key, terms[match.total], places, rounded)


def _holds_amounts(values: Numbers) -> bool:
    """Other numbers are beyond what `as_double` computes with."""
    sizes = np.abs(values[np.isfinite(values) & (values != 0)])
    return bool(len(sizes) and sizes.min() > SMALLEST and sizes.max() < LARGEST)


def _sample(
    join: Join, names: Sequence[str], terms: Sequence[Sequence[str]], share: float
) -> Numbers:
    """Return a row for each named column and each term's total, over a share of the headers."""
    header, key = join.parent, labelled(join.parent_key)
    values = [as_double(header, name).label(f"value_{at}") for at, name in enumerate(names)]
    hashed = row_hash(header, [*map(header.column, join.referenced)])
    chosen = select(*key, *values).where(all_filled(join.parent_key))
    if share < 1:
        chosen = chosen.where(hashed <= int(share * HASH_RANGE))
    headers = chosen.distinct().subquery()
    sums = [func.sum(product(join.child, term)).label(None) for term in terms[1:]]
    joined = headers.outerjoin(join.child.relation, all_equal(join.child_key, [*headers.c]))
    query = select(*[*headers.c][len(key) :], func.count(join.child_key[0]), *sums)
    rows = header.rows(query.select_from(joined).group_by(*headers.c))
    return np.array(rows, np.float64).reshape(-1, len(names) + len(terms)).T


SOURCE_FINDER = RollupFinder
