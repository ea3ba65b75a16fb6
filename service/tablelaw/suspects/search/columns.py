"""The values that are doubtful in themselves, whatever else their rows hold."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from statistics import median_high

from tablelaw.findings.evidence import Observation
from tablelaw.identifiers import names_identifier
from tablelaw.suspects.search.doubts import (
    LIKELY,
    MISSING,
    PLACEHOLDER,
    STRAY,
    Doubt,
    Doubts,
    Values,
    excess_of_rare,
    is_missing,
    likeliest,
    likely,
)
from tablelaw.suspects.search.formats import NUMBER, among_numbers, broken_formats, unit_spellings
from tablelaw.suspects.search.numbers import DATES, DAY, NUMBERS, far_out, position
from tablelaw.suspects.search.rows import Wanted
from tablelaw.suspects.search.spellings import misdecoded, misspelled
from tablelaw.words import counted, listed

_NUMERIC_SHARE = 0.6
_RARE_SHARE = 0.02
_CLEAN = 0.005


@dataclass(frozen=True, slots=True)
class Judged:
    values: Mapping[str, Values]
    doubts: dict[str, Doubts]
    """By column, the values that are likely to be wrong."""
    dirt: float
    """The share of evidently wrong cells in a typical column of text."""
    notes: list[Observation]

    @property
    def is_dirty(self) -> bool:
        return self.dirt > _CLEAN

    def wanted(self) -> Wanted:
        return {
            (name,): {(value,): self.values[name].rows_with(value) for value in doubts}
            for name, doubts in self.doubts.items()
        }


def judge_values(columns: Mapping[str, Values]) -> Judged:
    """First find what is evident. How much of that there is tells what to make of the rest."""
    texts = [name for name, values in columns.items() if values.kind == "text" and values.counts]
    units = {name: ways for name in texts if (ways := unit_spellings(columns[name].counts))}
    doubts = {n: {} if n in units else likely(_evident(values)) for n, values in columns.items()}
    doubts |= {n: _of_ids(doubts[n], v) for n, v in columns.items() if _holds_ids(n, v)}
    markers = _markers(columns, doubts)
    shares = sorted(_dirt(columns[name], doubts[name]) for name in texts)
    # One dirty column says nothing about the others.
    dirt = min(median_high(shares), shares[-2]) if len(shares) > 1 else 0
    for name in columns.keys() - units.keys():
        values = columns[name]
        if values.kind == "text" and dirt > _CLEAN:
            doubts[name] = likely(likeliest(doubts[name], broken_formats(_known(values), dirt)))
        doubts[name] |= _strays(values, doubts[name], dirt)
    for more in (_fillers(columns, doubts), _gaps(columns, dirt)):
        doubts |= {name: likely(likeliest(doubts[name], own)) for name, own in more.items()}
    for name in markers:
        doubts[name] = {v: doubt for v, doubt in doubts[name].items() if not is_missing(v)}
    return Judged(columns, doubts, dirt, [*_notes(units, markers)])


def _holds_ids(name: str, values: Values) -> bool:
    return values.kind == "integer" and names_identifier(name, whole=True)


def _of_ids(doubts: Doubts, values: Values) -> Doubts:
    """An id such as 9999 may well be an orphan. Only one that recurs stands for a missing value."""
    lone = (v for v in doubts if v and v.isdecimal() and values.counts.get(v) == 1)
    return doubts | {value: Doubt("outlier", doubts[value].confidence) for value in lone}


def _notes(units: Mapping[str, int], markers: Mapping[str, int]) -> Iterator[Observation]:
    for name, ways in units.items():
        message = f"{name} holds numbers with a unit, which is written in {ways} ways."
        yield Observation("units_as_text", (name,), message)
    if cells := sum(markers.values()):
        names = [*markers][:3] + ["others"] * (len(markers) > 3)
        message = (
            f"A placeholder stands for a missing value in {counted(cells, 'cell')} of "
            f"{listed(names)}. The table has no NULL, so they are not listed as suspects."
        )
        yield Observation("placeholders", tuple(markers), message)


def _evident(values: Values) -> Doubts:
    if values.kind != "text":
        return _typed(values) if values.kind in NUMBERS + DATES else {}
    counts = _known(values)
    missing: Doubts = {
        value: Doubt(PLACEHOLDER, 0.9)
        for value in values.counts
        if value not in counts and not _is_code(value, counts)
    }
    numbers = {value: count for value, count in counts.items() if NUMBER.fullmatch(value)}
    if sum(numbers.values()) > _NUMERIC_SHARE * sum(counts.values()):
        return likeliest(missing, among_numbers(counts, numbers), far_out(numbers, dated=False))
    padded = sum(value != value.strip() for value in counts)
    if len(counts) > 0.8 * values.filled and padded > len(counts) / 20:
        # Free text that nobody trimmed has no right spelling.
        return likeliest(missing, misdecoded(counts))
    return likeliest(missing, misspelled(counts) | misdecoded(counts), broken_formats(counts, 0))


def _typed(values: Values) -> Doubts:
    """A file's column of numbers or dates gives the cells that are neither as they are written."""
    dated = values.kind in DATES
    misfit = Doubt("not a date" if dated else "not a number", 0.97)
    unreadable = {
        value: Doubt(PLACEHOLDER, 0.9) if is_missing(value) else misfit
        for value in (values.counts if values.unreadable else ())
        if position(value, dated) is None or (dated and not DAY.match(value))
    }
    readable = {value: count for value, count in values.counts.items() if value not in unreadable}
    return far_out(readable, dated) | unreadable


def _known(values: Values) -> dict[str, int]:
    return {value: count for value, count in values.counts.items() if not is_missing(value)}


def _is_code(value: str, counts: Mapping[str, int]) -> bool:
    """Among other short codes, NA is North America, Na is sodium and - is a sign."""
    alike = (len(each) == len(value) and each.isupper() == value.isupper() for each in counts)
    return 0 < len(value.strip()) < 3 and value != "?" and 2 * sum(alike) >= len(counts) > 0


def _markers(columns: Mapping[str, Values], doubts: Mapping[str, Doubts]) -> dict[str, int]:
    """A table that has no NULL, and many of some placeholder, writes NULL that way."""
    marked = {
        name: rows
        for name, values in columns.items()
        if (rows := sum(map(values.rows_with, filter(is_missing, doubts[name]))))
    }
    usual = any(rows > max(2, columns[name].filled / 100) for name, rows in marked.items())
    return marked if usual and not any(values.nulls for values in columns.values()) else {}


def _dirt(values: Values, doubts: Doubts) -> float:
    wrong = (values.counts[v] * d.confidence for v, d in doubts.items() if v and not is_missing(v))
    return sum(wrong) / max(values.filled, 1)


def _strays(values: Values, doubts: Doubts, dirt: float) -> Doubts:
    """Doubt rare values that resemble nothing. Rarity alone is no fault, so it takes other errors.

    They are wrong as far as a clean column would not have them and the evident errors are as many.
    """
    rows, own_dirt = values.filled, _dirt(values, doubts)
    if max(own_dirt, dirt) < _CLEAN and len(values.counts) != 2:
        return {}
    rest = {value: count for value, count in values.counts.items() if value not in doubts}
    rare = {value: count for value, count in rest.items() if count <= max(1, _RARE_SHARE * rows)}
    if not rare or len(rare) == len(rest) or values.kind not in ("text", *NUMBERS, *DATES):
        return {}
    usual = max(rest, key=rest.__getitem__)
    constant = len(rare) + 1 == len(rest) and rest[usual] > 0.6 * rows
    expected = usual if constant else None
    if values.kind != "text" or NUMBER.fullmatch(usual):
        # Zero and one are the defaults of amounts and factors, whose other values are all rare.
        if not constant or usual.rstrip("0").rstrip(".") in ("", "0", "1"):
            return {}
        if rest[usual] == rows - 1 >= 100 and values.kind != "timestamp":
            return dict.fromkeys(rare, Doubt(STRAY, 0.6, expected))
    if max(own_dirt, dirt) < _CLEAN:
        return {}
    evident = Counter(values.counts[value].bit_length() for value in doubts if value)
    evident[1] += round(max(0, dirt - own_dirt) * rows)
    unexplained = Counter(count.bit_length() for count in rare.values())
    excess = excess_of_rare(rest.values(), honest=0.75)
    return {
        value: Doubt(STRAY, chance, expected)
        for value, count in rare.items()
        if (bits := count.bit_length())
        and (chance := excess[count] * min(1, 2 * evident[bits] / unexplained[bits])) >= LIKELY
    }


def _fillers(columns: Mapping[str, Values], doubts: Mapping[str, Doubts]) -> dict[str, Doubts]:
    """A text that is out of place in several unlike columns is a filler wherever it is rare."""
    places = Counter(
        value
        for found in doubts.values()
        for value, doubt in found.items()
        if doubt.reason in ("not a number", STRAY, "broken format") and doubt.expected is None
    )
    fillers = [value for value, count in places.items() if value and count > 2]
    return {
        name: {
            value: Doubt(PLACEHOLDER, 0.9)
            for value in fillers
            if 0 < values.counts.get(value, 0) <= _RARE_SHARE * values.filled
        }
        for name, values in columns.items()
        if values.kind == "text"
    }


def _gaps(columns: Mapping[str, Values], dirt: float) -> dict[str, Doubts]:
    """In a dirty table, the NULLs that nearly every column has alike are damage too."""
    shares = {name: v.nulls / (v.nulls + v.filled) for name, v in columns.items() if v.counts}
    lost = (
        min(sorted(shares.values())[len(shares) // 5], dirt)
        if len(shares) > 4 and dirt > _CLEAN
        else 0
    )
    return {n: {None: Doubt(MISSING, min(0.9, 2 * lost / s))} for n, s in shares.items() if s}
