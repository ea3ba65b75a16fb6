"""The type of a column of text cells. A few bad cells do not change what a column is.

A column has the type whose spelling most of its cells have. Placeholders such as N/A have no
say, and a tenth of the other cells may be unreadable.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from duckdb import DuckDBPyConnection

from tablelaw.sources.duckdb.cell_spellings import (
    CURRENCY,
    MARKS,
    PLACEHOLDER,
    PLAIN_NUMBER,
    SPELLINGS,
    TEXT,
    WITH_FEWER_ZEROS,
    Spelling,
    both,
    decimals,
    matches,
    number,
)

_NARROW_DIGITS, _WIDE_DIGITS = 18, 38
_READABLE_SHARE = 0.9
# Among whole numbers, a cell such as 007 or A17 shows that they are codes.
_CODE = r"[-+\w./]*\d[-+\w./]*"
# In a plain number of this size, no spelling tells 1 from 9, so one cell is tested for many.
_FORM = (
    r"CASE WHEN regexp_full_match(cell, '-?\d{1,15}(\.\d+)?') "
    "THEN translate(cell, '23456789', '11111111') ELSE cell END"
)


@dataclass(frozen=True, slots=True)
class Typing:
    spelling: Spelling
    has_unreadable: bool = False
    doubt: str | None = None
    """Why a column that has a type's spelling stays text."""


@dataclass(frozen=True, slots=True)
class _Cells:
    """Those cells of a column that have the same spellings."""

    spellings: frozenset[str]
    currency: str
    placeholder: str | None
    """One of them, if they are placeholders."""
    code: bool
    count: int
    distinct: int
    digits: Mapping[str, tuple[int, int]]
    """For each decimal mark, the most digits before it and after it."""
    days_swap: bool
    fewest_decimals: int
    """The fewest digits after a point."""


class Survey:
    """What a column's cells look like, blank ones apart."""

    def __init__(self, groups: Sequence[_Cells]) -> None:
        currencies: Counter[str] = Counter()
        for cells in groups:
            if cells.currency and cells.spellings:
                currencies[cells.currency] += cells.count
        # Dollars and euros cannot be compared, so only the commonest currency is read.
        self.currency = max(sorted(currencies), key=currencies.__getitem__, default="")
        typed = [cells for cells in groups if cells.currency in ("", self.currency)]
        counts = {n: sum(c.count for c in typed if n in c.spellings) for n in SPELLINGS}
        most = max(counts.values())
        self.fitting = [name for name, count in counts.items() if count == most > 0]
        self.readable = [c for c in typed if c.spellings.intersection(self.fitting[:1])]
        self.unreadable = [cells for cells in groups if cells not in self.readable]
        self.unique = all(cells.distinct == cells.count for cells in groups)
        self.repeats = 2 * sum(c.distinct for c in groups) <= sum(c.count for c in groups)
        missing = [c.placeholder for c in groups if c.placeholder and not c.spellings]
        self.placeholder = min(missing, default=None)
        self._typed = typed
        others = sum(cells.count for cells in self.unreadable if not cells.placeholder)
        self.readable_share = most / (most + others) if most + others else None

    def digits(self, mark: str) -> tuple[int, int]:
        sizes = [cells.digits[mark] for cells in self._typed if mark in cells.spellings]
        return max((s[0] for s in sizes), default=0), max((s[1] for s in sizes), default=0)

    def has(self, mark: str) -> bool:
        return any(cells.digits[mark][1] for cells in self.readable)

    def proves(self, mark: str) -> bool:
        return self.is_typed and self.has(mark) and set(self.fitting) & set(MARKS) == {mark}

    @property
    def is_even(self) -> bool:
        """Whether all numbers are plain, with equally many decimals, so each has one form."""
        scale = self.digits("point")[1]
        return all("float" in c.spellings and c.fewest_decimals == scale for c in self.readable)

    @property
    def holds_codes(self) -> bool:
        whole = bool({"integer", *MARKS} & set(self.fitting)) and not any(map(self.has, MARKS))
        return whole and any(cells.code and not cells.placeholder for cells in self.unreadable)

    @property
    def is_typed(self) -> bool:
        return (self.readable_share or 0) >= _READABLE_SHARE and not self.holds_codes


def survey(connection: DuckDBPyConnection, cells: str, columns: Sequence[str]) -> dict[str, Survey]:
    """Survey those columns of a query of text cells that hold a value."""
    tests = ", ".join(spelling.test for spelling in SPELLINGS.values())
    # Signs and group marks count as digits here, which errs on the safe side.
    digits = ", ".join(
        f"(max(instr(§ || '{m}', '{m}') - 1), max({decimals(m)}))" for m in MARKS.values()
    )
    # A date that can be read both ways is another day if its first two numbers differ.
    first, second = (f"regexp_extract(§, '{before}0?(\\d+)', 1)" for before in ("", "[-/]"))
    swaps = both(matches(r"\d\d?[-/]\d\d?[-/].*"), f"{first} <> {second}")
    findings = (
        f"CASE WHEN regexp_matches(§, '\\d|(?i:^ *-?(nan|inf))') THEN [{tests}] ELSE [] END, "
        f"{CURRENCY}, {matches(PLACEHOLDER)}, {matches(_CODE)}, "
        f"min(§), sum(size), sum(kinds), [{digits}], bool_or({swaps}), min({decimals('.')})"
    )
    values = (
        f"SELECT name, cell, count(*) AS size FROM ({cells}) "
        f"UNPIVOT (cell FOR name IN ({', '.join(columns)})) GROUP BY ALL"
    )
    forms = (
        f"SELECT name, {_FORM} AS cell, sum(size) AS size, count(*) AS kinds "
        f"FROM ({values}) GROUP BY 1, 2"
    )
    rows = connection.execute(
        f"SELECT name, {findings.replace('§', 'cell')} FROM ({forms}) "
        "WHERE trim(cell) <> '' GROUP BY ALL"
    )
    found: dict[str, list[_Cells]] = {}
    for name, fits, *marks, sizes, swap, fewest in rows.fetchall():
        currency, is_placeholder, code, example, count, distinct = marks
        placeholder = example if is_placeholder else None
        spellings = frozenset(compress(SPELLINGS, fits))
        by_mark = dict(zip(MARKS, sizes, strict=True))
        found.setdefault(name, []).append(
            _Cells(spellings, currency, placeholder, code, count, distinct, by_mark, swap, fewest)
        )
    return {name: Survey(groups) for name, groups in found.items()}


def choose_types(surveys: Mapping[str, Survey], usual_mark: str | None) -> dict[str, Typing]:
    """What 1,234 and 1.234 mean is settled by the table's other numbers, else by `usual_mark`."""
    proven = [mark for mark in MARKS if any(each.proves(mark) for each in surveys.values())]
    mark = usual_mark if not proven else proven[0] if len(proven) == 1 else None
    return {column: _choose(each, mark) for column, each in surveys.items()}


def _choose(column: Survey, tables_mark: str | None) -> Typing:
    if not column.is_typed:
        return Typing(TEXT)
    name, *others = column.fitting
    if name in MARKS:
        return _choose_number(column, tables_mark)
    spelling, rival = SPELLINGS[name], name.replace("day first", "month first")
    if rival in others:
        if any(cells.days_swap or rival not in cells.spellings for cells in column.readable):
            return Typing(TEXT, doubt="its dates could have the day or the month first")
        # Only dates such as 1/1/2026 were seen, which leave the order open for the rows to come.
        either_way = f"{spelling.test} AND {spelling.value} = {SPELLINGS[rival].value}"
        spelling = replace(spelling, test=either_way)
    return Typing(spelling, bool(column.unreadable))


def _choose_number(column: Survey, tables_mark: str | None) -> Typing:
    mark = tables_mark if tables_mark in column.fitting else column.fitting[0]
    if mark != tables_mark and not column.proves(mark) and any(map(column.has, MARKS)):
        return Typing(TEXT, doubt="its points or commas could mark decimals or thousands")
    whole, scale = column.digits(mark)
    if whole + scale > _WIDE_DIGITS:
        fits = "float" in column.fitting
        return Typing(SPELLINGS["float"], bool(column.unreadable)) if fits else Typing(TEXT)
    precision = _NARROW_DIGITS if whole + scale <= _NARROW_DIGITS else _WIDE_DIGITS
    plain = mark == "point" and all("float" in cells.spellings for cells in column.readable)
    spelling = PLAIN_NUMBER if plain else number(mark, column.currency)
    not_rounded = f"{decimals(MARKS[mark])} <= {scale}"
    sql_type, test = f"DECIMAL({precision}, {scale})", f"{spelling.test} AND {not_rounded}"
    typed = Spelling(sql_type, test, spelling.value)
    if plain and not column.is_even:
        typed = replace(typed, usual=WITH_FEWER_ZEROS)
    return Typing(typed, bool(column.unreadable))
